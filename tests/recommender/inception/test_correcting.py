"""Correcting without typing, and working on a pre-annotated document."""

import gzip

import pytest
from projects import Project, draw, link, mention_at
from samples import DIALOGUE, chains_of, span_of

import glozz_io
import recommender
from glozz_io import Document, Mention
from glozz_io.chains.labels import chain_labels
from glozz_io.formats.inception import example, layers
from glozz_io.text.segmentation import segmented
from model import calibration
from model.retraining.held_out import split
from model.training.examples import Example
from recommender.learning.stored_projects import project_documents
from recommender.store.records import Scope
from recommender.store.store import Store

LONG = "\n".join([DIALOGUE] * 12)
GARE, MUSEE = span_of(DIALOGUE, "la gare"), span_of(DIALOGUE, "le musée")
IL = span_of(DIALOGUE, "il")


@pytest.fixture(scope="module")
def plain():
    return Project(segmented("talk", DIALOGUE))


@pytest.fixture(scope="module")
def pre_annotated(shipped):
    return Project(shipped.annotate(segmented("talk", LONG)))


@pytest.fixture
def learning(shipped, tmp_path):
    app = recommender.create_app(shipped, tmp_path / "data", learn_after=1e9)
    yield app.test_client()
    app.extensions["maillon"].close()


def on(found, span):
    return {item.entity for item in found if (item.begin, item.end) == span}


def test_a_drawn_span_is_offered_three_entities_and_a_new_one(plain, client):
    draw(cas := plain.open("talk"), IL)
    offered = on(plain.suggested(client, cas), IL)
    assert len(offered) == 4 and {"musée #17", "il #21"} < offered


def test_a_cleared_first_mention_can_rejoin_or_leave_its_chain(plain, client):
    draw(cas := plain.open("talk"), MUSEE)
    draw(cas, IL, "musée #17")
    assert {"musée #17", "musée+ #17"} < on(plain.suggested(client, cas), MUSEE)


@pytest.mark.parametrize("label", [None, "musée #17", "musée+ #17"])
def test_drawing_a_shorter_span_renames_nothing(plain, client, label):
    draw(cas := plain.open("talk"), shorter := span_of(DIALOGUE, "musée"), label)
    found = plain.suggested(client, cas)
    assert on(found, MUSEE) == {"musée #17"}
    assert label or "musée+ #17" in on(found, shorter)


@pytest.mark.parametrize(("said", "follows"), [(layers.SAME_ENTITY, "A"), ("ASSOC", "B")])
def test_only_same_entity_merges_in_suggestions_and_learning(
    plain, learning, tmp_path, said, follows
):
    cas = plain.open("talk")
    link(cas, draw(cas, GARE, "A"), draw(cas, MUSEE, "B"), said)
    assert on(plain.suggested(learning, cas), span_of(DIALOGUE, "le musée", 1)) == {follows}
    learning.post("/chains/train", json=plain.request(cas, plain.open(example.NAME)))
    (learned,) = project_documents(tmp_path / "data", None, print)
    assert [mention.entity for mention in learned.mentions] == ["A", follows]
    assert len(learned.chains) == len({"A", follows})


def test_doubts_are_marked_beside_the_label_and_go_into_no_other_format(shipped, tmp_path):
    document = shipped.annotate(segmented("talk", DIALOGUE + "\net ça c'est à eux ou à l'autre"))
    doubts = [mention.spans[0] for mention in document.mentions if mention.doubtful]
    shown = Project(document).open("talk").select(layers.MENTION)
    assert 0 < len(doubts) < len(shown)
    assert [(item.begin, item.end) for item in shown if item.doubt] == doubts
    assert not any("?" in item.entity for item in shown)
    for format in ("glozz", "tei", "xmi", "conll", "conllu"):
        glozz_io.write(document, tmp_path / format, format)
        assert not any(b"doubt" in path.read_bytes() for path in (tmp_path / format).iterdir())


def test_near_misses_are_suggested_only_on_pre_annotation(shipped, monkeypatch):
    monkeypatch.setattr(calibration, "NEAR_MISS", 0.13)
    client = recommender.create_app(shipped, learning=False).test_client()
    text = "alors le samedi matin au marché de la place y a du monde et tout ça quoi enfin l'autre"
    annotated = shipped.annotate(segmented("talk", text))
    known = {mention.spans[0] for mention in annotated.mentions}
    project, bare = Project(annotated), Project(segmented("talk", text))
    cas = project.open("talk")
    cas.remove(cas.select(layers.MENTION)[0])
    missed = project.suggested(client, cas)
    assert missed and all((s.begin, s.end) not in known and s.entity_score < 0.5 for s in missed)
    assert {(s.begin, s.end) for s in bare.suggested(client, bare.open("talk"))} <= known


def test_learning_takes_only_what_was_worked_through(pre_annotated, learning, tmp_path):
    untouched, corrected = pre_annotated.open("talk"), pre_annotated.open("talk")
    learning.post("/chains/train", json=pre_annotated.request(untouched, user="bob"))
    assert Store(tmp_path / "data").document_count(Scope("1")) == 0
    mention_at(corrected, GARE).GENRE = "M"
    mention_at(corrected, IL).entity = "autre"
    learning.post("/chains/train", json=pre_annotated.request(corrected))
    (learned,) = split(project_documents(tmp_path / "data", None, print), ()).learned
    assert learned.annotated.ranges == [(0, IL[1])]
    assert ["il"] in chains_of(learned)


def test_edits_that_were_undone_are_withdrawn(pre_annotated, learning, tmp_path):
    corrected = pre_annotated.open("talk")
    mention_at(corrected, IL).entity = "autre"
    for cas in (corrected, pre_annotated.open("talk")):
        learning.post("/chains/train", json=pre_annotated.request(cas))
    assert project_documents(tmp_path / "data", None, print) == []


def test_a_lone_correction_does_not_teach_that_its_entity_is_new(pre_annotated, learning, tmp_path):
    cas = pre_annotated.open("talk")
    mention_at(cas, span_of(LONG, "elle", 12)).GENRE = "M"
    learning.post("/chains/train", json=pre_annotated.request(cas))
    (target,) = Example.of(project_documents(tmp_path / "data", None, print)[0]).targets
    assert target.has_unseen_antecedent


def test_an_export_prefers_a_corrected_copy_and_drops_what_it_outdates(pre_annotated, read_file):
    untouched, corrected = pre_annotated.open("talk"), pre_annotated.open("talk")
    moved = mention_at(corrected, MUSEE)
    moved.entity = mention_at(corrected, GARE).entity
    assert moved.NEW == "YES"
    document = read_file({"p.zip": pre_annotated.export("talk", {"a": untouched, "b": corrected})})
    assert "took the finished version of b" in read_file.said
    (musee,) = (mention for mention in document.mentions if mention.spans == [MUSEE])
    assert (musee.entity, musee.features["NEW"], musee.doubtful) == ("gare #5", "NO", False)
    assert (
        read_file({"p.zip": pre_annotated.export("talk", {"a": untouched})}).annotated.ranges == []
    )


def test_keep_chains_fills_in_only_what_is_empty(plain, maillon, tmp_path):
    cas = plain.open("talk")
    draw(cas, GARE, "A").GENRE = "M"
    draw(cas, IL, "A").mentionType = "N"
    draw(cas, MUSEE, "B")
    (tmp_path / "p.zip").write_bytes(plain.export("talk", {"ana": cas}))
    assert maillon("annotate", "p.zip", "--keep-chains", "-o", "out.json")[0] == 0
    (done,) = glozz_io.read(tmp_path / "out.json")
    assert chains_of(done) == [["la gare", "il"], ["le musée"]]
    assert [(m.entity, m.type, m.features["GENRE"], m.features["NEW"]) for m in done.mentions] == [
        ("A", "N", "M", "YES"),
        ("B", "N", "M", "YES"),
        ("A", "N", "M", "NO"),
    ]
    assert [relation.type for relation in done.relations] == ["INDIRECTE"]


def test_every_recorded_request_is_answered(corpora, learning, tmp_path):
    paths = sorted((corpora / "samples/inception-41.4/requests").glob("*.gz"))
    for path in paths:
        form, action = path.name.replace("arcs", "chains").replace(".", "-").split("-")[:2]
        reply = learning.post(f"/{form}/{action}", data=gzip.decompress(path.read_bytes()))
        assert reply.status_code == {"train": 204, "predict": 200}[action], (path.name, reply.text)
        assert action == "train" or layers.PREDICTED in reply.text
    assert paths and Store(tmp_path / "data").scopes()


def test_a_label_that_was_just_removed_is_not_offered_again(plain, client):
    draw(cas := plain.open("talk"), MUSEE, "musée #17")
    pronoun = draw(cas, IL, "musée #17")
    plain.suggested(client, cas)
    pronoun.entity = None
    offered = on(plain.suggested(client, cas), IL)
    assert "il #21" in offered and "musée #17" not in offered


def test_an_entity_is_named_after_its_name_and_keeps_that_label():
    text = "Le notaire, Pécuchet, entra sans un mot. Pécuchet était las."
    project = Project(segmented("tale", text))
    first, last = span_of(text, "Le notaire"), span_of(text, "Pécuchet", 1)
    labelled = Document("d", text, mentions=[Mention("a", [first]), Mention("b", [last])])
    labelled.chains = [["a", "b"]]
    assert set(chain_labels(labelled).values()) == {"Pécuchet #11"}
    app = recommender.create_app("democrat", learning=False).test_client()
    before = project.suggested(app, cas := project.open("tale"))
    assert on(before, first) == on(before, last) == {"Pécuchet #11"}
    draw(cas, span_of(text, "un mot"), "mot")
    assert on(project.suggested(app, cas), first) == {"Pécuchet #11"}
