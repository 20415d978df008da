"""`evaluate`: scoring a model on annotated documents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from glozz_io.document import Chains, Document, Span
from glozz_io.editing.authorship import PERSON
from model.inference.characters import GivenCast
from model.inference.decoding import as_chains
from model.inference.prediction import GivenMention, Prediction, Predictor, ScoredText, Teaching
from model.scoring.key import Key
from model.scoring.metrics import Score, Scores


@dataclass
class Evaluation:
    """The result of `evaluate`."""

    gold_mentions: Scores = field(default_factory=Scores)
    end_to_end: Scores = field(default_factory=Scores)
    documents: int = 0
    key_annotated_by: str = PERSON
    """A model, if nobody has worked through any stretch of the documents."""
    words: int = 0
    scored_words: int = 0
    models: Counter[str] = field(default_factory=Counter)
    """How many of them each model was scored on."""

    @property
    def mentions(self) -> Score:
        return self.end_to_end["mentions"]

    def as_dict(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "key_annotated_by": self.key_annotated_by,
            "words": self.words,
            "scored_words": self.scored_words,
            "mentions": dict(vars(self.mentions)),
            "gold_mentions": self.gold_mentions.as_dict(),
            "end_to_end": self.end_to_end.as_dict(),
            "models": dict(self.models),
        }


def predicted_chains(prediction: Prediction) -> list[list[Span]]:
    return as_chains((mention.span, mention.choices[0].entity) for mention in prediction.mentions)


def linked_chains(
    scored_text: ScoredText, key: Key, taught: Teaching | None = None, cast: GivenCast | None = None
) -> Chains:
    """The model's chains when it is given the key's mentions."""
    given = [GivenMention([span]) for span in key.spans]
    return predicted_chains(scored_text.predict(given, detect=False, taught=taught, cast=cast))


def run_evaluation(
    predictor: Predictor,
    documents: Iterable[Document],
    end_to_end: bool = True,
    into: Evaluation | None = None,
) -> Evaluation:
    result = into or Evaluation()
    for document in documents:
        key, scored_text = Key.of(document), predictor.read(document)
        cast = GivenCast(document.cast)
        key.score(linked_chains(scored_text, key, cast=cast), into=result.gold_mentions)
        if end_to_end:
            key.score(predicted_chains(scored_text.predict(cast=cast)), into=result.end_to_end)
        result.documents += 1
    return result
