"""Where two annotations of one text differ."""
