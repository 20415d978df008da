"""`maillon project`: from documents to a ZIP that INCEpTION imports."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from glozz_io import Document, MaillonError, UsageError
from glozz_io.disk.data_home import default_folder
from glozz_io.disk.guard import Guard
from glozz_io.document import Scheme
from glozz_io.formats.inception import example
from glozz_io.formats.inception.project import project_zip
from glozz_io.formats.inception.withheld import Receipt, Safe
from glozz_io.privacy.blind import is_blind, make_blind
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.scheme.usage import following, scheme_of
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.batch.schemes import scheme_of_model
from model.choice import choose_model, model_for_kind, tally
from model.inference.settings import Keep, Settings
from recommender.inception.address import CHOSEN_BY_MAILLON, Address, server_root


@dataclass(frozen=True)
class NewProject:
    """What was asked of a project."""

    path: Path
    url: str
    settings: Settings
    data_folder: Path | None = None
    overwrite: bool = False
    pre_annotate: bool = False
    blind: float = 0
    selects_editor: bool = True

    def check(self, inputs: list[Path]) -> None:
        """Before any long work."""
        server_root(self.url)
        if self.path.suffix.lower() != ".zip":
            raise UsageError(
                f"{self.path}: INCEpTION imports a ZIP file. Give -o a name that ends in .zip."
            )
        Guard(inputs, self.overwrite).check(self.path)


def make_project(batch: Batch, project: NewProject) -> None:
    project.check(batch.inputs.protected)
    if not (documents := list(batch.distinct_documents())):
        raise MaillonError(f"{project.path}: not written, since no document could be read.")
    documents = write_project(documents, project, batch.inputs.protected)
    annotated = sum(bool(document.mentions) for document in documents)
    count = counted(len(documents), "document")
    say(f"{project.path}: {count}, {annotated} of them with annotations.")
    if doubts := sum(mention.doubtful for document in documents for mention in document.mentions):
        say(f"Doubtful mentions, shown in dark red: {doubts:,}.")
    if not annotated:
        say(f"note: added {example.FILE_NAME}, so that INCEpTION has something to train on")
    say('Import it on INCEpTION\'s Projects page, and keep "maillon serve" running.')
    if project.selects_editor:
        say('It opens in Maillon\'s editor wherever "maillon plugin" has installed that.')


def write_project(
    documents: list[Document], project: NewProject, inputs: list[Path]
) -> list[Document]:
    """Returns the documents as they travel."""
    from model.shipped import FOLDERS, locate
    from recommender.learning.base_models import deposit

    data_folder, settings = project.data_folder or default_folder(), project.settings
    make_blind(documents, project.blind)
    if project.blind:
        names = ", ".join(document.id for document in documents if is_blind(document))
        say(f"Blind, with no suggestion: {names or 'none, since all have annotations'}.")
    if settings.model:
        model = deposit(locate(settings.model), data_folder)
    else:
        name = _one_model(documents)
        model, settings = CHOSEN_BY_MAILLON + name, replace(settings, model=FOLDERS[name])
    assert settings.model is not None
    scheme = scheme_of(documents, scheme_of_model(settings.model))
    if scheme != scheme_of(documents) or scheme.features.keys() != shipped_scheme().features.keys():
        documents = following(documents, scheme)
    settings = replace(settings, chain_speakers=settings.chain_speakers or scheme.chain_speakers)
    say(_summary(scheme))
    if project.pre_annotate:
        documents = _pre_annotated(documents, settings)
    address, safe = (
        Address.new(project.path.stem, model, settings.chain_speakers),
        Safe(data_folder),
    )
    documents = [safe.withhold(document, address.identity, address.name) for document in documents]
    content = project_zip(documents, address.name, address.url(project.url), project.selects_editor)
    Guard(inputs, project.overwrite).write({project.path: content})
    receipts = filter(None, map(Receipt.of, documents))
    if parts := dict.fromkeys(part for receipt in receipts for part in receipt.parts):
        say(f"note: kept out of the project, in {data_folder}: {'; '.join(parts)}")
    return documents


def _summary(scheme: Scheme) -> str:
    parts = {"Types": scheme.types, "Features": scheme.features, "Links": scheme.relations.links}
    lists = (f"{title}: {', '.join(names) or 'none'}." for title, names in parts.items())
    return " ".join(lists) + " Speakers are chained." * scheme.chain_speakers


def _one_model(documents: list[Document]) -> str:
    """Conventions must not vary inside a campaign."""
    name = choose_model(documents)
    say(tally(Counter({name: len(documents)})))
    if len(set(map(model_for_kind, documents))) > 1:
        say("note: a project keeps one model, though these documents mix speech and writing")
    return name


def _pre_annotated(documents: list[Document], settings: Settings) -> list[Document]:
    from maillon.batch.annotating import annotate_all

    wanted: dict[Keep, list[Document]] = {}
    for document in documents:
        if document.mentions and document.annotated.chains:
            say(f"note: {document.id}: already annotated, so its own annotations are kept")
        elif not is_blind(document):
            wanted.setdefault(Keep.of(bool(document.mentions), chains=False), []).append(document)
    annotated = {
        document.id: document
        for keep, group in wanted.items()
        for document in annotate_all(group, replace(settings, keep=keep))
    }
    return [annotated.get(document.id, document) for document in documents]
