import json
import re
import zipfile
from itertools import combinations

import pytest
from projects import Project, draw
from samples import DIALOGUE, campaign, chains_of, rich_document

import glozz_io
from glozz_io import Document
from glozz_io.formats.inception import example, layers
from glozz_io.formats.inception.colour_rules import DOUBT_COLOUR
from glozz_io.pages.colours import DISTINCT, NEAR_CHARACTERS, distance
from glozz_io.text.segmentation import segmented


def colour(project, label):
    rules = json.loads(project.layers[layers.MENTION]["traits"])["coloringRules"]["rules"]
    return next(rule["color"] for rule in rules if re.fullmatch(rule["pattern"], label))


def test_the_layers_and_the_recommender():
    project = Project(rich_document())
    mention, (recommender, *_) = project.layers[layers.MENTION], project.settings["recommenders"]
    assert (mention["anchoring_mode"], mention["overlap_mode"]) == ("TOKENS", "ANY_OVERLAP")
    assert [f["name"] for f in mention["features"] if f["visible"]] == [recommender["feature"]]
    assert json.loads(recommender["traits"]) == {
        "remoteUrl": "http://h/chains",
        "trainingCapability": "training-supported",
    }
    drawable = [
        layer["uiName"]
        for layer in project.layers.values()
        if layer["type"] == "span" and layer["enabled"] and not layer["readonly"]
    ]
    assert min(drawable) == "Mention"
    assert len(project.settings["annotation_documents"]) == len(
        project.settings["source_documents"]
    )


def test_no_layer_on_screen_covers_a_whole_turn():
    project = Project(rich_document(), segmented("named", "Léa : je pars\nJean : tu pars"))
    turns = [(t.get_covered_text(), t.name) for t in project.open("école").select(layers.TURN)]
    assert turns == [("l'", "spk1"), ("il", "spk2")]
    assert not project.open("named").select(layers.TURN)
    assert not project.layers[layers.UTTERANCE]["enabled"]


def test_training_always_has_a_document_and_all_that_people_annotated(shipped):
    def training(*documents):
        settings = Project(*documents).settings
        names = [document["name"] for document in settings["source_documents"]]
        return example.FILE_NAME in names, settings["recommenders"][0]["statesIgnoredForTraining"]

    bare = segmented("bare", DIALOGUE)
    assert training(bare) == (True, [])
    assert training(bare, rich_document()) == (False, [])
    assert training(rich_document()) == (False, [])
    assert training(shipped.annotate(bare)) == (False, ["NEW"])
    marked = Project(bare).open(example.NAME).select(layers.MENTION)
    assert [item.get_covered_text() for item in marked] == ["Ce texte", "Il", "du corpus", "le"]


def test_close_numbers_get_colours_far_apart():
    project = Project(segmented("bare", DIALOGUE))
    colours = {n: colour(project, f"gare #{n}") for n in range(1, 160)}
    assert (
        len({colours[n] for n in range(1, 51)}) == len({colours[n] for n in range(101, 151)}) == 50
    )
    assert all(distance(colours[n], colours[n + 1]) > DISTINCT for n in range(1, 159))
    assert all(
        distance(colours[a], colours[b]) > DISTINCT for a, b in combinations((5, 10, 25, 38, 53), 2)
    )
    assert colour(project, "gare #5 | ?") == colour(project, "?") == DOUBT_COLOUR


def test_known_chains_that_meet_get_colours_far_apart():
    (story,) = campaign(1, sentences=40)
    project = Project(story)
    shown = [(m.begin, m.entity) for m in project.open(story.id).select(layers.MENTION)]
    met = {
        (a, b) for (x, a), (y, b) in combinations(shown, 2) if a != b and y - x < NEAR_CHARACTERS
    }
    assert min(distance(colour(project, a), colour(project, b)) for a, b in met) >= DISTINCT


@pytest.mark.parametrize(("options", "editor"), [((), True), (("--no-plugin",), False)])
def test_a_project_selects_the_plugin_unless_told_not_to(maillon, tmp_path, options, editor):
    (tmp_path / "talk.txt").write_text(DIALOGUE, "utf-8")
    assert maillon("project", "talk.txt", "-o", "p.zip", *options)[0] == 0
    settings = zipfile.ZipFile(tmp_path / "p.zip").read("exportedproject.json")
    assert (b"defaultEditor" in settings) == editor


def test_a_drag_snaps_to_words_and_reaches_every_pronoun():
    document = Document("t", "cela dit-il qu'il", tokens=[(0, 4), (5, 11), (12, 17)])
    tokens = Project(document).open("t").select(layers.TOKEN)
    assert [token.get_covered_text() for token in tokens] == ["cela", "dit", "-", "il", "qu'", "il"]


def test_pieces_with_one_number_come_back_as_one_mention(tmp_path):
    project = Project(segmented("t", "le chat euh noir dort et il rêve"))
    cas = project.open("t")
    for begin, end in (0, 7), (12, 16):
        cas.add(project.types.get_type(layers.PIECE)(begin=begin, end=end, entity="a", mention="1"))
    draw(cas, (25, 27), "a")
    (tmp_path / "e.zip").write_bytes(project.export("t", {"anna": cas}))
    (document,) = glozz_io.read(tmp_path / "e.zip", on_diagnostic=lambda _: None)
    assert chains_of(document) == [["le chat … noir", "il"]]
