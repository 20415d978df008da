"""Glozz's pairs of files: a text, and units, relations and schemas on it."""
