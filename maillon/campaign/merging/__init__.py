"""One annotation from several, by vote."""
