"""Finding, reading and writing files, whatever their format."""
