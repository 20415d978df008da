"""The shipped kind of model: a tuned transformer, and a detector on the ends of each span."""
