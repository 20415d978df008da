"""A model that is ready to annotate."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from glozz_io.document import Document
from glozz_io.text.resemblance import fingerprint
from model import engines, storage
from model.inference.annotation import Progress, annotate, complete
from model.inference.prediction import Predictor
from model.inference.settings import Keep, Settings
from model.shipped import name_of, small_of


class Model:
    """A trained model, as `load` returns it."""

    def __init__(self, folder: Path, baseline: bool = False, lazily: bool = False) -> None:
        """`lazily`, a large model's own network is loaded when it is first needed."""
        self.folder = folder
        stored, self.manifest = storage.load(folder)
        self._small: Model | None = None
        if (small := small_of(folder)) == folder:
            self.predictor = Predictor(engines.start(stored, baseline), stored.calibration)
            return
        from model.inference.large_models import averaged

        self._small = Model(small, baseline)
        self._load_large = partial(averaged, self._small.predictor, stored, baseline)
        if not lazily:
            self.predictor = self._load_large()

    @cached_property
    def predictor(self) -> Predictor:
        return self._load_large()

    @property
    def small(self) -> Model:
        """The one that a large model is averaged with, and that learns for it. Or else itself."""
        return self._small or self

    @property
    def is_large(self) -> bool:
        return self._small is not None

    def annotate(
        self,
        document: Document | str,
        keep_mentions: bool = False,
        *,
        keep_chains: bool = False,
        chain_speakers: bool = False,
        bridging: bool = False,
    ) -> Document:
        """A copy of the document, with predicted mentions and chains instead of its own.

        With `keep_mentions`, its mentions stay as they are, and only chains are predicted.
        With `keep_chains`, so do its chains, and only empty types and features are filled in.
        With `chain_speakers`, each speaker's "je" is one chain, which the other's "tu" joins.
        With `bridging`, the likeliest bridging links are added, as doubtful.
        """
        if isinstance(document, str):
            document = Document("text", document)
        keep = Keep.of(keep_mentions, keep_chains)
        return self.run(
            document, Settings(keep=keep, chain_speakers=chain_speakers, bridging=bridging)
        )

    def run(
        self, document: Document, settings: Settings, progress: Progress | None = None
    ) -> Document:
        if settings.keep is Keep.CHAINS:
            result = complete(self.predictor, document, settings)
        else:
            result = annotate(self.predictor_for(document, settings), document, settings, progress)
        result.model = self.name
        return result

    def predictor_for(self, document: Document, settings: Settings) -> Predictor:
        is_declared = bool(document.scheme and document.scheme.chain_speakers)
        return replace(self.predictor, chains_speakers=settings.chain_speakers or is_declared)

    @property
    def name(self) -> str:
        return name_of(self.folder)

    @property
    def provenance(self) -> dict[str, Any]:
        return dict(self.manifest.get("provenance") or {})

    @property
    def learned(self) -> list[str]:
        """The fingerprints of the texts that it was retrained on."""
        return list(self.provenance.get("learned", ()))

    def has_learned(self, document: Document) -> bool:
        return bool(self.learned) and fingerprint(document.text) in self.learned

    @property
    def sha256(self) -> str:
        """Of its weights."""
        return str(self.manifest["sha256"][storage.WEIGHTS])
