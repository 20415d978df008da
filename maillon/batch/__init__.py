"""What the commands do with many files."""
