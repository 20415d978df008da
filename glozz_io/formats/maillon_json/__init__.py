"""Maillon's own JSON, which holds all of a Document."""
