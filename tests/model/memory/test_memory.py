from dataclasses import replace

import pytest
import stories
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace as changed

import model
from glozz_io.text.segmentation import segmented
from model import ModelError
from model.inference.prediction import GivenMention
from model.memory import MENTION, OPENS_ENTITY, Confirmed, Lesson, Memory, Work, tally
from model.memory import memory as bounds


class Story(stories.Story):
    """With a model's scores."""

    def __init__(self, predictor, lines, seed=0, pattern="{} {} {}."):
        super().__init__(lines, seed, pattern)
        self.scored_text = predictor.read(self.bare)

    def open(self, lessons=(), memory=None):
        return (memory or Memory("m")).open(self.scored_text, self.name, self.text, lessons)

    def confirmed(self, lines, things=False):
        spans = [self.people[n] for n in lines] + [self.things[n] for n in lines if things]
        mentions = [Confirmed([span], self.text[slice(*span)]) for span in spans]
        return Work([self.lines[n] for n in lines], mentions)

    def predict(self, work, memory=None):
        taught = (memory or self.open()).taught(work)
        return self.scored_text.predict(taught=taught), taught

    def found(self, work, memory=None):
        return {mention.span for mention in self.predict(work, memory)[0].mentions}

    def said(self, work, memory=None):
        return [
            (m.span, m.score, dict(m.labels), m.choices[0].entity)
            for m in self.predict(work, memory)[0].mentions
        ]


@pytest.fixture(scope="module")
def predictor():
    return model.load("democrat").predictor


@pytest.fixture(scope="module")
def story(predictor):
    return Story(predictor, 70)


@pytest.fixture
def short_chapters(monkeypatch):
    monkeypatch.setattr(bounds, "CHAPTER_WORDS", 64)
    monkeypatch.setattr(bounds, "MOST_WORDS", 256)
    monkeypatch.setattr(bounds, "FEWEST_WORDS", 128)


def test_without_work_it_changes_nothing(story):
    assert (
        story.predict(Work())[0].mentions[5].score == story.scored_text.predict().mentions[5].score
    )
    assert story.found(Work()) == {*story.people, *story.things}


def test_confirmed_passages_teach_what_is_a_mention(story):
    found = story.found(story.confirmed(range(20)))
    assert found >= set(story.people)
    assert found.isdisjoint(story.things[20:])


def test_it_does_no_harm_where_the_model_is_right_and_one_slip_does_not_spread(story):
    work = story.confirmed(range(30), things=True)
    slipped = replace(work, mentions=work.mentions[:-1])
    assert story.found(work) == story.found(slipped) == story.found(Work())


def test_lone_rejections_teach_like_spans_and_no_others(story):
    chairs = [span for span in story.things if story.text[slice(*span)] == "la chaise"]
    found = story.found(Work(rejections=chairs[:5]))
    assert len(found.intersection(chairs)) < len(chairs[5:]) / 2
    assert found >= {*story.people, *story.things}.difference(chairs)


def test_moved_boundaries_teach_and_the_suggestion_names_one(predictor):
    story = Story(predictor, 30, pattern="{} {} {} qui traîne.")
    longer = [(start, end + len(" qui traîne")) for start, end in story.things]
    assert story.found(Work()).isdisjoint(longer)
    work = Work([], [Confirmed([span]) for span in longer[:6]], story.things[:6])
    prediction, taught = story.predict(work)
    reasons = dict(
        zip((m.span for m in prediction.mentions), taught.reasons(prediction.mentions), strict=True)
    )
    moved = [reasons[span] for span in longer[6:] if span in reasons]
    assert len(moved) >= 18
    assert {reason.question for reason in moved} == {MENTION}
    assert {reason.correction.span for reason in moved} <= set(longer[:6])
    assert moved[0].correction.wording == story.text[slice(*moved[0].correction.span)]
    assert not any(reasons[span] for span in story.people)


def test_it_learns_what_opens_an_entity(story):
    work = story.confirmed(range(40), things=True)
    mentions = [changed(m, entity=str(m.spans)) for m in work.mentions[40:]]
    taught = story.open().taught(replace(work, mentions=[*work.mentions[:40], *mentions]))
    spans = [GivenMention([span]) for span in (*story.people, *story.things)]

    def opening(taught):
        found = story.scored_text.predict(spans, detect=False, taught=taught).mentions[80:]
        return [m for m in found if m.choices[0].antecedent is None]

    assert len(opening(None)) < 5
    assert len(opened := opening(taught)) >= 25
    assert {m.span for m in opened} <= set(story.things)
    assert OPENS_ENTITY in {reason.question for reason in taught.reasons(opened) if reason}


def test_it_learns_expletives_that_the_model_does_not_know(story):
    work = story.confirmed(range(15), things=True)
    idle = [changed(m, entity=None, referring=False) for m in work.mentions[15:]]
    prediction, _ = story.predict(replace(work, mentions=[*work.mentions[:15], *idle]))
    expletives = {m.span for m in prediction.expletives}
    assert expletives <= set(story.things[15:])
    assert len(expletives) >= 45


@pytest.mark.parametrize("question", ["type", "ANIMACY"])
@pytest.mark.parametrize("is_lone", [True, False])
def test_after_a_few_values_like_mentions_come_with_theirs(story, question, is_lone):
    work = story.confirmed(range(5), things=True)
    values = ["human"] * 5 + ["thing"] * 5
    valued = [changed(m, values={question: v}) for m, v in zip(work.mentions, values, strict=True)]
    prediction, _ = story.predict(Work([] if is_lone else work.stretches, valued))
    said = {m.span: m.labels[question][0][0] for m in prediction.mentions if question in m.labels}
    assert [said.get(span) for span in story.people[5:]].count("human") >= 55
    assert [said.get(span) for span in story.things[5:]].count("thing") >= 55
    assert "thing" not in map(said.get, story.people)


@pytest.mark.usefixtures("short_chapters")
@settings(max_examples=6)
@given(st.lists(st.tuples(st.integers(0, 69), st.integers(0, 40), st.booleans()), max_size=4))
def test_the_same_work_gives_the_same_suggestions_whatever_came_before(story, detours):
    def work_at(start, count, things):
        lines = range(start, min(70, start + count))
        return replace(story.confirmed(lines, things), rejections=story.things[start - 2 : start])

    memory, work = story.open(), work_at(3, 50, False)
    for detour in detours:
        story.predict(work_at(*detour), memory)
    joined = [(work.stretches[0][0], work.stretches[-1][1])]
    reordered = Work(joined, work.mentions[::-1], work.rejections[::-1])
    assert story.said(reordered, memory) == story.said(work)


def test_a_lesson_carries_over_as_bytes_and_can_be_dropped(predictor, story):
    others, person = [Story(predictor, 20, seed) for seed in (1, 2)], Memory("m")
    stored = [other.open().lesson(other.confirmed(range(20))).to_bytes() for other in others]
    memory = story.open(map(Lesson.from_bytes, stored), person)
    assert story.found(Work(), memory) == set(story.people)
    assert story.said(Work(), story.open([], person)) == story.said(Work())


def test_a_lesson_holds_nothing_of_other_lessons(predictor, story):
    other = Story(predictor, 20, seed=1)
    carried = other.open().lesson(replace(other.confirmed(range(9)), rejections=other.things[9:]))
    work = story.confirmed(range(10))
    assert story.open([carried]).lesson(work).to_bytes() == story.open().lesson(work).to_bytes()


@pytest.mark.usefixtures("short_chapters")
def test_it_reads_no_more_lessons_than_it_can_hold(story):
    lesson = story.open().lesson(story.confirmed(range(70)))
    lessons = iter([replace(lesson, document=str(n)) for n in range(50)])
    story.open(lessons)
    assert sum(chapter.words for chapter in lesson.chapters) <= bounds.MOST_WORDS
    assert len(list(lessons)) >= 47


def test_a_damaged_lesson_or_another_model_s_is_refused(story):
    lesson = story.open().lesson(story.confirmed(range(3)))
    with pytest.raises(ModelError, match="cannot be read"):
        Lesson.from_bytes(lesson.to_bytes()[:-9])
    with pytest.raises(ModelError, match="another model"):
        story.open([lesson], Memory("other"))


def test_a_passage_is_counted_without_its_own_corrections(story):
    memory, work = story.open(), story.confirmed(range(40))
    first = tally(memory, work, (0, story.lines[9][1]))
    later = tally(memory, work, (story.lines[30][0], story.lines[39][1]))
    assert first.taught == first.untaught == later.untaught
    assert (first.taught.right, first.taught.false) == (10, 10)
    assert (later.taught.right, later.taught.false, later.taught.missed) == (10, 0, 0)


@pytest.mark.parametrize("text", ["", " \n", "Marie", "…"])
def test_texts_with_hardly_a_word(predictor, story, text):
    scored_text = predictor.read(segmented("short", text))
    lesson = story.open().lesson(story.confirmed(range(3)))
    memory = Memory("m").open(scored_text, "short", text, [lesson])
    whole = 0, len(text)
    for work in (Work([whole], [Confirmed([whole], "e")]), Work([], [Confirmed([whole])], [whole])):
        found = scored_text.predict(taught=memory.taught(work)).mentions
        assert len(found) <= len(scored_text.view)
        assert Lesson.from_bytes(memory.lesson(work).to_bytes()).document == "short"


def test_it_works_on_the_engine_that_runs_torch(tiny_model):
    story = Story(model.load(tiny_model, baseline=True).predictor, 20)
    rejected = story.things[:10]
    words = story.scored_text.whole.words
    taught = story.open().taught(Work(rejections=rejected))
    assert sum(score for _, score in taught.candidates(words, -99)) < sum(
        story.scored_text.span_scores.teachable(words)[1].tolist()
    )
