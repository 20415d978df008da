"""`maillon find`, against mentions.csv and against a plain scan."""

import csv
import io
import shutil
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from edits import WORDS, random_edits
from hypothesis import given
from hypothesis import strategies as st
from samples import rich_document
from scipy.stats import chi2_contingency

import glozz_io
from glozz_io.formats.tables.rows import Tables
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.segmentation import segmented
from maillon.campaign.statistics.metadata import Metadata
from maillon.concordance.crossing import Crossing, Grouping
from maillon.concordance.examples import as_html, as_latex, as_text, example_of
from maillon.concordance.hits import Concordance
from maillon.concordance.indexed import indexed
from maillon.concordance.query import Query

AGES = Metadata({("d0", "A"): {"age": "30"}, ("d1", ""): {"age": "55"}})
VALUES = {
    "text": ["ELLE", "zoé", "le*", "*i*", "chat|lui"],
    "type": ["n", "PR", ""],
    "GENRE": ["F", "m", "*"],
    "speaker": ["a", "B"],
    "suggested": ["0", "1"],
    "rank": ["1", "2", ""],
    "age": ["30", "55", ""],
}
CONDITIONS = st.sampled_from(
    [
        (before + column, sign, value)
        for before in ("", "antecedent.")
        for column, values in VALUES.items()
        for value in values
        for sign in ("=", "!=")
    ]
)


def corpus_from(seed):
    documents = []
    for number in range(3):
        document = list(random_edits(seed + number))[-1][1].document
        turns = [replace(u, speaker="AB"[n % 2]) for n, u in enumerate(document.utterances)]
        documents.append(replace(document, id=f"d{number}", utterances=turns))
    return documents


def search(documents, words="", conditions=()):
    return Concordance(list(map(indexed, documents)), AGES).find(Query.parse(words, conditions))


def holds(cell, sign, pattern):
    text = "" if cell is None else str(cell).lower()
    options = [own for own in pattern.lower().split("|") if text or not own]
    return any(fnmatchcase(text, own) for own in options) == (sign == "=")


@given(st.integers(0, 10_000), st.lists(CONDITIONS, max_size=2))
def test_mentions_are_those_of_a_plain_scan(seed, conditions):
    documents, expected = corpus_from(seed), []
    for document in documents:
        rows = {row["id"]: row for row in Tables(document).mentions(scheme_of(documents))}
        for row in rows.values():
            row["age"] = {"d0": {"A": "30"}.get(row["speaker"]), "d1": "55"}.get(document.id)
        for row in rows.values():
            before = rows.get(row.get("antecedent"), {})
            cells = row | {f"antecedent.{name}": cell for name, cell in before.items()}
            if all(holds(cells.get(column), sign, value) for column, sign, value in conditions):
                expected.append((document.id, row["id"]))
    hits = search(documents, "", map("".join, conditions))
    assert [(hit.document.id, hit.cell("id")) for hit in hits] == expected


@given(
    st.integers(0, 10_000),
    st.lists(st.sampled_from([*WORDS, "ZOÉ", "l*", "*", "ici|dort"]), min_size=1, max_size=2),
    st.sampled_from(["a", "*"]),
)
def test_words_are_those_of_a_plain_scan(seed, words, speaker):
    documents, expected = corpus_from(seed), []
    for document in documents:
        for turn in (u for u in document.utterances if holds(u.speaker, "=", speaker)):
            tokens = [token for token in document.tokens if turn.start <= token[0] < turn.end]
            for run in zip(*(tokens[n:] for n in range(len(words))), strict=False):
                said = (document.text[start:end] for start, end in run)
                if all(holds(one, "=", word) for one, word in zip(said, words, strict=True)):
                    expected.append((document.id, (run[0][0], run[-1][1])))
    hits = search(documents, " ".join(words), [f"speaker={speaker}"])
    assert [(hit.document.id, hit.span) for hit in hits] == expected


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("on", ["On", "on", "on"]),
        ("c'est", ["c’est"]),
        ("il", ["il"]),
        ("vous", []),
        ("coeur", ["cœur"]),
        ("euh euh", ["euh euh", "euh euh"]),
        ("(", ["("]),
        ("élu·e·s", ["élu·e·s"]),
    ],
)
def test_words_are_found_however_they_are_typed(words, found):
    text = "On dit qu'on sonne, c’est bon, dit-on. A-t-il un rendez-vous (de cœur euh euh euh ?"
    text += " Les élu·e·s."
    assert search([segmented("a", text)], words).cells("text") == found


def test_words_have_the_mention_that_they_are_the_heart_of():
    assert search([rich_document()], "toit|son|léa|de").cells("mention") == [
        None,
        "Léa",
        None,
        "son toit",
    ]


@given(st.integers(0, 10_000), st.sampled_from(list(VALUES)), st.sampled_from(list(VALUES)))
def test_each_cell_of_a_table_leads_to_its_hits(seed, first, second):
    hits = search(corpus_from(seed))
    rows, columns = Grouping(hits, first), Grouping(hits, second)
    table = Crossing(zip(rows.of_hits, columns.of_hits, strict=True))
    for (row, column), count in table.counts.items():
        typed = map(str, (*row.conditions, *column.conditions))
        assert len(hits.concordance.find(Query.parse("", typed))) == count
    if test := table.independence():
        counts = [[table.counts[row, column] for column in table.columns] for row in table.rows]
        reference = chi2_contingency(counts, correction=False)
        assert test.chi_squared == pytest.approx(reference.statistic, abs=1e-9)
        assert test.p == pytest.approx(reference.pvalue, abs=1e-6)
        assert test.sparse_share == pytest.approx((reference.expected_freq < 5).mean())


@pytest.fixture
def corpus(tmp_path):
    documents = [replace(rich_document(), id=name) for name in ("un", "deux")]
    glozz_io.write(documents, tmp_path / "corpus", "json")
    return tmp_path / "corpus"


def rows_of(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig")), delimiter=";"))


def test_all_mentions_are_mentions_csv(maillon, corpus):
    maillon("stats", corpus, "--no-model", "-o", "tables")
    assert maillon("find", corpus, "--where", "character=|*", "-o", "hits.csv")[0] == 0
    assert Path("hits.csv").read_bytes() == Path("tables/mentions.csv").read_bytes()
    assert {row["relation_type"] for row in rows_of("hits.csv")} == {"", "ANAPHORE"}


def test_the_files_stay_the_truth(maillon, corpus, tmp_path):
    def found():
        return maillon("find", corpus, "--where", "genre=f")[1]

    first = found()
    assert first.count("[Léa]") == 2
    shutil.rmtree(tmp_path / "default-data/index")
    assert found() == first
    file = corpus / "un.json"
    file.write_text(file.read_text("utf-8").replace('"GENRE": "F"', '"GENRE": "M"'), "utf-8")
    assert found().count("[Léa]") == 1


def test_speakers_of_two_documents_are_two_people(maillon, corpus):
    assert "2  spk2 (un)" in maillon("find", corpus, "--group", "speaker")[1]
    (corpus / "metadata.csv").write_text("fichier;Locuteur;âge\nun;SPK1;71\ndeux;spk1;8\n", "utf-8")
    maillon("find", corpus, "--words", "elle", "--where", "âge>=18", "-o", "hits.csv")
    assert [(row["document"], row["speaker"]) for row in rows_of("hits.csv")] == [("un", "spk1")]
    maillon("stats", corpus, "--no-model", "--by", corpus / "metadata.csv", "-o", "tables")
    counts = {row["group"]: row["mentions"] for row in rows_of("tables/groups.csv")}
    assert counts == {"(none)": "4", "71": "3", "8": "3"}


def test_a_variable_is_told_from_a_feature_by_its_case(maillon, corpus):
    (corpus / "metadata.csv").write_text("document;genre;type\nun;récit;oral\n", "utf-8")
    conditions = "genre=récit", "GENRE=f", "metadata_type=oral", "type=N"
    assert maillon("find", corpus, *(f"--where={own}" for own in conditions))[1].count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--where", "speker=a"], "Did you mean speaker?"),
        (["--where", "type"], "Write COLUMN=VALUE"),
        (["--where", "rank>two"], "only a number"),
        (["-o", "hits.docx"], "Give -o a .csv"),
    ],
)
def test_a_mistake_is_explained(maillon, corpus, arguments, said):
    code, _, messages = maillon("find", corpus, *arguments)
    assert code == 2
    assert said in messages


def test_the_parser_tells_a_dislocation(maillon, tmp_path):
    document = segmented("a", "alors ma soeur elle travaille à la gare")
    spans = (6, 14), (15, 19), (32, 39)
    document.mentions = [glozz_io.Mention(f"m{n}", [span]) for n, span in enumerate(spans)]
    glozz_io.write(document, tmp_path / "a.json")
    maillon("find", "a.json", "--where", "dislocated=1", "-o", "hits.csv")
    assert [row["text"] for row in rows_of("hits.csv")] == ["ma soeur"]


def test_an_example_has_its_brackets_indices_and_source():
    (_, hit) = search([rich_document()], "elle")
    assert as_text([example_of(hit, with_every_chain=True)], first=7) == (
        "(7) spk1\xa0: [l'école de [Léa]j]i euh [primaire]i [elle]i est où\n"
        "    spk2\xa0: il pleut sur [son toit]k & [elle]i fuit (école, 0:02)\n"
    )


def test_an_example_keeps_text_as_text():
    (hit,) = search([segmented("a_b", r"[x] \input{y} 5% on <b>$#&~^ -- `z`")], "on")
    assert as_latex([example_of(hit)]).splitlines()[1] == (
        r"  \ex {}{[}x{]} \textbackslash{}input\{y\} 5\% \textbf{on} \textless{}b\textgreater{}"
        r"\$\#\&\textasciitilde{}\textasciicircum{} -{}- \textasciigrave{}z\textasciigrave{}"
        r" \hfill(a\_b)"
    )
    assert "<b>on</b> &lt;b&gt;$#&amp;" in as_html([example_of(hit)])
