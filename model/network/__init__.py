"""The neural network: span encoders, and the heads that read their vectors."""
