"""A drawing of who shares paragraphs with whom, in which no name covers another."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from glozz_io.pages.presence_plot import LETTER_WIDTH, Plotted
from glozz_io.pages.rendering import render

_WIDTH, _TALLEST = 900, 620
_RADII = 5, 24
_THICKEST = 10
_LABEL_HEIGHT, _GAP, _STEP = 16, 10, 10
Point = tuple[float, float]
Weights = Mapping[tuple[str, str], int]


@dataclass(frozen=True)
class _Node:
    """A disc, with a name under it."""

    character: Plotted
    radius: float
    x: float = 0
    y: float = 0

    def box_at(self, x: float, y: float) -> tuple[float, float, float, float]:
        half = max(self.radius, LETTER_WIDTH * len(self.character.label) / 2) + _GAP
        return x - half, y - self.radius - _GAP, x + half, y + self.radius + _LABEL_HEIGHT + _GAP


def network_plot(characters: Sequence[Plotted], weights: Weights) -> str:
    """As SVG. The characters begin with the most often mentioned, and each has a link."""
    height = min(_TALLEST, 120 + 50 * len(characters))
    wanted = _layout([own.name for own in characters], weights, height)
    smallest, largest = _RADII
    nodes: dict[str, _Node] = {}
    for own in characters:
        radius = max(smallest, largest * math.sqrt(len(own.places) / len(characters[0].places)))
        nodes[own.name] = _placed(_Node(own, radius), wanted[own.name], [*nodes.values()], height)
    most = max(weights.values())
    edges = [
        (nodes[one], nodes[other], weight, max(0.6, _THICKEST * weight / most), weight / most)
        for (one, other), weight in sorted(weights.items(), key=lambda item: item[1])
    ]
    return render(
        "network_plot.svg", width=_WIDTH, height=height, nodes=nodes.values(), edges=edges
    )


def _layout(names: list[str], weights: Weights, height: int) -> dict[str, Point]:
    """Those who often meet lie close. It has no random part, so a rerun draws the same."""
    import networkx

    graph = networkx.Graph()
    graph.add_nodes_from(names)
    graph.add_weighted_edges_from((*pair, 0.5 + weight**-0.5) for pair, weight in weights.items())
    paths = dict(networkx.all_pairs_dijkstra_path_length(graph))
    unlinked = 1 + max(length for own in paths.values() for length in own.values())
    lengths = {one: {other: paths[one].get(other, unlinked) for other in names} for one in names}
    points = networkx.kamada_kawai_layout(graph, dist=lengths)
    xs = _spread([float(points[name][0]) for name in names], _WIDTH)
    ys = _spread([float(points[name][1]) for name in names], height)
    return dict(zip(names, zip(xs, ys, strict=True), strict=True))


def _spread(values: list[float], length: int) -> list[float]:
    low, extent = min(values), max(values) - min(values)
    shares = [(value - low) / extent if extent > 1e-3 else 0.5 for value in values]
    return [length * (0.06 + 0.88 * share) for share in shares]


def _placed(node: _Node, wanted: Point, others: list[_Node], height: int) -> _Node:
    """At the nearest point where it is whole, and covers none of the others."""
    taken = [other.box_at(other.x, other.y) for other in others]

    def is_free(point: Point) -> bool:
        left, top, right, bottom = node.box_at(*point)
        is_inside = left >= 0 and top >= 0 and right <= _WIDTH and bottom <= height
        return is_inside and not any(
            left < c and a < right and top < d and b < bottom for a, b, c, d in taken
        )

    grid = product(range(0, _WIDTH, _STEP), range(0, height, _STEP))
    nearest = sorted(grid, key=lambda point: math.dist(point, wanted))
    return _Node(node.character, node.radius, *next(filter(is_free, nearest), wanted))
