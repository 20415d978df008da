"""The cast: which wording is which character, throughout a corpus."""
