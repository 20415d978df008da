import csv
import json
import re
import shlex
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from own_scheme import SCHEME, TEXT, annotated, content_of
from projects import Project, draw, link

import glozz_io
from glozz_io import Coverage, Document, Relation
from glozz_io.formats.inception.feature_names import on_layer

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = "".join((DOCS / page).read_text("utf-8") for page in ("campaign.md", "publishing.md"))


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=";"))


def write_team(folder, **versions):
    for name, document in versions.items():
        glozz_io.write(document, folder / name)
    return list(versions)


def export_of(project_file, target, annotators):
    """What INCEpTION would export once these people had annotated as `annotated` does."""
    project, gold = Project.of(project_file), annotated()
    cas = project.open(gold.id)
    if not cas.select("webanno.custom.Mention"):
        entities, drawn = gold.entity_by_mention(), {}
        for mention in gold.mentions:
            drawn[mention.id] = draw(cas, mention.spans[0], f"e{entities[mention.id].number}")
            drawn[mention.id].mentionType = mention.type
            for name, value in mention.features.items():
                setattr(drawn[mention.id], on_layer(name), value)
        for relation in gold.relations:
            link(cas, drawn[relation.source], drawn[relation.target], relation.type)
    target.write_bytes(project.export(gold.id, dict.fromkeys(annotators, cas)))


@pytest.mark.parametrize("home", ["editor", "INCEpTION"])
def test_the_manuals_campaign_loses_nothing(maillon, tmp_path, home):
    gold = annotated()
    (tmp_path / "transcripts").mkdir()
    (tmp_path / f"transcripts/{gold.id}.txt").write_text(TEXT, "utf-8")
    (tmp_path / "metadata.csv").write_text(f"document,âge\n{gold.id},30\n", "utf-8")

    def fill_in_names():
        listed = [row["name"] for row in rows_of(tmp_path / "names.csv")]
        assert {"Hélène Roux", "Yann", "Zoé", "Marc", "Brest"} <= set(listed)
        table = "name;replacement\nHélène Roux;Ida\nMarc;Luc\nZoé;Anne-Laure\n"
        (tmp_path / "names.csv").write_text(table, "utf-8")

    by_people = {
        "scheme.toml": lambda: (tmp_path / "scheme.toml").write_text(
            re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1], "utf-8"
        ),
        "campaign.zip": lambda: export_of(tmp_path / "campaign.zip", tmp_path / "export.zip", "ab"),
        "adjudication.zip": lambda: export_of(
            tmp_path / "adjudication.zip", tmp_path / "final.zip", "c"
        ),
        "names.csv": fill_in_names,
    }
    steps, in_inception, publishing = re.split(r"(?m)^## In INCEpTION$|^(?=# )", MANUAL)[1:]
    if home == "INCEpTION":
        steps = steps[: steps.index("## 2.")] + in_inception + steps[steps.index("## 5.") :]
    else:
        del by_people["campaign.zip"], by_people["adjudication.zip"]
    for command in re.findall(r"^maillon (?!serve)(.*)", steps + publishing, re.MULTILINE):
        arguments = shlex.split(command, comments=True)
        if arguments[0] == "review":
            glozz_io.write(gold, tmp_path / "done", overwrite=True)
            arguments[:2] = "convert", "done" if arguments[1] == "transcripts" else arguments[1]
        code, out, said = maillon(*arguments)
        assert code == 0 or "--chains" in arguments, (command, said)
        assert "scheme has no" not in out and "left out" not in said, (command, out, said)
        if "-o" in arguments:
            by_people.pop(arguments[arguments.index("-o") + 1], lambda: None)()
    (published,) = glozz_io.read(tmp_path / "published")
    assert not by_people
    assert content_of(published) == content_of(gold)
    assert [published.text_of(m) for m in published.entities[1].mentions] == ["Luc", "le", "LUC"]
    assert (published.id, published.utterances[0].speaker) == ("entretien-ida", "Ida")


def test_a_declared_scheme_makes_the_project_and_finds_strays(maillon, tmp_path):
    (tmp_path / "s.toml").write_text("chain_speakers = true\n" + SCHEME, "utf-8")
    (tmp_path / "t.txt").write_text(TEXT, "utf-8")
    assert (
        maillon("project", "t.txt", "-o", "p.zip", "--scheme", "s.toml", "--pre-annotate")[0] == 0
    )
    settings = zipfile.ZipFile(tmp_path / "p.zip").read("exportedproject.json").decode()
    assert "+speakers" in settings and "MEMBRE" in settings and "GENRE" not in settings
    assert not re.search(rb"GENRE|mentionType", Project.of(tmp_path / "p.zip").source("t"))
    document = annotated()
    document.mentions[0].features["FONCTION"] = "sujte"
    document.relations[0].type = "PARTIE"
    glozz_io.write(document, tmp_path / "d.json")
    code, out, _ = maillon("check", "d.json", "--scheme", "s.toml")
    assert code == 1 and "FONCTION=sujte is unknown" in out and "no relation PARTIE" in out
    assert maillon("check", "d.json")[0] == 0


def test_links_are_compared_between_entities(maillon, tmp_path):
    team = write_team(tmp_path, anna=annotated(["m0", "m1"]), bob=annotated(["m3", "m7"]))
    result = json.loads(maillon("agree", *team, "--json")[1])
    figures = {"first": 2, "second": 2, "both": 1, "f1": 0.5}
    assert result["pairs"][0]["relations"] == {"MEMBRE": figures}
    assert result["disagreements"]["relation"] == 1
    totals = json.loads(maillon("stats", "anna", "--json")[1])
    assert [result["progress"]["anna"][k] for k in ("words", "mentions")] == [
        totals[k] for k in ("words", "mentions")
    ]


@pytest.mark.parametrize(
    ("votes", "members"),
    [
        ([["m0", "m1"], ["m7"]], [0, 1]),
        ([["m7"], ["m0", "m1"], ["m3", "m4"]], [0, 1]),
        ([["m0"], [], []], []),
    ],
)
def test_links_are_merged_by_vote_and_never_mixed(maillon, tmp_path, votes, members):
    team = write_team(tmp_path, **{f"a{n}": annotated(own) for n, own in enumerate(votes)})
    assert maillon("merge", *team, "-o", "m.json", "--no-model")[0] == 0
    (merged,) = glozz_io.read(tmp_path / "m.json")
    assert content_of(merged)[2] == [(5, member) for member in members]
    assert merged.mentions[5].doubtful and (merged.mentions[5].id, "MEMBRE") in [
        (v.mention, v.link) for v in merged.votes
    ]


def test_the_majority_types_a_coreference_relation(maillon, tmp_path):
    versions = {
        f"a{n}": replace(annotated(), relations=[Relation("r", kind, "m6", "m2")])
        for n, kind in enumerate(["INDIRECTE", "DIRECTE", "DIRECTE"])
    }
    maillon("merge", *write_team(tmp_path, **versions), "-o", "m.json", "--no-model")
    (merged,) = glozz_io.read(tmp_path / "m.json")
    assert [r.type for r in merged.relations if r.source == merged.mentions[6].id] == ["DIRECTE"]


def test_bookkeeping_is_not_compared_and_what_does_not_apply_is_not_zero(maillon, tmp_path):
    versions = {}
    for name in ("anna", "bob"):
        document = replace(annotated(()), annotated=Coverage(chains=False), chains=[])
        for number, mention in enumerate(document.mentions):
            mention.features |= {"NEXT": f"{name}{number}", "SPEAKER": name}
        versions[name] = document
    team = write_team(tmp_path, **versions)
    result = json.loads(maillon("agree", *team, "--json")[1])
    assert list(result["kappa"]) == ["type", "FONCTION", "degré d'animation"]
    assert (result["pairs"][0]["conll"], result["disagreements"]["feature"]) == (None, 0)
    printed = maillon("agree", *team)[1]
    assert " 0.0" not in printed and max(map(len, printed.splitlines())) <= 80


def test_the_tables_have_syntax_features_distances_and_groups(maillon, tmp_path):
    glozz_io.write(annotated(name="a"), tmp_path / "corpus/oral")
    glozz_io.write(Document("b", "Il pleut."), tmp_path / "corpus/écrit")
    code, printed, _ = maillon("stats", "corpus", "-o", "t", "--by", "folder")
    assert code == 0 and re.search(r"oral +écrit", printed) and "n/a" in printed
    city = rows_of(tmp_path / "t/mentions.csv")[6]
    columns = "main_word category function FONCTION distance_in_sentences distance_in_paragraphs"
    assert [city[c] for c in columns.split()] == ["ville", "definite", "object", "objet", "2", "1"]
    assert "GENRE" not in city
    assert rows_of(tmp_path / "t/sequences.csv")[0]["sequence"] == "name > personal-pronoun"
    assert [row["mentions"] for row in rows_of(tmp_path / "t/groups.csv")] == ["10", "0"]
    maillon("convert", "corpus/oral", "corpus/écrit", "-o", "all.csv")
    assert [row["entity"] for row in rows_of(tmp_path / "all.csv")] == [
        row["entity"] for row in rows_of(tmp_path / "t/mentions.csv")
    ]
    applied = maillon("convert", "corpus", "--apply", "t/mentions.csv", "-o", "same")
    assert applied[::2] == (0, "t/mentions.csv: changes nothing.\n")


def test_a_plot_that_is_cut_says_so(maillon, tmp_path):
    documents = [annotated(name=f"d{n}") for n in range(10)]
    for document in documents:
        for utterance in document.utterances:
            utterance.speaker += document.id
    glozz_io.write(documents, tmp_path / "corpus")
    maillon("stats", "corpus", "-o", "t", "--no-model")
    assert "12 commonest of 20. The other 8" in (tmp_path / "t/index.html").read_text("utf-8")
