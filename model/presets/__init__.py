"""The two kinds of model."""
