"""The heads. Each module has one head's layers, its loss and its output."""
