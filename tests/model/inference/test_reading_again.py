from random import Random

import pytest
from samples import campaign

from glozz_io.text.segmentation import segmented
from model.engines.int8_transformer import Int8Transformer
from model.inputs.corrected import cores_left
from model.inputs.view import View
from model.inputs.windows import POSITIONS

TEXT = "\n".join(story.text for story in campaign(3, sentences=70))


@pytest.fixture(scope="module")
def earlier(shipped):
    scored_text = shipped.predictor.read(segmented("t", TEXT))
    scored_text.predict()
    return scored_text


def said(scored_text):
    mentions = scored_text.predict().mentions
    return [(m.span, m.phrase, m.choices[0].entity) for m in mentions], [m.score for m in mentions]


def with_middle_word(old, new):
    start = TEXT.index(old, len(TEXT) // 2)
    return segmented("t", TEXT[:start] + new + TEXT[start + len(old) :])


def test_what_is_taken_over_changes_no_answer(shipped, earlier):
    corrected = with_middle_word("elle", "il")
    again, afresh = (said(shipped.predictor.read(corrected, known)) for known in (earlier, None))
    assert again[0] == afresh[0]
    assert again[1] == pytest.approx(afresh[1], abs=1e-3)


def test_only_the_windows_around_new_words_are_read_again(shipped, earlier, monkeypatch):
    windows, read = [], Int8Transformer.__call__

    def counting(transformer, window, *others):
        windows.append(window)
        return read(transformer, window, *others)

    monkeypatch.setattr(Int8Transformer, "__call__", counting)
    corrected = with_middle_word("elle", "tout de suite et sans rien dire à personne elle")
    mentions = shipped.predictor.read(corrected, earlier).predict().mentions
    assert (
        0 < len(windows) <= 3 < len(shipped.predictor.engine.network.encoder.windows(earlier.view))
    )
    last = [corrected.text[slice(*mention.span)] for mention in mentions[-50:]]
    assert last == [TEXT[slice(*mention.span)] for mention in earlier.predict().mentions[-50:]]


def test_after_any_corrections_the_windows_cover_each_word_once_and_fit(shipped):
    encoder, random = shipped.predictor.engine.network.encoder, Random(0)
    words, view = TEXT.split(" "), View.of(segmented("t", TEXT))
    windows = encoder.windows(view)
    for _ in range(40):
        place, count = random.randrange(len(words)), random.choice([0, 1, 1, 60])
        words[place : place + count] = random.choices(words, k=random.choice([0, 1, 3, 60]))
        before, view = view, View.of(segmented("t", " ".join(words)))
        windows = encoder.windows(view, cores_left(view, before, windows))
        assert [word for window in windows for word in window.core] == list(range(len(view)))
        assert max(len(window.subwords) for window in windows) <= POSITIONS
