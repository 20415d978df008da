"""Self-contained HTML pages that show annotated text."""
