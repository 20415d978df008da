"""ANCOR's features and typed relations, and the labels of entities."""
