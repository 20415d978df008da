"""The learning loop: stored corrections, model versions, and the worker between them."""
