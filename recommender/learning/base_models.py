"""A campaign's base model, which answers until something is learned.

A model that was given to `project` comes first, then one given to `serve`, then the shipped one
that Maillon chose for the campaign's documents. Only in that last case may learning start from
another shipped model.
"""

from __future__ import annotations

from pathlib import Path

from glozz_io.disk.atomic import write_whole
from glozz_io.disk.data_home import default_folder, private_part
from model import storage
from model.choice import FOR_SPEECH
from model.shipped import FOLDERS, NAMED, name_of, shipped_from
from recommender.errors import RequestError
from recommender.inception.address import CHOSEN_BY_MAILLON, OWN_MODEL
from recommender.store.records import Campaign, ServerSetup

_DEPOSITS = "bases"
_HASH_LENGTH = 16


def deposit(folder: Path, data_folder: Path) -> str:
    """How a project's URL names this model. A path cannot travel, so a server gets a copy."""
    if folder in NAMED.values():
        return name_of(folder)
    storage.load(folder)  # which checks it
    key = _key(folder)
    copy = private_part(data_folder, _DEPOSITS) / key / folder.resolve().name
    for name, file in storage.files_of(folder).items():
        write_whole(copy / name, file.read_bytes())
    return OWN_MODEL + key


def base_models(campaign: Campaign, setup: ServerSetup, data_folder: Path) -> list[Path]:
    """The campaign's base model, and then the others that learning may start from."""
    name = campaign.model
    if name in NAMED:
        return [NAMED[name]]
    if name.startswith(OWN_MODEL):
        return [_deposited(name.removeprefix(OWN_MODEL), setup, data_folder)]
    if setup.model and not campaign.is_review:
        return [Path(setup.model)]
    if (name := name.removeprefix(CHOSEN_BY_MAILLON) or FOR_SPEECH) not in FOLDERS:
        raise RequestError(f'This project needs the model "{name}". Upgrade Maillon.')
    return shipped_from(name)


def _deposited(key: str, setup: ServerSetup, data_folder: Path) -> Path:
    for home in (data_folder, default_folder()):
        for manifest in sorted((home / _DEPOSITS / key).glob(f"*/{storage.MANIFEST}")):
            return manifest.parent
    if setup.model and _key(Path(setup.model)) == key:
        return Path(setup.model)
    raise RequestError(
        "This project was made with a model of its own, on another machine. Copy that model's "
        'folder to this one, and start "maillon serve" with it as --model.'
    )


def _key(folder: Path) -> str:
    return storage.weights_sha256(folder)[:_HASH_LENGTH]
