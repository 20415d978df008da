"""Where links go wrong in a long story, with gold mentions. The argument is a model's folder.

Without one, `democrat` is retrained on 5,000 words of the other story.
"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path

from common import read
from errors import likeliest_entity, shares
from learning import SIZES, retrained
from prose import in_parts

import model
from glozz_io import Document
from model.inference.prediction import GivenMention
from model.inference.speaker_chains import FAMILIAR, ONESELF, POLITE
from model.inputs.pair_features import NONE, Column, describe
from model.inputs.prose import NARRATION
from model.scoring.key import Key

PERSONAL = ONESELF | FAMILIAR | POLITE | {"nous", "notre", "nos"}


def analyse(story: Document, folder: Path | str) -> None:
    key, scored_text = Key.of(story), model.load(folder).predictor.read(story)
    view, entity_of = scored_text.view, {s: n for n, c in enumerate(key.chains) for s in c}
    given = [GivenMention([span]) for span in key.spans]
    mentions = scored_text.predict(given, detect=False).mentions
    entities = [entity_of[mention.span] for mention in mentions]
    spans = [mention.words for mention in mentions]
    by_kind, errors, seen = Counter(), Counter(), set()
    for (first, last), row, entity, links in zip(
        spans, describe(view, spans), entities, scored_text.link_scores.links(spans), strict=True
    ):
        if first == last and view.words[first].lower().removeprefix("-") in PERSONAL:
            kind = (
                f"je, tu or nous in {'narration' if row[Column.SPEECH] == NARRATION else 'speech'}"
            )
        elif row[Column.FIRST_NAME] != NONE:
            kind = "name"
        else:
            kind = "other pronoun or possessive" if first == last else "other noun phrase"
        best, right = likeliest_entity(links, entities), entity if entity in seen else None
        by_kind[kind, best == right] += 1
        if best != right:
            errors[kind, "new" if best is None else "other" if right is not None else "old"] += 1
        seen.add(entity)
    shares("Right entity, with all earlier mentions corrected", by_kind)
    print("Wrongly taken for a new entity, an old one, or another:", dict(sorted(errors.items())))


def main() -> None:
    judge, story = read("litbank")
    if sys.argv[1:]:
        analyse(judge, sys.argv[1])
        return
    with retrained(in_parts(story, SIZES[1])[:1], model="democrat") as (folder, _):
        analyse(judge, folder)


if __name__ == "__main__":
    main()
