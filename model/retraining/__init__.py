"""Tuning a model on corrections, and judging the result."""
