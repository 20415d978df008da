"""One module per file format. Each reads into, or writes from, a Document."""
