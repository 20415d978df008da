"""What is asked of a model, beyond the text."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from glozz_io.errors import UsageError


class Keep(Enum):
    """What stays of the input's own annotations, by the option that asks for it."""

    NOTHING = ""
    MENTIONS = "--keep-mentions"
    CHAINS = "--keep-chains"

    @classmethod
    def of(cls, mentions: bool, chains: bool, completes: bool = False) -> Keep:
        if completes and (mentions or chains):
            raise UsageError(
                "--complete keeps a person's mentions and chains already, and adds others. "
                "Leave out --keep-mentions and --keep-chains, or else --complete."
            )
        return cls.CHAINS if chains else cls.MENTIONS if mentions else cls.NOTHING


@dataclass(frozen=True)
class Settings:
    """How to annotate."""

    model: Path | None = None
    """A shipped model's name, or a folder. With None, each document gets the one that fits it."""
    keep: Keep = Keep.NOTHING
    chain_speakers: bool = False
    bridging: bool = False
