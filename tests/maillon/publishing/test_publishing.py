import hashlib
import os
import re
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from own_scheme import annotated, content_of
from samples import rich_document, through

import glozz_io
from glozz_io import Document, Mention
from glozz_io.document import set_chains
from glozz_io.files.registry import WRITABLE
from glozz_io.text.segmentation import segmented
from maillon.publishing.pseudonyms import pseudonymised
from maillon.publishing.replacements import Replacements

NAMES = "name;replacement\nHélène Roux;Ida\nMarc;Jean Le Gall\nZoé;Eva\nYann;\n"


@pytest.fixture
def publish(maillon, tmp_path):
    document = annotated()
    for mention in document.entities[1].mentions:
        mention.entity = "MonsieurMarc"
    document.mentions[0].entity = "fille_de_roux"
    document.mentions[0].features["CONTENT"] = unicodedata.normalize("NFD", "Zoé")
    document.mentions[0].metadata["author"] = "Secret"
    document.relations[0].id = "zoe_1"
    document.source["markup"] = {"text": "Secret"}
    glozz_io.write(document, tmp_path / "d.json")

    def run(*options, names=NAMES):
        (tmp_path / "n.csv").write_text(names, "cp1252")
        return maillon("publish", "d.json", "-o", "out", "--names", "n.csv", *options)

    return run


@pytest.mark.parametrize("format", WRITABLE)
def test_no_file_holds_a_name_or_a_hidden_original(publish, tmp_path, format):
    code, _, said = publish("--to", format)
    assert code == 0 and "can miss some" in said
    for path in (tmp_path / "out").iterdir():
        held = unicodedata.normalize("NFC", path.name + path.read_text("utf-8"))
        assert not re.search(r"(?i)h[eé]l[eè]ne|roux|marc(?![a-z])|zo[eé]|secret", held), path
    for line in (tmp_path / "out/SHA256SUMS").read_text("utf-8").splitlines():
        digest, name = line.split("  ")
        assert hashlib.sha256((tmp_path / "out" / name).read_bytes()).hexdigest() == digest


def test_offsets_and_chains_follow(publish, tmp_path):
    publish("--author", "Équipe A", "--licence", "CC BY 4.0", "--title", "Corpus B")
    (published,) = glozz_io.read(tmp_path / "out")
    assert published.text.startswith("Ida : hier Eva a vu Jean Le Gall à Brest.")
    assert content_of(published)[1:] == content_of(annotated())[1:]
    marc = published.entities[1]
    assert [published.text_of(m) for m in marc.mentions] == ["Jean Le Gall", "le", "JEAN LE GALL"]
    assert [turn.speaker for turn in published.utterances] == ["Ida", "Yann", "Ida"]
    for name in ("README.md", "entretien-ida.xml"):
        text = (tmp_path / "out" / name).read_text("utf-8")
        assert all(part in text for part in ("Équipe A", "CC BY 4.0", "Corpus B"))


def test_publishing_again_leaves_no_earlier_file_and_takes_nobodys(publish, tmp_path):
    assert "no name was replaced" in publish(names="name;replacement\n")[2]
    assert publish()[0] == 0
    assert [path.name for path in (tmp_path / "out").glob("*.xml")] == ["entretien-ida.xml"]
    (tmp_path / "out/notes.txt").write_text("mine")
    code, _, said = publish("--overwrite")
    assert code == 1 and "notes.txt: is no part of the corpus" in said


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("Marc;Luc\n", 'needs the columns "name" and "replacement"'),
        ("name;replacement\nMarc;Luc\nMARC;Léo\n", "n.csv:3: .* another replacement on line 2"),
        ("name;replacement\nMarc;Zoé\nZoé;Eva\n", 'n.csv:2: "Zoé" holds "Zoé"'),
        ("name;replacement\nLieu;X\n", 'would still hold "Lieu"'),
        ("name;replacement\ncherchait Yann;X\n", 'would still hold "cherchait Yann"'),
    ],
)
def test_a_doubt_about_a_name_writes_nothing(publish, tmp_path, names, cause):
    code, _, said = publish(names=names)
    assert code == 1 and re.search(cause, said)
    assert not (tmp_path / "out").exists()


def test_a_name_that_the_format_uses_too_is_no_leak(publish):
    assert publish(names="name;replacement\nPerson;X\nBody;Y\n")[0] == 0


def test_other_words_are_left_alone():
    text = (
        "A : il a vu Marie, son mari, marié, et Aimé qu'il aime\nET : et AIME, Jean-Marie\nA : oui"
    )
    names = Replacements({"A": "L1", "ET": "L2", "Marie": "Lou", "Aimé": "Tom"})
    assert pseudonymised(segmented("d", text), names).text == (
        "L1 : il a vu Lou, son mari, marié, et Tom qu'il aime\nL2 : et TOM, Jean-Lou\nL1 : oui"
    )


def test_the_readme_says_what_a_model_predicted(maillon, tmp_path):
    document = annotated()
    document.mentions[0].score, document.model = 0.5, "ancor"
    glozz_io.write(document, tmp_path / "d.json")
    maillon("publish", "d.json", "-o", "out")
    assert "- Mentions: 10.0% of 10" in (tmp_path / "out/README.md").read_text("utf-8")
    assert glozz_io.read(tmp_path / "out")[0].mentions[0].score == 0.5


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.sampled_from(["Li Na", "Na", "d'Ana", "et", "\n", "ANA-Li", "😀", "\r\n"])),
    st.data(),
)
def test_any_mention_stays_in_its_text_and_comes_back_from_tei(tmp_path_factory, words, data):
    document = segmented("d", " ".join(["bon", *words]))
    ends = st.lists(st.sampled_from(document.tokens), min_size=2, max_size=2).map(sorted)
    spans = {(first[0], last[1]) for first, last in data.draw(st.lists(ends, max_size=4))}
    document.mentions = [Mention(f"m{n}", [span]) for n, span in enumerate(sorted(spans))]
    set_chains(document, [[mention.id for mention in document.mentions[:2]]])
    result = pseudonymised(document, Replacements({"Li Na": "Z", "Ana": "Bo de X"}))
    assert not re.search("(?i)ana|li na", result.text)
    assert [token for token in result.tokens if " " in result.text[slice(*token)]] == []
    back = through(result, tmp_path_factory.mktemp("tei"), "tei-p5")
    assert (back.text, back.mentions, back.chains) == (result.text, result.mentions, result.chains)


def test_standard_tei_holds_times_pieces_expletives_and_relations(tmp_path):
    assert through(rich_document(), tmp_path, "tei-p5") == rich_document()


@pytest.mark.skipif("TEI_ALL_RNG" not in os.environ, reason="TEI_ALL_RNG names tei_all.rng")
def test_the_standard_schema_accepts_it(tmp_path):
    schema = etree.RelaxNG(etree.parse(os.environ["TEI_ALL_RNG"]))
    documents = [
        rich_document(),
        annotated(),
        Document("empty", " "),
        replace(annotated(), id="x", mentions=[], relations=[], chains=[]),
    ]
    glozz_io.write(documents, tmp_path, "tei-p5")
    for path in tmp_path.glob("*.xml"):
        schema.assertValid(etree.parse(path))
