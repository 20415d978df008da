"""Who made what, and how far the work has got, in the formats of other tools."""
