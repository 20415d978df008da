"""The `maillon` command. Each module only parses options, and calls the libraries."""
