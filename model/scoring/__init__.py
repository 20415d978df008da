"""Metrics, and the one protocol under which annotations are compared."""
