"""The one way to change a document."""
