"""The pages of the concordance: searching, editing the hits, tables, examples and metadata."""
