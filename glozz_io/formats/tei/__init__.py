"""TEI, with stand-off units, relations and schemas."""
