import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from inception import ARC, ask, cas_of, labels, make_cas, predict_request, train_request
from processes import wait_for
from projects import Project, draw
from samples import campaign, people_only

from glozz_io import Limits
from glozz_io.disk.data_home import DATABASE
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.text.segmentation import segmented
from model.assisting.evidence import work_of
from model.memory import Lesson
from recommender.assistant import lessons as lessons_module
from recommender.assistant import memories
from recommender.assistant.lessons import nearest_first
from recommender.inception.annotator_state import read_state
from recommender.inception.evident_work import evident_work
from recommender.inception.explanations import ending
from recommender.inception.layer_check import usable_layer
from recommender.inception.protocol import Task
from recommender.inception.type_system import parse_types
from recommender.store.records import LessonKey, Person

(LONG,), (NEXT,) = campaign(1, sentences=72), campaign(1, seed=1, sentences=24)
FINISHED, BEGUN = people_only(LONG), people_only(LONG, until=2000)


def things(running, cas, after=0, **options):
    """The share of "son livre" and its like that are suggested. She marks none of them."""
    found = labels(ask(running.client, predict_request(cas, **options)))
    starts = {m.start() for m in re.finditer("son ", cas.sofa_string) if m.start() > after}
    return len(starts & {start for start, _ in found}) / len(starts)


def lessons(running):
    with closing(sqlite3.connect(running.folder / DATABASE)) as database:
        rows = database.execute("SELECT user, document, lesson FROM lessons").fetchall()
    return {(user, document): Lesson.from_bytes(lesson) for user, document, lesson in rows}


def only(document, keeps):
    return replace(document, mentions=[m for m in document.mentions if keeps(document.text_of(m))])


@pytest.fixture
def taught(running):
    running.send([FINISHED])
    wait_for(lambda: things(running, make_cas(NEXT.text)) < 0.5, 20)
    return running


@pytest.mark.parametrize("learning", [True, False])
def test_the_work_in_a_request_teaches_the_rest_and_changes_no_label(running, learning):
    running.restart(learning=learning)
    untaught = labels(ask(running.client, predict_request(make_cas(LONG.text))))
    assert things(running, cas_of(BEGUN), after=2100) < 0.2
    assert labels(ask(running.client, predict_request(make_cas(LONG.text)))) == untaught


@pytest.mark.parametrize(
    "first_pass",
    [
        only(BEGUN, str.istitle),
        only(BEGUN, "elle".__eq__),
        replace(BEGUN, chains=[[mention.id for mention in BEGUN.mentions]]),
        people_only(LONG, until=200),
    ],
    ids=["names", "pronouns", "one entity", "a passage under way"],
)
def test_what_is_yet_to_be_marked_is_not_unlearned(running, first_pass):
    assert things(running, cas_of(first_pass), after=2100) == 1


def test_a_restart_suggests_the_same(taught):
    request = predict_request(make_cas(NEXT.text))
    before = taught.client.post("/chains/predict", json=request).json
    taught.restart()
    assert taught.client.post("/chains/predict", json=request).json == before


@pytest.mark.parametrize("user", ["bob", "CURATION_USER", ""])
def test_nobody_is_handed_a_colleagues_choices(taught, user):
    assert things(taught, make_cas(NEXT.text), user=user) == 1
    assert things(taught, make_cas(LONG.text), user=user, number=0) == 1
    assert things(taught, make_cas(NEXT.text), projectId=2) == 1


def test_a_withdrawn_document_takes_its_lesson_with_it(taught):
    request = train_request([make_cas(LONG.text)])
    request["documents"][0]["documentId"] = 5
    taught.client.post("/chains/train", json=request)
    assert ("anna", "0") not in lessons(taught)
    assert things(taught, make_cas(NEXT.text)) == 1


@pytest.mark.parametrize(
    "command",
    [("forget", "1", "--annotator", "anna"), ("forget", "1", "--document", "0"), ("delete", "1")],
)
def test_erasing_takes_it_back(taught, models, command):
    assert lessons(taught)
    assert models(*command, "--yes")[0] == 0
    assert things(taught, make_cas(NEXT.text)) == 1
    taught.restart()
    assert not lessons(taught)


def test_without_learning_stored_lessons_are_not_used(taught):
    taught.restart(learning=False)
    assert things(taught, make_cas(NEXT.text)) == 1


def test_the_document_just_left_teaches_the_first_request_for_the_next(running):
    running.send([FINISHED])
    ask(running.client, predict_request(cas_of(FINISHED), number=0))
    assert things(running, make_cas(NEXT.text)) < 0.5


def test_a_lesson_is_stored_after_a_pause(running, monkeypatch):
    monkeypatch.setattr(memories, "PAUSE_SECONDS", 0.2)
    running.restart()
    running.send([FINISHED])
    ask(running.client, predict_request(cas_of(FINISHED), number=0))
    assert wait_for(lambda: lessons(running), 20).keys() == {("anna", "0")}


def test_only_the_nearest_lessons_that_a_memory_holds_are_made(running, monkeypatch):
    monkeypatch.setattr(lessons_module, "MOST_WORDS", 100)
    running.send(campaign(12))
    ask(running.client, predict_request(make_cas(NEXT.text)))
    assert wait_for(lambda: lessons(running), 20).keys() == {("anna", "11"), ("anna", "10")}


def test_lessons_are_taken_in_the_order_of_the_names():
    keys = [LessonKey(Person("p", "anna"), f"ch{n}", "", "") for n in (12, 2, 10, 9, 11)]
    assert [key.document for key in nearest_first(keys, "ch10")] == ["ch9", "ch2", "ch11", "ch12"]


@pytest.mark.parametrize(("feature", "form"), [("sorte", "mentions"), ("GENRE", "chains")])
def test_values_set_by_hand_reach_like_mentions_and_are_quoted(running, feature, form):
    values = {"elle": "reprise"}
    marked = [
        (m.spans[0], values.get(NEXT.text_of(m), "personne") if rank < 12 else None)
        for rank, m in enumerate(people_only(NEXT).mentions)
    ]
    request = predict_request(make_cas(NEXT.text, marked, feature=feature), feature=feature)
    found = ask(running.client, request, form)
    pronouns = [item for item in found if NEXT.text[item.begin : item.end] == "elle"]
    assert list(labels(pronouns, feature).values()) == ["reprise"] * 18
    assert "You chose this for « elle »" in pronouns[0].get(f"{feature}_score_explanation")


def test_a_projects_word_for_a_type_is_no_correction(running):
    name = people_only(NEXT).mentions[0].spans[0]
    request = predict_request(
        make_cas(NEXT.text, [(name, "nom")], feature="sorte"), feature="sorte"
    )
    found = labels(ask(running.client, request, "mentions"), "sorte")
    assert {tag for span, tag in found.items() if NEXT.text[slice(*span)] == "elle"} == {"PR"}
    assert set(found.values()) == {"nom", "PR"}


def test_arcs_follow_what_opens_an_entity(running):
    """She links each pronoun to the name before it, and never a name to another."""
    marked = [(mention.spans[0], None) for mention in FINISHED.mentions]

    def arcs_from_names(lines):
        arcs = [(2 * line + 1, 2 * line, "coref") for line in range(lines)]
        found = ask(running.client, predict_request(make_cas(LONG.text, marked, arcs), ARC))
        sources = [arc.Governor for arc in found if arc.Governor.begin > 2200]
        return sum(LONG.text[source.begin].isupper() for source in sources)

    assert arcs_from_names(40) < arcs_from_names(0) / 2


def test_braces_in_a_quoted_correction_do_not_hide_the_editors_data():
    data = re.search(r"\{[^{}]*\}$", ending((0, 9), reason=["(mention)", "yes", "a {b}", None]))
    assert json.loads(data[0]) == {"read": [0, 9], "reason": ["(mention)", "yes", "a {b}", None]}


def test_the_editor_is_told_the_record_and_the_correction_behind_a_suggestion(running):
    project = Project(segmented("story", f"😀 {LONG.text}"))
    cas = project.open("story")
    text, lines = cas.sofa_string, list(re.finditer(r"(\w+) \w+ son .* (elle) ", cas.sofa_string))
    for number, line in enumerate(lines[:40]):
        draw(cas, line.span(1), f"new {number}")
        draw(cas, line.span(2), f"new {number}")
    explanations = [s.entity_score_explanation for s in project.suggested(running.client, cas)]
    explanation = next(each for each in explanations if "You began a new entity with" in each)
    data = json.loads(re.search(r"\{[^{}]*\}$", explanation)[0])
    question, answer, wording, (start, end) = data["reason"]
    assert (question, answer, wording) == ("(opens an entity)", "yes", text[start - 1 : end - 1])
    (_, false, _), (_, false_untaught, _) = data["record"]
    assert false < false_untaught


def test_deleted_pre_annotation_is_a_rejection(shipped):
    project = Project(shipped.annotate(segmented("story", NEXT.text)))
    cas = project.open("story")
    start = NEXT.text.index("son ", 300)
    deleted = next(item for item in cas.select(layers.MENTION) if item.begin == start)
    cas.remove(deleted)
    task = Task("chains", "1", layers.MENTION, layers.ENTITY)
    layer = usable_layer(task, parse_types(cas.typesystem.to_xml()))
    work = work_of(evident_work(read_state(parse_xmi(cas.to_xmi(), "", Limits()), task, layer)))
    assert (work.rejections, work.mentions) == ([(start, deleted.end)], [])
