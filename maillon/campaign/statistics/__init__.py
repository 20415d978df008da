"""A corpus in figures, tables and plots."""
