"""Searching a corpus, and what follows from the hits: counts, examples and edits."""
