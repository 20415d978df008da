"""Finding, in two sets of documents, the versions of one text. Ids only settle ties."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from glozz_io.document import Document
from glozz_io.text.alignment import Alignment
from glozz_io.text.resemblance import SAME_TEXT, resemblance, sketch_of

_ALIGNED_SHARE = 0.6
"""In a short text, a few changed words break most runs of three, so its letters are asked too."""
_Left = dict[int, Document]


def pair_by_text(ours: Sequence[Document], theirs: Sequence[Document]) -> dict[int, int]:
    """For each of ours that has a partner, that one's position."""
    left = dict(enumerate(ours)), dict(enumerate(theirs))
    is_only_pair = len(ours) == len(theirs) == 1
    pairs = {}
    for find in (_identical, _resembling, _only_pair if is_only_pair else _namesakes):
        for one, other in list(find(*left)):
            if one in left[0] and other in left[1]:
                pairs[one] = other
                del left[0][one], left[1][other]
    return pairs


def _identical(ours: _Left, theirs: _Left) -> Iterator[tuple[int, int]]:
    by_letters = defaultdict(list)
    for other, document in theirs.items():
        by_letters[_letters(document)].append(other)
    pairs = [(one, other) for one in ours for other in by_letters[_letters(ours[one])]]
    yield from sorted(pairs, key=lambda pair: ours[pair[0]].id != theirs[pair[1]].id)


def _resembling(ours: _Left, theirs: _Left) -> Iterator[tuple[int, int]]:
    sketches = {other: sketch_of(document.text) for other, document in theirs.items()}
    found = []
    for one, document in ours.items() if theirs else ():
        sketch = sketch_of(document.text)
        for other in theirs:
            if (share := resemblance(sketch, sketches[other])) >= SAME_TEXT:
                found.append((-share, document.id != theirs[other].id, one, other))
    yield from ((one, other) for _, _, one, other in sorted(found))


def _only_pair(ours: _Left, theirs: _Left) -> Iterator[tuple[int, int]]:
    if ours and Alignment(ours[0], theirs[0]).share >= _ALIGNED_SHARE:
        yield 0, 0


def _namesakes(ours: _Left, theirs: _Left) -> Iterator[tuple[int, int]]:
    by_id = {document.id: other for other, document in theirs.items()}
    for one, document in ours.items():
        other = by_id.get(document.id)
        if other is not None and Alignment(document, theirs[other]).share >= _ALIGNED_SHARE:
            yield one, other


def _letters(document: Document) -> str:
    return "".join(document.text.split())
