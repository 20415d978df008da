from hypothesis import given
from hypothesis import strategies as st

from glozz_io import Document
from glozz_io.text.passages import MOST_TURNS, MOST_WORDS, passages_of

WORDS = st.sampled_from(["oui", "mais", "la gare", "Anne.", "M.", "?", "«", "\n", "😀", "bon,"])


def texts_of(text):
    passages = passages_of(Document("t", text))
    return [[text[line.start : line.end] for line in lines] for lines in passages]


@given(st.lists(st.tuples(WORDS, st.integers(1, 70)), max_size=8))
def test_passages_are_short_and_hold_every_word_once(runs):
    text = " ".join(word for word, count in runs for _ in range(count))
    passages = texts_of(text)
    assert " ".join(line for lines in passages for line in lines).split() == text.split()
    for lines in passages:
        assert len(lines) <= MOST_TURNS
        assert sum(word[0].isalpha() for word in " ".join(lines).split()) <= MOST_WORDS


def test_a_paragraph_is_cut_between_sentences():
    sentence = "M. Durand " + "marche et " * 20 + "dort."
    assert texts_of(f"{sentence} {sentence}") == [[sentence], [sentence]]
