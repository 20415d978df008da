from dataclasses import replace

import pytest
from processes import wait_for
from samples import DIALOGUE, campaign, chains_of, rich_document, spans_by_chain

import glozz_io
from glozz_io import Coverage, Document, MaillonError
from glozz_io.document import Scheme
from model.training.examples import Example
from recommender.learning.stored_projects import project_documents
from recommender.store.records import Scope
from recommender.store.store import Store


def test_a_persons_annotations_come_through_whole_and_confirmed(review):
    document, running = rich_document(), review(rich_document())
    assert replace(running.saved("école"), source={}) == document
    assert running.suggestions("école")["changed"] == []
    assert "1 / 1" in running.client.get("/").text


@pytest.mark.parametrize("format", ["json", "glozz", "tei", "conllu"])
def test_a_models_annotations_stay_suggestions(review, shipped, format):
    predicted = shipped.annotate(Document("t", DIALOGUE))
    running = review(predicted, format)
    assert running.saved("t").mentions == []
    assert running.saved("t").annotated.ranges == []
    assert len(running.suggestions("t")["changed"]) == len(predicted.mentions)


def test_mentions_without_chains_get_suggested_entities(review):
    document = replace(rich_document(), chains=[], relations=[], annotated=Coverage(chains=False))
    running = review(document)
    assert {s["id"] for s in running.suggestions("école")["changed"]} == {
        mention.id for mention in document.mentions if mention.referring
    }
    assert all(m.chain_unknown for m in running.saved("école").mentions if m.referring)
    assert "0 / 1" in running.client.get("/").text


def test_suggestions_are_exported_only_on_request_and_as_predictions(review, read_file):
    client = review(Document("t", DIALOGUE)).client
    assert read_file({"a.json": client.get("/documents/t/export?to=json").data}).mentions == []
    whole = read_file({"b.json": client.get("/documents/t/export?to=json&suggestions=true").data})
    assert ["la gare", "elle", "la gare"] in chains_of(whole)
    assert all(mention.score for mention in whole.mentions)
    assert (whole.annotated.ranges, whole.model) == ([], "ancor")


def test_an_edit_is_answered_near_the_focus_first_and_exactly(review):
    running = review(Document("t", "\n".join([DIALOGUE] * 50)), learning=False)
    while not running.suggestions("t", read_on=True)["is_finished"]:
        pass
    running.step("t", ["rejected", "19-26", None, {"spans": [[19, 26]]}])
    near = running.suggestions("t")
    whole = running.suggestions("t", read_on=True)
    assert (near["is_near"], whole["is_near"]) == (True, False)
    early = [
        sorted((s["spans"], s["entity"]) for s in answer["changed"] if s["spans"][0][0] < 2000)
        for answer in (near, whole)
    ]
    assert early[0] == early[1] != []
    assert [[19, 26]] not in [spans for spans, _ in early[0]]


def test_a_long_text_is_answered_before_it_is_read_whole(review):
    running = review(Document("t", "\n".join([DIALOGUE] * 200)), learning=False)
    first = running.suggestions("t")
    assert first["changed"] != []
    assert not first["is_finished"]
    second = running.suggestions("t", since=first["token"], read_on=True)
    assert second["read"][0][1] > first["read"][0][1]
    assert not second["is_whole"]


def test_work_outlives_a_changed_input_and_other_commands(review, maillon, tmp_path):
    review(Document("t", DIALOGUE)).confirm("t", 0)
    work = (tmp_path / "out/t.json").read_bytes()
    assert review(Document("t", "autre chose")).saved("t").text == DIALOGUE
    assert maillon("annotate", "in", "-o", "out")[0] == 1
    assert (tmp_path / "out/t.json").read_bytes() == work


def test_somebody_elses_file_is_kept_and_one_folder_takes_one_review(review, tmp_path):
    glozz_io.write(Document("t", "à moi"), tmp_path / "out")
    running = review([Document("t", DIALOGUE), Document("u", DIALOGUE)])
    assert (list(running.folder.entries), len(running.folder.failures)) == (["u"], 1)
    with pytest.raises(MaillonError, match="another maillon review"):
        type(running)(tmp_path, Document("u", DIALOGUE))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Host": "example.org"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(review, headers):
    client = review(Document("t", DIALOGUE)).client
    body = {"steps": [[["names", "a", None, "Léa"]]]}
    assert client.post("/documents/t/steps", json=body, headers=headers).status_code == 403
    reply = client.get("/documents/t/opening", headers=headers)
    assert reply.status_code == 403 or "Origin" in headers
    assert "Access-Control-Allow-Origin" not in reply.headers
    assert "frame-ancestors 'none'" in reply.headers["Content-Security-Policy"]


def test_a_change_that_two_tabs_made_is_undone_by_either(review):
    running = review(Document("t", DIALOGUE))
    rejection = ["rejected", "19-26", None, {"spans": [[19, 26]]}]
    running.step("t", rejection)
    other_tab = {"steps": [[rejection], [["names", "a", None, "Léa"]]]}
    running.client.post("/documents/t/steps", json=other_tab)
    assert running.step("t", ["rejected", "19-26", rejection[3], None]).json["refused"] == 0
    assert running.saved("t").rejected.mentions == []


def test_a_malformed_step_changes_nothing(review):
    running = review(Document("t", DIALOGUE))
    outside = {"spans": [[0, 10_000]], "entity": "a"}
    for change in (
        ["hints", "m", None, outside],
        ["text", "", None, ""],
        ["names", "a", None, 3],
        ["rejected", "0-1", None, True],
        ["confirmed", "1", None, {"spans": [[0, 3]]}],
    ):
        assert running.confirm("t", 0, change).status_code == 400
    assert running.saved("t").annotated.ranges == []


def test_only_confirmed_stretches_are_stored_for_learning(review, tmp_path):
    (story,) = campaign(1)
    running, store = review(story), Store(tmp_path / "data")
    running.reopen(story.id, 1)
    wait_for(lambda: store.document_count(Scope("out")), 30)
    (stored,) = project_documents(store.folder, "out", print)
    ((_, end),) = stored.annotated.ranges
    assert [m.id for m in stored.mentions] == [m.id for m in story.mentions if m.start < end]
    running.reopen(story.id, 0)
    wait_for(lambda: not store.document_count(Scope("out")), 30)


def test_a_chain_from_an_unconfirmed_passage_is_not_learned_as_new(review, tmp_path):
    story = campaign(1)[0]
    running = review(story)
    running.reopen(story.id, 0)
    running.close()
    (stored,) = project_documents(tmp_path / "data", "out", print)
    ((start, _),) = stored.annotated.ranges
    crossing = [e for e in story.entities if e.first.start < start <= e.mentions[-1].start]
    unseen = [target for target in Example.of(stored).targets if target.has_unseen_antecedent]
    assert len(unseen) == len(crossing) > 0


def test_a_first_feed_asks_once_what_is_stored(review, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(Store, "hashes", lambda *arguments: asked.append(arguments) or {})
    running = review(campaign(40))
    running.step("story0-0", ["names", "0-1", None, "a first edit"])
    running.close()
    assert Store(tmp_path / "data").document_count(Scope("out")) == 40
    assert len(asked) == 1


def test_the_page_gets_offsets_in_utf_16(review):
    text = f"😀😀 {DIALOGUE}"
    running, units = review(Document("t", text)), text.encode("utf-16-le")
    found = running.suggestions("t")["changed"]
    words = {
        s["id"]: units[2 * a : 2 * b].decode("utf-16-le") for s in found for a, b in s["spans"]
    }
    assert words["m24-31"] == "la gare"
    assert [words[s["id"]] for s in found if s["entity"] == "24-31"] == [
        "la gare",
        "elle",
        "la gare",
    ]
    asked = running.client.post("/documents/t/opinion", json={"spans": found[-1]["spans"]}).json
    assert {f"m{a}-{b}" for (a, b), _ in asked["antecedents"]} <= words.keys()


@pytest.mark.long
def test_a_better_model_takes_over(review):
    (unseen,) = campaign(1, seed=9)
    running = review([*campaign(8), Document("new", unseen.text)], learn_after=0)
    running.step("story0-0", ["names", "0-1", None, "a first edit"])
    wait_for(lambda: running.client.get("/documents/new/status").json["version"], 600)
    found = running.suggestions("new")["changed"]
    assert {suggestion["type"] for suggestion in found} == {"HUMAIN", "OBJET"}
    assert spans_by_chain(running.saved("story0-0")) == spans_by_chain(campaign(8)[0])


def test_the_list_shows_what_failed_and_work_without_its_input(review, tmp_path):
    review([Document("t", DIALOGUE), Document("u", "il pleut")]).confirm("t", 0)
    (tmp_path / "in/t.json").unlink()
    (tmp_path / "in/a&b.eaf").write_text("<ANNOTATION_DOCUMENT>", "utf-8")
    page = review(Document("u", "il pleut")).client.get("/").text
    assert "no longer among the inputs" in page
    assert "a&amp;b.eaf" in page


def test_a_page_that_stayed_open_saves_after_its_input_is_renamed(review, tmp_path):
    first = review(Document("t", DIALOGUE))
    key = first.client.get("/documents/t/opening").json["text_hash"]
    (tmp_path / "in/t.json").unlink()
    renamed = review(Document("u", DIALOGUE))
    body = {"steps": [[["names", "e", None, "Léa"]]]}
    assert renamed.client.post(f"/documents/t/steps?text={key}", json=body).json["refused"] == 0
    assert [entity.name for entity in renamed.saved("u").stored_entities] == ["Léa"]


def test_names_and_doubts_on_suggestions_come_back_from_another_format(review, shipped):
    predicted = shipped.annotate(Document("t", DIALOGUE))
    named = next(entity for entity in predicted.entities if len(entity.mentions) > 1)
    for mention in predicted.mentions:
        mention.doubtful = mention is named.first
        mention.entity = "la nôtre" if mention in named.mentions else None
    running = review(predicted, "glozz")
    ((entity, name),) = running.client.get("/documents/t/work").json["work"]["names"].items()
    found = running.suggestions("t")["changed"]
    assert name == "la nôtre"
    assert sum(suggestion["entity"] == entity for suggestion in found) == len(named.mentions)
    assert sum(suggestion["doubtful"] for suggestion in found) == 1


def test_after_a_change_of_scheme_no_suggestion_has_a_value_of_the_old_one(review):
    worked = replace(rich_document(), scheme=Scheme(["PER", "LIEU"]))
    running = review([worked, Document("t", DIALOGUE)])
    found = running.suggestions("t")["changed"]
    assert {(suggestion["type"], len(suggestion["features"])) for suggestion in found} == {
        (None, 0)
    }
