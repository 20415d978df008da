"""A network on a public encoder, which is not stored with it, and a small model to average with."""
