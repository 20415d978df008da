"""Word processors' files, read as the plain text that they show."""
