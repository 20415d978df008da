"""Annotated documents as training material, with masks for what they do not teach."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from glozz_io.document import Document, Mention, span_order
from glozz_io.scheme.bookkeeping import learned_features
from glozz_io.scheme.declaration import shipped_scheme
from model.engines.state_cache import KeptStates
from model.heads.attributes import REFERRING, TYPE
from model.heads.head import Target
from model.inputs.view import MAX_WIDTH, View, WordSpan


@dataclass(eq=False)
class Example:
    """A document's words, with all that can be learned on them."""

    view: View
    targets: list[Target]
    worked: list[bool]
    """For each word: whether a span that starts there, and is no target, is known not to be one."""
    kept: KeptStates | None = None
    """Where the trunk's states for this text may be found."""

    @property
    def words_so_far(self) -> range:
        """Up to a little past the last that was worked through. A novel's rest need not be read."""
        last = max((word for word, is_worked in enumerate(self.worked) if is_worked), default=0)
        return range(min(len(self.view), last + 4 * MAX_WIDTH))

    @classmethod
    def of(cls, document: Document, view: View | None = None) -> Example:
        view = view or View.of(document)
        ranges = document.annotated.ranges
        covered = [ranges is None] * len(view)
        for start, end in ranges or ():
            for word in range(bisect_left(view.starts, start), bisect_right(view.ends, end)):
                covered[word] = True
        entities = document.entity_by_mention()
        features = learned_features(document.scheme or shipped_scheme())
        targets: dict[WordSpan, Target] = {}
        chains_met: dict[int | None, bool] = {}
        """Whether each chain has had a target yet."""
        for mention in document.mentions:
            chain = entities[mention.id].number if mention.id in entities else None
            words = view.word_span(mention.spans) if len(mention.spans) == 1 else None
            if words and covered[words[0]]:
                known = document.annotated.chains and not mention.chain_unknown
                is_unseen = chain is not None and chains_met.get(chain) is False
                target = Target(
                    words, chain if known else None, _labels(mention, features), is_unseen
                )
                targets.setdefault(words, target)
                chains_met[chain] = True
            elif words:
                chains_met.setdefault(chain, False)
        worked = covered if document.annotated.mentions else [False] * len(view)
        return cls(view, [targets[words] for words in sorted(targets, key=span_order)], worked)


def _labels(mention: Mention, features: list[str]) -> dict[str, str]:
    confirmed = mention.confirmed_values()
    labels = {name: confirmed[name] for name in features if name in confirmed}
    if "type" in confirmed:
        labels[TYPE] = confirmed["type"]
    if TYPE in labels or not mention.chain_unknown:
        labels[REFERRING] = "yes" if mention.referring else "no"
    return labels


def label_sets(examples: Iterable[Example]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for example in examples:
        for target in example.targets:
            for name, value in target.labels.items():
                found.setdefault(name, set()).add(value)
    return {name: sorted(found[name]) for name in sorted(found)}
