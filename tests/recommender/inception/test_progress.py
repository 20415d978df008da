"""What Maillon's editor notes in a document reaches the suggestions, learning and the export."""

import json
from dataclasses import replace

import pytest
from inception import suggestions
from novel import chapters
from projects import Project, draw
from samples import DIALOGUE, span_of

from glozz_io.document import without_annotations
from glozz_io.editing.authorship import worked_stretches
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.limits import Limits
from glozz_io.text.segmentation import segmented
from recommender.inception.annotator_state import is_untouched, read_state
from recommender.inception.evident_work import evident_work
from recommender.inception.focus import focus_of
from recommender.inception.layer_check import RequestedLayer
from recommender.inception.protocol import Task

TEXT = "\n".join([DIALOGUE] * 12)
FIRST = 0, len(DIALOGUE)
GARE, MUSEE = span_of(TEXT, "la gare"), span_of(TEXT, "le musée")


@pytest.fixture(scope="module")
def project():
    return Project(segmented("talk", TEXT))


def noted(project, note="", **parts):
    cas = project.open("talk")
    cas.add(project.types.get_type(layers.PROGRESS)(begin=0, end=0, note=note or json.dumps(parts)))
    return cas


def parsed(cas):
    return parse_xmi(cas.to_xmi(), "talk", Limits())


def state_of(cas):
    task = Task("chains", "1", layers.MENTION, layers.ENTITY)
    return read_state(parsed(cas), task, RequestedLayer({}, False))


def learned_stretches(cas):
    return evident_work(state_of(cas)).annotated.ranges


def draw_densely(cas):
    words = [(token.begin, token.end) for token in cas.select(layers.TOKEN)][::3]
    for rank, span in enumerate(words):
        draw(cas, span, f"e{rank % 4}")
    return len(words)


def exported(read_file, project, cas):
    return read_file({"e.zip": project.export("talk", {"anna": cas})})


def test_the_saving_recommender_offers_what_is_owed_and_nothing_else(client, project):
    part_of_a_word, bare = (GARE[0], GARE[1] - 1), span_of(TEXT, "le musée", 1)
    owed = [[GARE, "a"], [MUSEE, '<b> & "c"'], [part_of_a_word, "d"], [bare, ""]]
    cas = noted(project, owed=owed)
    draw(cas, GARE, "a")
    request = project.request(cas, layer=layers.PROGRESS, feature=layers.PROGRESS_NOTE)
    assert client.post("/chains/train", json=request).status_code == 204
    reply = client.post("/chains/predict", json=request).json["document"]
    offers = suggestions(reply, layers.MENTION, project.types)
    assert [((o.begin, o.end), o.entity, o.entity_score) for o in offers] == [(*owed[1], 2)]


def test_suggestions_follow_the_note(client, project):
    later = [span_of(TEXT, "la gare", n) for n in range(TEXT.count("la gare"))]
    owed, hinted, rejected = [span for span in later if span[0] > FIRST[1]][:3]
    hints = [[hinted, "Orsay"]]
    cas = noted(project, confirmed=[FIRST], rejected=[[rejected]], hints=hints, owed=[[owed, "x"]])
    before, after = (
        {(o.begin, o.end): o.entity for o in project.suggested(client, version)}
        for version in (project.open("talk"), cas)
    )
    assert {GARE, owed, rejected} <= before.keys()
    assert not {GARE, owed, rejected} & after.keys()
    assert after[hinted] == "Orsay"


def briefing(offers):
    last = max(offers, key=lambda offer: offer.begin).entity_score_explanation
    return json.loads(last[last.rindex("{") :])


def test_the_editor_is_told_the_entities_of_spans_that_may_be_drawn_next(client, project):
    offers = project.suggested(client, noted(project, confirmed=[FIRST]))
    spares = {tuple(span): labels for span, labels in briefing(offers)["spares"]}
    assert spares
    assert not spares.keys() & {(offer.begin, offer.end) for offer in offers}
    assert min(spares)[0] >= FIRST[1]
    named = {label for labels in spares.values() for label, _ in labels}
    assert named - {None} <= {offer.entity for offer in offers}


def test_a_change_of_the_cast_reaches_the_suggestions_and_the_export(client, read_file):
    story = replace(without_annotations(chapters()[0]), id="talk")
    project = Project(story)
    cas = noted(project, cast=[["Odile", "Dame"], ["Mme Varin", "Dame"], ["", "x"]])
    offers = project.suggested(client, cas)
    assert {o.entity for o in offers if o.get_covered_text() in ("Odile", "Mme Varin")} == {"Dame"}
    told = briefing(offers)
    assert ["Dame", "Dame"] in told["characters"]
    assert ["Gaspard", "Gaspard", 2] in told["cast"]
    rows = {row.wording: row.character for row in exported(read_file, project, cas).cast}
    assert (rows["Odile"], rows["le meunier"], "" in rows) == ("Dame", "Gaspard", False)


def test_the_model_reads_where_the_person_waits(project):
    assert focus_of(state_of(noted(project, confirmed=[FIRST])), None) == FIRST[1]
    assert focus_of(state_of(noted(project, confirmed=[FIRST], wanted=[900, 1])), None) == 900


def test_only_confirmed_passages_teach_however_dense_the_mentions(project):
    count = draw_densely(project.open("talk"))
    cas = noted(project, confirmed=[FIRST], settled=count)
    draw_densely(cas)
    assert learned_stretches(cas) == [FIRST]


def test_work_that_went_on_in_another_editor_teaches_too(project):
    cas = noted(project, confirmed=[FIRST])
    draw_densely(cas)
    assert learned_stretches(cas)[-1][1] > 2 * FIRST[1]


def test_the_export_has_the_passages_the_rejections_and_what_is_owed(read_file, project):
    hinted = span_of(TEXT, "la gare", 5)
    note = {"confirmed": [FIRST], "rejected": [[MUSEE]], "hints": [[hinted, "Orsay"]]}
    document = exported(read_file, project, noted(project, owed=[[GARE, "Orsay"]], **note))
    assert [(m.spans, m.entity) for m in document.mentions] == [([GARE], "Orsay")]
    assert (worked_stretches(document), document.rejected.mentions) == ([FIRST], [[MUSEE]])
    assert [(h.spans, h.entity) for h in document.hints] == [([hinted], document.entities[0].id)]
    assert "neither confirmed nor annotated" in read_file.said


def test_a_confirmed_passage_of_a_pre_annotation_is_work_without_any_edit(shipped):
    project = Project(shipped.annotate(segmented("talk", TEXT)))
    count = len(project.open("talk").select(layers.MENTION))
    doubts = sum(bool(mention.doubt) for mention in project.open("talk").select(layers.MENTION))
    cas = noted(project, confirmed=[FIRST], settled=count - doubts)
    assert not is_untouched(parsed(cas))
    assert learned_stretches(cas) == [FIRST]


@pytest.mark.parametrize(
    "note", ["typed over", "[]", '{"confirmed": [[5, 99999]]}', '{"owed": [[[3, 1], "a"]]}']
)
def test_a_damaged_note_costs_no_annotation(read_file, project, note):
    cas = noted(project, note)
    draw(cas, GARE, "a")
    assert [m.spans for m in exported(read_file, project, cas).mentions] == [[GARE]]
    assert "is damaged" in read_file.said


def test_a_change_that_was_half_saved_is_reported(read_file, project):
    cas = noted(project, begun={"changes": []})
    draw(cas, GARE, "a")
    exported(read_file, project, cas)
    assert "in the middle of a change" in read_file.said


def test_a_persons_notes_reach_the_export(read_file, project):
    document = exported(read_file, project, noted(project, remarks=[["n", GARE, "laquelle ?"]]))
    assert [(note.span, note.text) for note in document.notes] == [(GARE, "laquelle ?")]
