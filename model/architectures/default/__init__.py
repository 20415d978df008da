"""The shipped kind of network, on a transformer."""
