import unicodedata

import pytest

from glozz_io.chains.labels import Labeller
from glozz_io.text.tokeniser import normalise, tokenise


def words(text):
    return [text[start:end] for start, end in tokenise(text)]


@pytest.mark.parametrize(
    "expected",
    [
        "qu'|est|-ce",
        "l'|homme",
        "aujourd'hui",
        "quelqu'un",
        "c'est-à-dire",
        "jusqu'|à",
        "d'|aujourd'hui",
        "peut-être",
        "a|-t|-il",
        "voyez-|vous",
        "donnez-|le-|moi",
        "rendez-vous",
        "moment|-là",
        "celui-là",
        "s-",
        "3,5|%",
        "[pi]",
        "'|mot|'|.",
        "😀|oui|...",
    ],
)
def test_words_are_cut_as_in_ancor(expected):
    assert words(expected.replace("|", "")) == expected.split("|")


def test_typography_changes_no_word():
    plain = "c'est-à-dire qu'à ce moment-là l'été ?"
    fancy = unicodedata.normalize("NFD", plain).replace("'", "’").replace(" ?", "\u202f?")
    assert [normalise(word) for word in words(fancy)] == words(plain)


def test_tokens_agree_with_ancor(dev):
    shared = sum(len(set(tokenise(d.text)) & set(d.tokens)) for d in dev)
    assert shared / sum(len(d.tokens) for d in dev) > 0.995


def test_name_prefixes_become_speakers_and_stay_in_the_text(read_file):
    text = "Léa : où est la gare\n\nM. Roux: là-bas\nà gauche\nLéa : merci\n"
    document = read_file({"talk.txt": text})
    assert document.text == text
    assert [(u.speaker, text[u.start : u.end]) for u in document.utterances] == [
        ("Léa", "où est la gare"),
        ("M. Roux", "là-bas"),
        ("M. Roux", "à gauche"),
        ("Léa", "merci"),
    ]


def test_a_colon_in_prose_makes_no_speaker(read_file):
    document = read_file({"note.txt": "Attention : la gare ferme.\nElle rouvre à 10:30.\nMerci."})
    assert [utterance.speaker for utterance in document.utterances] == [None] * 3


def test_stacked_chains_get_short_labels_of_their_own():
    labeller, taken = Labeller("le pain"), set()
    for _ in range(500):
        taken.add(labeller.label((0, 7), taken))
    assert len(taken) == 500 and max(map(len, taken)) < 20
