"""The one service that suggests: its models, their caches, and the queue."""
