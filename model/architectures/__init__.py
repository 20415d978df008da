"""The networks that heads are put together in."""

LARGE = "large"
PRESETS = ("default", LARGE, "paper")
