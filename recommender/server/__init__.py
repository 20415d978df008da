"""The HTTP side: routes, the status page, and running under waitress."""
