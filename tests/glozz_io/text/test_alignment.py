import pytest
from samples import span_of

from glozz_io import Document
from glozz_io.text.alignment import Alignment

TEXT = "oui je cherche la gare et le musée de la ville"


def carried(origin, target, words):
    alignment = Alignment(Document("a", origin), Document("b", target))
    span = alignment.carry(span_of(origin, words))
    return span and target[slice(*span)]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (TEXT, "le musée"),
        (TEXT.replace(" ", "  "), "le  musée"),
        ("euh alors " + TEXT, "le musée"),
        (TEXT.replace("cherche ", ""), "le musée"),
        (TEXT.replace("musée", "museum"), "le museum"),
        (TEXT.replace("le musée", "le grand musée"), "le grand musée"),
        (TEXT.replace(" et le musée", ""), None),
    ],
)
def test_a_span_follows_its_words(target, expected):
    assert carried(TEXT, target, "le musée") == expected


def test_a_contraction_matches_its_two_words():
    spelt, contracted = "je parle de le maire ce soir", "je parle du maire ce soir"
    assert carried(spelt, contracted, "le maire") == "du maire"
    assert carried(contracted, spelt, "du maire") == "de le maire"


def test_it_says_how_much_the_texts_share():
    spaced = Alignment(Document("a", "qu'il dort"), Document("b", "qu' il dort"))
    assert spaced.same_words
    longer = Alignment(Document("a", "il dort"), Document("b", "il dort encore"))
    assert not longer.same_words
    assert longer.share == pytest.approx(2 * 6 / (6 + 12))
