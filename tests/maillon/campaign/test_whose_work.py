"""A suggestion is never counted as a person's, and no decision of a person is dropped."""

import csv
import io
import json
from dataclasses import replace

import pytest
from samples import chains_of, span_of

import glozz_io
import model
from glozz_io import Coverage, Mention, Relation
from glozz_io.document import Hint, Rejections, Scheme, StoredEntity, set_chains
from glozz_io.text.segmentation import segmented
from maillon.campaign.merging.merge import merge_versions

TEXT = "Léa voit Zoé et rit\nelle lui parle de Paul"
FIRST_LINE = (0, TEXT.index("\n"))
CHAINS = ["Léa", "elle"], ["Zoé", "lui"], ["Paul"]


def place(words):
    return [span_of(TEXT, words)]


def version(*chains, suggested=(), ranges=None, name="t", **parts):
    mentions = [Mention(x, place(x), suggested=x in suggested) for chain in chains for x in chain]
    document = segmented(name, TEXT)
    document = replace(document, mentions=mentions, annotated=Coverage(ranges=ranges), **parts)
    set_chains(document, chains)
    return document


def half_done(**parts):
    return version(*CHAINS, suggested=("elle", "lui", "Paul"), ranges=[FIRST_LINE], **parts)


def predicted(**parts):
    return version(*CHAINS, suggested=[x for chain in CHAINS for x in chain], model="m", **parts)


def rows_in(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), delimiter=";"))


def picked(result, *keys):
    return [result[key] for key in keys]


def test_stats_counts_the_worked_stretches_and_leaves_a_models_documents_out(maillon, tmp_path):
    glozz_io.write([half_done(), predicted(name="u")], tmp_path / "c")
    result = json.loads(maillon("stats", "c", "--json", "-o", "s", "--no-model")[1])
    assert picked(result, "annotated_by", "words", "worked_words") == ["person", 20, 5]
    assert picked(result, "mentions", "chains", "suggested_mentions") == [2, 0, 8]
    assert result["mentions_per_100_words"] == 40
    rows = rows_in(tmp_path / "s/mentions.csv")
    assert [row["suggested"] for row in rows] == list("0011111111")
    assert picked(rows[0], "chain_length", "worked_through") == ["1", "1"]
    assert rows_in(tmp_path / "s/chains.csv") == []
    assert rows_in(tmp_path / "s/documents.csv")[1]["mentions_per_100_words"] == ""
    for said in (maillon("stats", "c")[1], (tmp_path / "s/index.html").read_text("utf-8")):
        assert "5 of 20 words" in " ".join(said.split())
        assert "Only a model annotated 1 document" in " ".join(said.split())


def test_a_corpus_that_only_a_model_annotated_gets_its_tables(maillon, tmp_path):
    glozz_io.write([predicted(), segmented("unread", "rien de lu")], tmp_path / "c")
    result = json.loads(maillon("stats", "c", "--json", "-o", "s", "--no-model")[1])
    assert picked(result, "annotated_by", "chains", "mentions_per_100_words") == ["model", 2, 50]
    assert {row["annotated_by"] for row in rows_in(tmp_path / "s/chains.csv")} == {"model"}
    assert "are a model's" in maillon("stats", "c")[1]


def test_stats_says_only_why_its_file_was_refused(maillon, tmp_path):
    (tmp_path / "t.json").write_text("{")
    code, _, said = maillon("stats", "t.json")
    assert (code, said.count("error")) == (1, 1)


def test_suggestions_count_in_a_response_and_not_in_a_key():
    short = version(["Léa"], ["Zoé"])
    as_key, as_response = (
        model.score(half_done(), short),
        model.score(version(*CHAINS), half_done()),
    )
    assert (as_key.scores["mentions"].recall, as_key.scored_words) == (1, 5)
    assert (as_response.scores.conll, as_response.scored_words) == (1, 10)
    assert model.score(predicted(), short).key_annotated_by == "model"


def test_evaluate_takes_no_suggestion_for_gold(shipped):
    result = model.evaluate([half_done(), predicted()], shipped).as_dict()
    assert picked(result, "key_annotated_by", "scored_words", "words") == ["person", 5, 20]
    assert model.evaluate(predicted(), shipped).key_annotated_by == "model"


def test_two_people_do_not_agree_through_their_suggestions(maillon, tmp_path):
    other = half_done()
    other.mentions[1].spans = place("voit Zoé")
    for name, document in {"x": half_done(), "y": other, "z": predicted()}.items():
        glozz_io.write(document, tmp_path / f"{name}.json")
    (pair,) = json.loads(maillon("agree", "x.json", "y.json", "z.json", "--json")[1])["pairs"]
    assert picked(pair, "annotators", "mention_f1", "words") == [["x", "y"], 0.5, 5]
    assert "only a model annotated for z" in maillon("agree", "x.json", "z.json")[1]


@pytest.mark.parametrize("command", ["retrain t.json -o m", "train t.json --dev t.json -o m"])
def test_nothing_is_learned_from_suggestions(maillon, tmp_path, command):
    glozz_io.write(predicted(), tmp_path / "t.json")
    code, _, said = maillon(*command.split())
    assert (code, "Only a person's work counts" in said) == (1, True)


def test_a_suggestion_is_no_slip_of_a_persons(maillon, tmp_path):
    glozz_io.write(version(["Léa"], ["elle"], suggested=["elle"]), tmp_path / "t.json")
    code, listed, said = maillon("check", "t.json", "--chains", "--no-model")
    assert (code, listed, "left out 1 suggestion" in said) == (0, "", True)


def merge(anna, bob):
    return merge_versions({"anna": anna, "bob": bob}, None)


def doubts(merged):
    return [merged.text_of(mention) for mention in merged.mentions if mention.doubtful]


def test_a_merge_takes_no_suggestion():
    merged = merge(half_done(), half_done())
    assert (chains_of(merged), merged.annotated.ranges) == ([["Léa"], ["Zoé"]], [FIRST_LINE])


def test_a_merge_of_two_models_stays_suggested():
    assert [mention.suggested for mention in merge(predicted(), predicted()).mentions] == [True] * 5


def test_a_rejection_outside_the_worked_stretches_is_a_vote():
    rejected = Rejections([place("parle"), place("Paul")], links=place("lui"))
    anna = version(["Léa"], ["Zoé"], ranges=[FIRST_LINE], rejected=rejected)
    merged = merge(anna, version(*CHAINS, relations=[Relation("b", "ASSOC", "lui", "Léa")]))
    assert doubts(merged) == ["lui", "Paul"]
    assert merged.rejected == Rejections([place("parle")])


def test_a_mended_chain_and_a_name_outside_the_worked_stretches_are_votes():
    hints = [Hint(place("elle"), "Zoé"), Hint(place("Paul"), "e")]
    names = [StoredEntity("e", name="le frère")]
    anna = version(["Léa"], ["Zoé"], ranges=[FIRST_LINE], hints=hints, stored_entities=names)
    merged = merge(anna, version(*CHAINS))
    assert (doubts(merged), merged.mentions[-1].entity) == (["elle"], "le frère")
    merged = merge(anna, half_done())
    names = {stored.id: stored.name for stored in merged.stored_entities}
    assert (doubts(merged), len(merged.mentions)) == ([], 2)
    assert merged.hints[0] == Hint(place("elle"), merged.entities[1].id)
    assert names[merged.hints[1].entity] == "le frère"


def test_merge_names_a_file_by_its_author_and_counts_only_what_it_wrote(maillon, tmp_path):
    glozz_io.write(version(*CHAINS), tmp_path / "carl")
    glozz_io.write(version(["Léa"], author="Bob"), tmp_path / "bob")
    assert "doubts to settle" in maillon("merge", "carl", "bob/t.json", "-o", "m", "--no-model")[2]
    assert "Bob" in (tmp_path / "m/t.json").read_text("utf-8")
    glozz_io.write(version(["Paul"]), tmp_path / "taken")
    code, _, said = maillon("merge", "carl", "bob", "-o", "taken", "--no-model")
    assert (code, "to settle" in said) == (1, False)


@pytest.fixture
def edited(maillon, tmp_path):
    def run(document, **cells):
        glozz_io.write(document, tmp_path / "t.json")
        maillon("convert", "t.json", "-o", "t.csv")
        rows = [
            row | {"delete": ""} | cells.get(row["id"], {}) for row in rows_in(tmp_path / "t.csv")
        ]
        with (tmp_path / "e.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        code, _, said = maillon("convert", "t.json", "--apply", "e.csv", "-o", "o.json")
        return (None if code else glozz_io.read(tmp_path / "o.json")[0]), said

    return run


def test_an_edited_row_is_confirmed_and_a_deleted_suggestion_is_rejected(edited):
    cells = {"elle": {"type": "PR"}, "Paul": {"delete": "x"}, "lui": {"delete": "à voir"}}
    result, said = edited(predicted(), Léa={"suggested": "0"}, **cells)
    assert [m.id for m in result.mentions if m.suggested] == ["Zoé", "lui"]
    assert result.mentions[2].confirmed_values() == {"type": "PR"}
    assert result.rejected.mentions == [place("Paul")]
    assert '"à voir" in the column delete' in said
    assert "1 mention deleted, 2 suggestions confirmed, 1 value changed." in said


@pytest.mark.parametrize(
    ("cells", "counts"),
    [
        ({"entity": "Léa #1"}, "2 mentions moved to another entity, 1 name changed."),
        ({"entity": "l'amie"}, "e.csv: 1 name changed."),
        ({"delete": "oui"}, "2 mentions deleted, 1 name changed."),
    ],
)
def test_a_name_that_has_gone_is_left_nowhere(edited, tmp_path, cells, counts):
    document = version(*CHAINS, hints=[Hint(place("parle"), "Zoé")])
    document.mentions[1].entity = "Durand"
    assert counts in edited(document, Zoé=cells, lui=cells)[1]
    assert "Durand" not in (tmp_path / "o.json").read_text("utf-8")


def test_a_value_outside_the_scheme_is_refused_with_its_line(edited):
    result, said = edited(version(*CHAINS, scheme=Scheme(["PER"])), Zoé={"type": "LIEU"})
    assert result is None
    assert "e.csv:3: t: « Zoé » at 9: the scheme has no type « LIEU »" in said
