"""Transcriber's markup, alone or as ANCOR wraps it."""
