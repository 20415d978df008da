"""The network of Grobol (2019)."""
