import errno
import os
import pickle
import runpy
from pathlib import Path

import pytest

from glozz_io import Document, FormatError
from glozz_io.messages import N_, _, speaking, translated
from recommender.inception.plugin import plugin_files

ENGLISH, FRENCH = "The editor needs JavaScript.", "L’éditeur a besoin de JavaScript."


def test_every_message_has_its_french_and_none_is_stale():
    recipe = runpy.run_path(str(Path(__file__).parents[3] / "recipes/messages.py"))
    faults = recipe["faults"](recipe["messages_of_the_source"](), recipe["stored_catalogue"]())
    assert list(faults) == [], "run python recipes/messages.py"


@pytest.mark.parametrize(
    ("accepted", "expected"),
    [
        ("fr-CA,en;q=0.8", FRENCH),
        ("de,en;q=0.5,fr;q=0.9", FRENCH),
        ("en,fr", ENGLISH),
        ("", ENGLISH),
    ],
)
def test_a_request_is_answered_in_its_language_and_nothing_else_is(review, accepted, expected):
    client = review(Document("t", "Il pleut.")).client
    assert expected in client.get("/documents/t/", headers={"Accept-Language": accepted}).text
    assert _(ENGLISH) == ENGLISH


def test_an_error_stays_english_until_a_page_shows_it():
    cause = OSError(errno.EACCES, os.strerror(errno.EACCES))
    with speaking("fr"):
        error = FormatError(N_("{place}: {cause}", place="{a}.txt", cause=cause))
        assert translated(pickle.loads(pickle.dumps(error))) == "{a}.txt\xa0: Accès refusé"
    assert str(error) == translated(error) == "{a}.txt: Permission denied"


@pytest.mark.parametrize(
    ("name", "content", "french"),
    [
        ("a.txt", b"%PDF-1.7 \0", "est un PDF, ce que Maillon ne lit pas. Copiez son texte"),
        ("a.trs", b"<Trans><Turn>", "le XML est mal formé"),
        ("a.ann", b"T1\tX 0 2\tIl\n", "il manque le fichier a.txt"),
    ],
)
def test_a_readers_refusal_has_its_french(read_file, name, content, french):
    with pytest.raises(FormatError) as refusal:
        read_file({name: content})
    with speaking("fr"):
        assert french in translated(refusal.value)


def test_the_plugin_has_the_catalogue_that_the_server_sends(review):
    path = "maillon/editor/french.js"
    sent = review(Document("t", "Il pleut.")).client.get(f"/scripts/{path}").data
    assert b"besoin de JavaScript" in sent
    assert plugin_files()[path] == sent
