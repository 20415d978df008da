"""`maillon check`: listing what is wrong with a corpus."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from glozz_io import Diagnostic, MaillonError
from glozz_io.disk.source import Options
from glozz_io.editing.authorship import holds_work
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from model.choice import tally


def list_defects(
    paths: list[Path], options: Options, chains: bool, model: Path | None, use_model: bool
) -> int:
    """Prints each defect, and returns how many there are."""
    defects = []

    def report(found: Diagnostic | MaillonError) -> None:
        if isinstance(found, Diagnostic) and not found.is_defect:
            say(f"note: {found}")
        else:
            defects.append(found)
            print(found)

    documents = Batch(paths, options, report, report).documents()
    if not chains:
        count = 0
        for document in documents:
            count += 1
            if document.scheme:
                from maillon.campaign.slips import outside_scheme

                for slip in outside_scheme(document):
                    report(MaillonError(slip))
        say(f"Documents read: {count}. Defects: {len(defects)}.")
        return len(defects)
    from maillon.campaign.slips import find_slips
    from model.annotator import Annotator
    from model.inference.settings import Settings

    annotator = Annotator(Settings(model)) if use_model else None
    models: Counter[str] = Counter()
    found = []
    has_work = False
    suggested = 0
    for document in documents:
        loaded = annotator.model_for(document) if annotator and document.mentions else None
        models.update([loaded.name] if loaded else [])
        found.append(find_slips(document, loaded))
        has_work |= holds_work(document)
        suggested += sum(mention.suggested for mention in document.mentions)
    if models and not model:
        say(tally(models))
    slips = sorted((slip for own in found for slip in own), key=lambda slip: -slip.weight)
    if suggested and has_work:
        slips = [slip for slip in slips if not slip.mention.suggested]
        say(f"note: left out {counted(suggested, 'suggestion')} that nobody has confirmed")
    elif suggested:
        say("note: only a model annotated these documents, so the slips are its own")
    for slip in slips:
        print(slip)
    say(f"Documents read: {len(found)}. Defects: {len(defects)}. Likely slips: {len(slips)}.")
    return len(defects) + len(slips)
