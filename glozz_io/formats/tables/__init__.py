"""Tables of mentions, chains and documents, for a spreadsheet or for R."""
