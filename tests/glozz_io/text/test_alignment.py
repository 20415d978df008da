import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import span_of

from glozz_io import Document, Mention
from glozz_io.document import Hint, StoredEntity
from glozz_io.editing.transfer import carried_onto
from glozz_io.text.alignment import Alignment

TEXT = "oui je cherche la gare et le musée de la ville"
PIECES = ["de ", "le ", "du ", "l'", "l’", "été", "e\u0301te\u0301", " ", "\n", "…", "...", "A : "]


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


@settings(derandomize=True, deadline=None, max_examples=150)
@given(*[st.lists(st.sampled_from(PIECES), max_size=14).map("".join)] * 2)
def test_the_change_gives_the_other_text(origin, target):
    assert Alignment(Document("a", origin), Document("b", target)).change.apply(origin) == target


def test_all_that_a_document_holds_is_carried():
    origin = Document("a", "oui je parle du maire et de la gare euh", author="Ana")
    words = {"je": "je", "maire": "du maire", "euh": "euh"}
    origin.mentions = [Mention(name, [span_of(origin.text, own)]) for name, own in words.items()]
    origin.chains = [["je"], ["maire"], ["euh"]]
    origin.stored_entities = [StoredEntity("e", "maire")]
    origin.hints = [Hint([span_of(origin.text, "la gare")], "e")]
    origin.rejected.mentions = [[span_of(origin.text, "parle")]]
    origin.annotated.ranges = [(0, len(origin.text))]
    text = "ah oui je parle de le maire et de la gare qui est loin"
    target = Document("b", text, mentions=[Mention("m", [span_of(text, "le maire")])])
    result = carried_onto(origin, target)
    assert [result.text_of(mention) for mention in result.mentions] == ["je", "le maire"]
    assert [entity.id for entity in result.entities] == ["je", "e"]
    assert result.hints == [Hint([span_of(text, "la gare")], "e")]
    assert result.rejected.mentions == [[span_of(text, "parle")]]
    assert result.annotated.ranges == [(3, text.index(" qui"))]
    assert (result.id, result.author) == ("b", "Ana")
