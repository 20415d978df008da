"""A tiny annotated document, for projects that have no annotation yet.

INCEpTION shows a red "Training failed" as long as no document has a mention to train on. With
this one in the project, there always is. Maillon neither learns it nor takes it from an export.
"""

from __future__ import annotations

from glozz_io.document import Document, Mention, Relation, set_chains
from glozz_io.text.segmentation import segmented

NAME = "zz-maillon-example"
FILE_NAME = f"{NAME}.xmi"
TEXT = "Ce texte est un exemple.\nIl ne fait pas partie du corpus : laissez-le tel quel."


def example_document(bridging: str) -> Document:
    """With a link of that type, if the scheme has one, for the recommender of links."""
    document = segmented(NAME, TEXT)
    spans = [(0, 8), (25, 27), (47, 56), (67, 69)]  # "Ce texte", "Il", "du corpus", "le"
    document.mentions = [Mention(f"m{n}", [span]) for n, span in enumerate(spans, 1)]
    document.relations = [Relation("r1", bridging, "m3", "m1")] if bridging else []
    set_chains(document, [["m1", "m2", "m4"]])
    return document
