"""What follows from chains: their typed relations, and labels for their entities."""
