"""A tiny annotated document, for projects that have no annotation yet.

INCEpTION shows a red "Training failed" as long as no document has a mention to train on. With
this one in the project, there always is. Maillon neither learns it nor takes it from an export.
"""

from __future__ import annotations

from glozz_io.document import Document, Mention, set_chains
from glozz_io.text.segmentation import segmented

NAME = "zz-maillon-example"
FILE_NAME = f"{NAME}.xmi"
TEXT = "Ce texte est un exemple.\nIl ne fait pas partie du corpus : laissez-le tel quel."


def example_document() -> Document:
    document = segmented(NAME, TEXT)
    spans = [(0, 8), (25, 27), (67, 69)]  # "Ce texte", "Il", "le"
    document.mentions = [Mention(f"m{n}", [span]) for n, span in enumerate(spans, 1)]
    set_chains(document, [[mention.id for mention in document.mentions]])
    return document
