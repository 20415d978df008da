"""Pale colours for chains, ordered so that neighbours differ."""

import colorsys

_GOLDEN_TURN = 0.381966


def _colour(number: int) -> str:
    channels = colorsys.hls_to_rgb(number * _GOLDEN_TURN % 1, 0.8 + 0.06 * (number % 2), 0.75)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


PALETTE = [_colour(number) for number in range(20)]
