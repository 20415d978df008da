"""A large model beside its small one, on one story: reading, memory, and a request after an edit.

Give the large model's name or folder.
"""

from __future__ import annotations

import resource
import sys
import time
from dataclasses import replace
from statistics import median

from common import read

import model
from glozz_io import Document
from model.inference.loaded_model import Model

EDITS = 12


def seconds(loaded: Model, story: Document) -> tuple[float, float]:
    """To read it, and to follow the rejection of one mention in its last quarter."""
    began = time.perf_counter()
    scored_text = loaded.predictor.read(story)
    mentions = scored_text.predict().mentions
    reading, edits = time.perf_counter() - began, []
    rejected = set()
    for mention in mentions[-len(mentions) // 4 :][:EDITS]:
        rejected.add(mention.span)
        extent = replace(scored_text.whole, admits=lambda span: span not in rejected)
        began = time.perf_counter()
        scored_text.predict(extent=extent)
        edits.append(time.perf_counter() - began)
    return reading, median(edits)


def main(name: str) -> None:
    story, began = read("litbank")[0], time.perf_counter()
    large = model.load(name)
    print(f"Loading: {time.perf_counter() - began:.1f} s")
    small, both = seconds(large.small, story), seconds(large, story)
    for title, alone, together in zip(("Reading", "After an edit"), small, both, strict=True):
        print(f"{title}: {together:.2f} s, which is {together / alone:.2f} times the small model's")
    print(f"Most memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
