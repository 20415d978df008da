import csv
import json
import zipfile
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from inception import predict_request
from nltk.metrics import AnnotationTask
from samples import DIALOGUE, campaign, chains_of, span_of, spans_by_chain
from simulated import simulated_version

import glozz_io
from glozz_io import Coverage, Document, Mention
from glozz_io.comparison.votes_in_words import votes_in_words
from glozz_io.document import Vote, set_chains
from glozz_io.editing.authorship import confirmed
from glozz_io.formats.inception import layers
from glozz_io.text.segmentation import segmented
from maillon.campaign.agreement.coefficients import kappa
from maillon.campaign.merging.merge import merge_versions
from maillon.campaign.slips import find_slips

STORIES = campaign(3)
TEXT = "=Léa voit Zoé, elle rit et elle part"
WORDS = {"a": (0, 4), "b": (10, 13), "c": (15, 19), "d": (27, 31)}


def version(*chains, **features):
    document = segmented("t", TEXT)
    document.mentions = [
        Mention(name, [WORDS[name]], features=features.get(name, {})) for name in "".join(chains)
    ]
    set_chains(document, chains)
    return document


@pytest.fixture
def team(tmp_path):
    random = Random(1)
    versions = {n: [simulated_version(d, random, 0.1, 0.2)[0] for d in STORIES] for n in "xyz"}
    for name, documents in versions.items():
        glozz_io.write(documents, tmp_path / name)
    return versions


def masi(one, other):
    if one == other:
        return 0
    weight = 2 / 3 if one <= other or other <= one else 1 / 3
    return 1 - weight * len(one & other) / len(one | other)


def test_alpha_is_what_nltk_makes_it(team, maillon):
    rows = []
    for versions in zip(*team.values(), strict=True):
        shared = set.intersection(*({m.id for m in d.mentions} for d in versions))
        for coder, document in zip(team, versions, strict=True):
            for chain in document.chains:
                items = frozenset((document.id, name) for name in shared.intersection(chain))
                rows += [(coder, item, items - {item}) for item in items]
    result = json.loads(maillon("agree", "x", "y", "z", "--json", "--html", "a.html")[1])
    assert result["alpha"] == pytest.approx(AnnotationTask(rows, masi).alpha())
    assert (result["annotators"], result["documents"], result["kappa"]) == (
        ["x", "y", "z"],
        3,
        {"type": 1},
    )
    first, scored = result["pairs"][0], json.loads(maillon("score", "x", "y", "--json")[1])
    assert first["conll"] == pytest.approx(scored["conll"])
    assert first["intervals"]["conll"][0] < first["conll"] < first["intervals"]["conll"][1]


def test_kappa_is_cohens():
    table = {("M", "M"): 20, ("M", "F"): 5, ("F", "M"): 10, ("F", "F"): 15}
    assert kappa(Counter(table)) == pytest.approx(0.4)


def test_only_shared_stretches_count_and_disagreements_have_kinds(maillon, tmp_path):
    glozz_io.write(version("ac", "b", "d", a={"NB": "SG"}), tmp_path / "x.json")
    other = replace(version("a", "bc", a={"NB": "PL"}), annotated=Coverage(ranges=[(0, 20)]))
    glozz_io.write(other, tmp_path / "y.json")
    result = json.loads(maillon("agree", "x.json", "y.json", "--json")[1])
    assert result["pairs"][0]["mention_f1"] == 1
    found = {kind: count for kind, count in result["disagreements"].items() if count}
    assert found == {"link": 1, "feature": 1}
    assert [own["whole"] for own in result["progress"].values()] == [1, 0]


def test_a_value_that_only_one_gave_is_a_disagreement_everywhere(maillon, tmp_path):
    glozz_io.write(version("ac", "b", b={"GEN": "oui"}), tmp_path / "x.json")
    glozz_io.write(version("ac", "b"), tmp_path / "y.json")
    result = json.loads(maillon("agree", "x.json", "y.json", "--json")[1])
    assert result["disagreements"]["feature"] == 1
    maillon("score", "x.json", "y.json", "--html", "s.html")
    assert "GEN: oui for x" in (tmp_path / "s.html").read_text("utf-8")
    maillon("merge", "x.json", "y.json", "-o", "m", "--no-model")
    code, shown, _ = maillon("check", "m", "--chains", "--no-model")
    assert (code, "dispute (GEN: oui (x), nothing (y))" in shown) == (1, True)


def test_a_mention_whose_entity_is_not_chosen_is_no_singleton(maillon, tmp_path):
    document = version("ac", "b", "d")
    document.mentions[-1].chain_unknown = True
    glozz_io.write(document, tmp_path / "x.json")
    totals = json.loads(maillon("stats", "x.json", "--json")[1])
    assert (totals["mentions"], totals["singletons"]) == (4, 1)


def test_a_real_export_is_compared_and_merged(corpora, maillon, tmp_path):
    export = corpora / "samples/inception-41.4/exports/export-two-annotators.zip"
    code, shown, _ = maillon("agree", export)
    assert (code, "2 annotators" in shown) == (0, True)
    assert maillon("merge", export, "-o", "m.zip")[0] == 0
    assert (
        "Who said what" in zipfile.ZipFile(tmp_path / "m.zip").read("exportedproject.json").decode()
    )


def test_the_majority_decides_and_says_who_differed():
    versions = {"x": version("acd", "b"), "y": version("b", "acd"), "z": version("ac", "bd")}
    merged = merge_versions(versions, None)
    assert chains_of(merged) == [["=Léa", "elle", "elle"], ["Zoé"]]
    doubts = {m.start: votes_in_words(merged)[m.id] for m in merged.mentions if m.doubtful}
    assert doubts[27] == "x links it to « =Léa »; y links it to « =Léa »; z links it to « Zoé »"
    assert not doubts.keys() & {0, 15}
    merged = merge_versions({"x": version("a"), "y": version("a"), "z": version("a", "b")}, None)
    assert merged.votes == [Vote("m1", "left-out", ["z"], [WORDS["b"]])]


def test_a_tied_mention_is_kept_as_doubtful_and_the_model_breaks_tied_links(shipped):
    right, extra = shipped.annotate(DIALOGUE), span_of(DIALOGUE, "cherche")
    right.mentions = list(map(confirmed, right.mentions))
    wrong = replace(right, mentions=[*right.mentions, Mention("w", [extra])])
    set_chains(wrong, [])
    merged = merge_versions({"x": wrong, "y": right}, lambda: shipped)
    assert spans_by_chain(merged) == sorted([*spans_by_chain(right), [(extra,)]])
    assert next(m for m in merged.mentions if m.spans == [extra]).doubtful


def test_a_blind_document_gets_no_help_and_is_reported_apart(maillon, client, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"{DIALOGUE} {name}", "utf-8")
    maillon("project", "a.txt", "b.txt", "-o", "p.zip", "--blind", "0.5")
    archive, helped = zipfile.ZipFile(tmp_path / "p.zip"), []
    for name in "ab":
        request = predict_request(archive.read(f"source/{name}.xmi").decode())
        request["typeSystem"] = request["typeSystem"].replace(
            "custom.Maillon", layer := layers.MENTION
        )
        request["metadata"]["layer"] = layer
        helped.append("predicted" in client.post("/chains/predict", json=request).json["document"])
    assert sorted(helped) == [False, True]
    for annotator in "xy":
        maillon("annotate", "p.zip", "-o", annotator)
    bias = json.loads(maillon("agree", "x", "y", "--json")[1])["model_bias"]
    assert [(g["documents"], g["with_model"]["conll"]) for g in bias.values()] == [(1, 1), (1, 1)]
    maillon("convert", "p.zip", "-o", "corpus")
    maillon("project", "corpus", "-o", "later.zip", "--pre-annotate")
    assert all(d.mentions and not d.source for d in glozz_io.read(tmp_path / "later.zip"))


def test_the_tables_open_in_a_spreadsheet_and_an_edit_comes_back(maillon, tmp_path):
    glozz_io.write(version("ac", "bd"), tmp_path / "t.json")
    totals = json.loads(maillon("stats", "t.json", "--json", "-o", "s", "--no-model")[1])
    assert [totals[name] for name in ("mentions", "chains", "singletons")] == [4, 2, 0]
    assert maillon("convert", "t.json", "-o", "t.csv")[0] == 0
    assert (tmp_path / "t.csv").read_bytes() == (tmp_path / "s/mentions.csv").read_bytes()
    assert ";0,500;" in (tmp_path / "s/chains.csv").read_text("utf-8")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    assert (rows[0]["text"], rows[2]["distance_in_mentions"]) == ("'=Léa", "2")
    for row in rows[1:]:
        row["entity"] = "Zoé"
    with (tmp_path / "e.csv").open("w", encoding="cp1252", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(rows)
    assert maillon("convert", "t.json", "--apply", "e.csv", "-o", "o.json")[0] == 0
    (edited,) = glozz_io.read(tmp_path / "o.json")
    assert (edited.chains, edited.mentions[3].entity) == ([["a"], ["b", "c", "d"]], "Zoé")
    assert [(r.source, r.target) for r in edited.relations] == [("c", "b"), ("d", "b")]
    glozz_io.write(version("a"), tmp_path / "u/t.json")
    assert 'e.csv:3: t has no mention "b"' in maillon("convert", "u", "--apply", "e.csv")[2]


def test_each_kind_of_slip_is_listed():
    text = "Jean et Jean voient le fils de le voisin, elles"
    document = segmented("t", text)
    spans = [(0, 4), (8, 12), (20, 40), (31, 40), (42, 47)]
    document.mentions = [Mention(str(number), [span]) for number, span in enumerate(spans)]
    document.mentions[3].features = {"NEW": "YES", "GENRE": "F", "NB": "DUEL"}
    set_chains(document, ["23"])
    slips = {slip.mention.id: " ".join(slip.reasons) for slip in find_slips(document, None)}
    assert slips.keys() == {"1", "3", "4"}
    assert "look like one" in slips["1"] and "opens on a pronoun" in slips["4"]
    assert all(cause in slips["3"] for cause in ("gender", "NEW=YES", "nested", "DUEL"))


def test_a_link_that_the_model_rejects_comes_first(shipped, maillon, tmp_path):
    document = shipped.annotate("je cherche la gare et le musée\nle musée est fermé")
    station, museum, again = document.mentions[1:]
    set_chains(document, [[station.id, again.id]])
    document.relations = []
    glozz_io.write(document, tmp_path / "t.json")
    code, listed, _ = maillon("check", "t.json", "--chains")
    assert code == 1 and listed.startswith(f"{document.id}: {again.id}:")
    assert f"the model links it to {museum.id}" in listed


def test_merging_names_the_link_that_is_disputed():
    text = "Anne part et elle rit. La voisine dort et elle rêve."
    spans = [span_of(text, *words) for words in (["Anne"], ["elle"], ["La voisine"], ["elle", 1])]

    def version(*chains):
        mentions = [Mention(str(number), [span]) for number, span in enumerate(spans)]
        return Document("t", text, mentions=mentions, chains=list(map(list, chains)))

    merged = merge_versions({"x": version("0123"), "y": version("01", "23")}, None)
    notes = votes_in_words(merged).values()
    assert "x links it to « Anne »; y keeps it apart from « Anne »" in notes


def test_a_mention_inside_a_word_is_a_slip():
    document = Document("t", "cela va", mentions=[Mention("m", [(1, 3)])], chains=[["m"]])
    assert "inside a word" in str(find_slips(document, None)[0])
