"""What transcribers' marks cost: dev, with a mark added to one word in twenty."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate
from random import Random

from common import headline, read

import model
from glozz_io import Document
from glozz_io.text.segmentation import segmented

SHARE = 0.05
MARKS = (" {rire}", " <", ">", " /les, des/", "(s)", "::", " [Se]", " XXX", " (1.020)", " &-euh")


def marked(document: Document, random: Random) -> Document:
    text = document.text
    ends = [end for _, end in document.tokens if not text[end : end + 1].strip()]
    places = sorted(random.sample(ends, min(len(ends), round(SHARE * len(document.tokens)))))
    marks = [random.choice(MARKS) for _ in places]
    shifts = [0, *accumulate(map(len, marks))]
    pieces = zip([0, *places], [*places, len(text)], [*marks, ""], strict=True)

    def moved(start: int, end: int) -> tuple[int, int]:
        return start + shifts[bisect_right(places, start)], end + shifts[bisect_left(places, end)]

    turns = [
        replace(u, start=moved(u.start, u.end)[0], end=moved(u.end, u.end)[0])
        for u in document.utterances
    ]
    result = segmented(document.id, "".join(text[a:b] + mark for a, b, mark in pieces), turns)
    result.mentions = [replace(m, spans=[moved(*s) for s in m.spans]) for m in document.mentions]
    result.chains = document.chains
    return result


if __name__ == "__main__":
    dev, random = read("ancor-tei/dev"), Random(0)
    print("Dev:", headline(model.evaluate(dev).end_to_end), flush=True)
    print("With marks:", headline(model.evaluate([marked(d, random) for d in dev]).end_to_end))
