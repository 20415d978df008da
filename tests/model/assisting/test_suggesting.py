from dataclasses import replace

import pytest
from stories import Story

import model
from glozz_io.document import Rejections, Scheme
from model.assisting.assisted_text import AssistedText
from model.assisting.detections import Detections
from model.assisting.record import Record
from model.assisting.suggesting import Suggester
from model.inference.annotation import DOUBT
from model.memory import MENTION, OPENS_ENTITY, Memory

STORY = Story(60)
SCHEME = Scheme(["N", "PR"])


@pytest.fixture(scope="module")
def democrat():
    return model.load("democrat")


class Editor:
    """One suggester, which follows a document from one state to the next."""

    def __init__(self, loaded, story=STORY, proposed=None, lessons=()):
        self.scored_text = loaded.predictor.read(story.bare)
        self.memory = Memory("m").open(self.scored_text, story.name, story.text, lessons)
        self.suggester = Suggester(self.text(story.marked([])), SCHEME, proposed)
        self.suggester.read(0, lambda: True)

    def text(self, document):
        return AssistedText(self.scored_text, document, self.memory)

    def follow(self, document, horizon=None):
        self.suggester.text = self.text(document)
        return {found.spans[0]: found for found in self.suggester.suggest(horizon)}

    def record(self, trained_on=()):
        text = self.suggester.text
        return Record(text.memory, trained_on).of(text.work)


def with_roles(story, lines):
    def valued(mention):
        is_person = mention.spans[0] in story.people
        role, kind = ("agent", "human") if is_person else ("theme", "thing")
        return replace(mention, type=kind, features={"ROLE": role})

    return story.marked(story.people[:lines] + story.things[:lines], lines, valued)


def test_confirmed_passages_change_the_suggestions_near_and_far(democrat):
    editor = Editor(democrat)
    assert set(editor.follow(STORY.marked([]))) == {*STORY.people, *STORY.things}
    assert set(editor.follow(STORY.people_only(20), STORY.lines[40][0])) == set(STORY.people[20:40])
    assert set(editor.follow(STORY.people_only(20))) == set(STORY.people[20:])


def test_a_gesture_that_is_undone_leaves_no_trace(democrat):
    start = replace(STORY.people_only(3), rejected=Rejections([[STORY.things[9]]]))
    editor = Editor(democrat)
    record = Record(editor.suggester.text.memory)
    for detour in (with_roles(STORY, 8), STORY.people_only(30)):
        assert editor.follow(detour) != editor.follow(start)
        record.of(editor.suggester.text.work)
    fresh = Editor(democrat)
    assert editor.follow(start) == fresh.follow(start)
    assert record.of(editor.suggester.text.work) == fresh.record()
    assert editor.suggester.assess([STORY.things[20]]) == fresh.suggester.assess([STORY.things[20]])


def test_her_own_types_and_features_are_suggested_though_no_scheme_has_them(democrat):
    editor = Editor(democrat)
    found = editor.follow(with_roles(STORY, 6))
    said = [(found[span].type, found[span].features.get("ROLE")) for span in STORY.things[6:]]
    assert said.count(("thing", "theme")) >= 50
    assert found[STORY.things[30]].reason.answer in ("thing", "theme")
    assessed = editor.suggester.assess([STORY.people[30]])
    assert (assessed.type, assessed.features) == ("human", {"ROLE": "agent"})


def test_her_features_carry_over_to_a_document_that_has_none_yet(democrat):
    other = Story(10, seed=1)
    earlier = Editor(democrat, other)
    lesson = earlier.memory.lesson(earlier.text(with_roles(other, 10)).work)
    found = Editor(democrat, lessons=[lesson]).follow(STORY.marked([]))[STORY.people[5]]
    assert (found.features, found.reason.document) == ({"ROLE": "agent"}, other.name)


def test_a_declared_scheme_does_not_grow(democrat):
    found = Editor(democrat).follow(replace(with_roles(STORY, 6), scheme=SCHEME))
    assert not any(suggestion.features for suggestion in found.values())


def test_a_moved_boundary_teaches_and_is_quoted(democrat):
    story = Story(30, pattern="{} {} {} qui traîne.")
    longer = [(start, end + len(" qui traîne")) for start, end in story.things]
    rejected = Rejections([[span] for span in story.things[:6]])
    found = Editor(democrat, story).follow(replace(story.marked(longer[:6]), rejected=rejected))
    reasons = [found[span].reason for span in longer[6:] if span in found]
    assert len(reasons) >= 18
    assert {(reason.question, reason.document) for reason in reasons} == {(MENTION, story.name)}
    assert all(story.text[slice(*reason.span)] == reason.wording for reason in reasons)
    assert not any(found[span].reason for span in story.people)


def test_it_learns_what_opens_an_entity_for_a_drawn_mention_too(democrat):
    work = STORY.marked(STORY.people[:40] + STORY.things[:40], 40)
    alone = [[f"own{start}"] for start, _ in STORY.things[:40]]
    work.chains = [chain for chain in work.chains if [chain[0]] not in alone] + alone
    editor = Editor(democrat)
    editor.follow(STORY.marked([]))
    assert editor.suggester.assess([STORY.things[50]]).new < 0.5
    assert editor.follow(work)[STORY.things[50]].reason.question == OPENS_ENTITY
    assert editor.suggester.assess([STORY.things[50]]).new > 0.5


def test_stored_suggestions_give_way_to_what_she_has_taught(democrat):
    proposed = democrat.annotate(STORY.bare)
    editor = Editor(democrat, proposed=proposed)
    assert len(editor.follow(STORY.marked([]))) == 120
    found = editor.follow(STORY.people_only(20))
    assert set(found) == set(STORY.people[20:])
    assert all(suggestion.fixed for suggestion in found.values())
    assert editor.follow(with_roles(STORY, 6))[STORY.people[30]].features == {"ROLE": "agent"}


def test_stored_suggestions_follow_the_expletives_that_she_has_taught(democrat):
    def idle(mention):
        return replace(mention, referring=mention.spans[0] in STORY.people)

    def expletives(proposed):
        work = STORY.marked(STORY.people[:15] + STORY.things[:15], 15, idle)
        found = Editor(democrat, proposed=proposed).follow(work)
        return {span for span in found if not found[span].referring}

    assert expletives(democrat.annotate(STORY.bare)) == expletives(None) != set()


def test_the_record_sets_the_latest_suggestions_against_the_models_own(democrat):
    story = Story(150)
    editor = Editor(democrat, story)
    assert editor.record() is None
    editor.follow(story.people_only(140))
    record = editor.record()
    assert record.taught.right == record.untaught.right == record.untaught.false
    assert 40 < record.taught.right < 60
    assert (record.taught.false, record.taught.missed) == (0, 0)
    assert editor.record(trained_on=[(0, story.lines[139][1])]) is None
    assert 0 < editor.record(trained_on=[(0, story.lines[119][1])]).taught.right <= 20


def test_doubts_follow_what_was_taught(democrat):
    editor = Editor(democrat)
    untaught = editor.follow(STORY.marked([]))
    assert not any(untaught[span].score < DOUBT for span in STORY.things)
    taught = [editor.follow(STORY.people_only(lines)) for lines in range(1, 8)]
    waning = [found[span] for found in taught for span in STORY.things if span in found]
    assert any(thing.score < DOUBT for thing in waning)
    assert all(thing.doubtful for thing in waning if thing.score < DOUBT - 0.01)


def test_what_corrections_only_just_hide_is_listed():
    kept, just_hidden, hidden, never_found = (0, 0), (1, 1), (2, 2), (3, 3)
    untaught = {kept: 4.0, just_hidden: 4.0, hidden: 4.0, never_found: -0.5}
    taught = {kept: 2.0, never_found: -0.4, just_hidden: -0.5, hidden: -2.5}
    assert Detections(untaught, taught, 0.0, 0).narrowly_unlearned() == [just_hidden]
