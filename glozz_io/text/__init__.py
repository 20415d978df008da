"""Tokens, utterances and speakers, offsets, and alignment between texts."""
