"""What a network sees of a document."""
