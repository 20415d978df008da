"""Making a corpus fit to hand out: its names replaced, with a README and checksums."""
