"""A light dependency parser on the shipped trunk, and what it says of a mention."""
