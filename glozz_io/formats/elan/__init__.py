"""ELAN's .eaf files, with tiers of mentions and entities beside those of speech."""
