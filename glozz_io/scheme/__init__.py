"""Schemes, whether they are declared or found in documents."""
