"""A spaCy component. Installing the extra `spacy` makes `nlp.add_pipe("maillon")` find it."""

from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc

from maillon.api import annotate


@dataclass
class Coreference:
    """Fills `doc.spans` as spaCy's own coreference does: a group for each chain, counted from 1."""

    model: str | None
    span_cluster_prefix: str
    singletons: bool

    def __call__(self, doc: Doc) -> Doc:
        prefix = f"{self.span_cluster_prefix}_"
        for key in [
            key
            for key in doc.spans
            if key.removeprefix(prefix).isdecimal() and key.startswith(prefix)
        ]:
            del doc.spans[key]
        entities = annotate(doc.text, self.model).entities
        kept = (entity for entity in entities if self.singletons or len(entity.mentions) > 1)
        for number, entity in enumerate(kept, 1):
            # spaCy may keep whole a word that holds a mention, so the span grows to its tokens.
            spans = (
                doc.char_span(m.start, m.end, alignment_mode="expand") for m in entity.mentions
            )
            doc.spans[f"{prefix}{number}"] = [span for span in spans if span is not None]
        return doc


@Language.factory(
    "maillon",
    assigns=["doc.spans"],
    default_config={"model": None, "span_cluster_prefix": "coref_clusters", "singletons": False},
)
def make_component(
    nlp: Language, name: str, model: str | None, span_cluster_prefix: str, singletons: bool
) -> Coreference:
    return Coreference(model, span_cluster_prefix, singletons)
