"""Training the `large` preset."""
