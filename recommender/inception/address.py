"""The recommender's URL in a project, which tells the server whose requests these are.

    http://127.0.0.1:5050/project/5f0c2a9be1d4/entretiens/auto-ancor+speakers/chains
                                  identity     name       model

INCEpTION's own project ids start again at each installation, but a URL survives every import.
"""

from __future__ import annotations

import re
import secrets
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from glozz_io import UsageError
from recommender.errors import RequestError

CHOSEN_BY_MAILLON, OWN_MODEL = "auto-", "own-"
"""Before a shipped model's name, and before the hash of a model in the data folder."""
_CHAINS_SPEAKERS = "+speakers"
_LONGEST_NAME = 80
_IDENTITY = re.compile(r"[0-9a-f]{8,32}")
_MODEL = re.compile(rf"(?:{CHOSEN_BY_MAILLON})?[a-z]+(?:-large)?|{OWN_MODEL}[0-9a-f]+")
_ROUTE = re.compile(r"(/project/[0-9a-f]+/[^/]+/[^/]+)?(/chains|/mentions)?(/predict)?/*$")


@dataclass(frozen=True)
class Address:
    """All is empty for a plain URL, such as one that was typed into a project of one's own."""

    identity: str = ""
    name: str = ""
    model: str = ""
    chain_speakers: bool = False

    @classmethod
    def new(cls, name: str, model: str, chain_speakers: bool) -> Address:
        return cls(secrets.token_hex(6), project_name(name), model, chain_speakers)

    @classmethod
    def parse(cls, identity: str, name: str, settings: str) -> Address:
        model = settings.removesuffix(_CHAINS_SPEAKERS)
        if not (_IDENTITY.fullmatch(identity) and _MODEL.fullmatch(model)):
            raise RequestError(
                'This URL is not as "maillon project" wrote it. In INCEpTION, open Settings > '
                "Recommenders, and restore it, or end it with /chains right after the server."
            )
        return cls(identity, project_name(name), model, model != settings)

    def url(self, server: str) -> str:
        settings = self.model + _CHAINS_SPEAKERS * self.chain_speakers
        return f"{server_root(server)}/project/{self.identity}/{quote(self.name)}/{settings}/chains"


def project_name(name: str) -> str:
    """As INCEpTION, a URL and a command line all accept it."""
    plain = re.sub(r"[^\w .-]", "_", unicodedata.normalize("NFC", name))
    return plain[:_LONGEST_NAME].strip(" .-") or "Maillon"


def server_root(url: str) -> str:
    """From the server's own address, or from that of any of its routes."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise UsageError("--url is where INCEpTION finds Maillon, such as http://127.0.0.1:5050.")
    return parts._replace(path=_ROUTE.sub("", parts.path)).geturl()
