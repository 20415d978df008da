from dataclasses import replace

from samples import campaign
from stories import Story

import model
from glozz_io import Coverage
from glozz_io.text.coverage import shared_ranges
from model import storage
from model.presets.default import tuning_stage
from model.retraining.contestant import Contestant
from model.retraining.from_corrections import retrain_model
from model.retraining.held_out import mention_count, split_by_stretches
from model.retraining.tuning_run import TuningRun
from model.retraining.verdict import MENTIONS, Trial
from model.shipped import FOLDERS

(NOVEL,) = campaign(1, sentences=400)


def worked_until(document, end):
    return replace(document, annotated=Coverage(ranges=[(0, end)]))


def test_the_held_out_stretches_share_nothing_with_the_rest_and_stay_as_the_work_grows():
    begun = split_by_stretches([worked_until(NOVEL, 6000)], lambda *_: True)
    whole = split_by_stretches([NOVEL], lambda *_: True)
    held = whole.held_out[0].annotated.ranges
    assert len(held) == 2
    assert begun.held_out[0].annotated.ranges == held[:1]
    assert shared_ranges([whole.learned[0].annotated.ranges, held]) == []
    assert mention_count(whole.learned) + mention_count(whole.held_out) == len(NOVEL.mentions)


def test_one_text_is_judged_but_never_on_a_stretch_that_was_learned(
    tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(tuning_stage, "MOST_EPOCHS", 1)

    def retrained(document, name, base):
        return model.retrain([document], tmp_path / name, model=base, force=True, quiet=True)

    first = retrained(NOVEL, "judged", tiny_model)
    assert first.after and first.learned == first.held_out == [NOVEL.id]
    assert retrained(NOVEL, "again", tmp_path / "judged").held_out_words == first.held_out_words
    (held,) = split_by_stretches([NOVEL], lambda *_: True).held_out
    just_begun = worked_until(NOVEL, held.annotated.ranges[0][0] + 100)
    assert not retrained(just_begun, "forced", tiny_model).held_out
    later = retrained(NOVEL, "later", tmp_path / "forced")
    assert 0 < later.held_out_words < 0.6 * first.held_out_words


def test_the_memory_on_trial_learns_nothing_from_what_is_held_out():
    story, predictor = Story(40), model.load("democrat").predictor
    middle = story.lines[19][1]
    held = replace(story.people_only(40), annotated=Coverage(ranges=[(middle, len(story.text))]))

    def score(work):
        return Trial.run(Contestant(predictor, work), [held]).scores[MENTIONS]

    assert score([]) < 0.7
    assert score([worked_until(story.people_only(40), middle)]) == 1.0
    assert score([worked_until(story.marked(story.people + story.things[20:]), middle)]) == 1.0


def test_a_round_has_to_beat_the_present_model_with_its_memory(tmp_path, monkeypatch):
    """The present model finds things, and the other only people, which is what she marks."""
    other = storage.load(FOLDERS["characters"])[0]
    monkeypatch.setattr("model.retraining.tuning.tune", lambda *_, **__: other)
    work = [Story(200).people_only(200)]
    alone, remembering = (
        retrain_model(work, tmp_path / name, FOLDERS["democrat"], TuningRun(with_memory=remembers))
        for name, remembers in (("alone", False), ("remembering", True))
    )
    assert alone.improved
    assert remembering.before[MENTIONS] > 0.95 > alone.before[MENTIONS]
    assert not remembering.improved
