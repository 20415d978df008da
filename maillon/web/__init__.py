"""The server behind `maillon review`. The editor that it serves is in `maillon/editor`."""
