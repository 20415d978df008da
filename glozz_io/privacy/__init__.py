"""What must not be seen: words that were masked, and suggestions in a blind document."""
