"""The networks that heads are put together in."""

PRESETS = ("default", "large", "paper")
