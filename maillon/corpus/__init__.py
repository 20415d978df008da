"""A folder of work: one person's documents, with one scheme."""
