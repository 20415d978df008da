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
from glozz_io.document import VOTES, Coverage, Hint, Scheme, StoredEntity, Utterance, set_chains
from glozz_io.files.registry import WRITABLE
from glozz_io.text.segmentation import segmented
from maillon.publishing.free_text import without_free_text
from maillon.publishing.pseudonyms import pseudonymised
from maillon.publishing.search import Search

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
    document.author = "Secret"
    document.mentions[0].metadata[VOTES] = "Secret: no mention"
    document.stored_entities = [StoredEntity("secret", name="Secret")]
    document.stored_entities.append(StoredEntity("secret-zoe", document.mentions[0].id))
    document.hints = [Hint([(0, 6)], "secret")]
    document.rejected.merges = [("secret", "secret-zoe")]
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
        ("name;replacement\nMarc Petit;X\n", '"Marc" may be Marc Petit:\n.*line 1: .*« Marc » à'),
        ("name;replacement\nZoé;Eva\nMarc,Luc\n", "n.csv:3: .* in two cells"),
        ("name;replacement\nMarc\tLuc;\n", "n.csv:2: .* in two cells"),
        ("name;replacement\nMarc Luc\n", "n.csv:2: .* in two cells"),
        ("name;replacement\nMarc;;Luc\n", 'n.csv:2: "Luc" is in the wrong column'),
        ("name;replacement;kind\nMarc;;Luc\n", 'n.csv:2: "Luc" is in the wrong column'),
        ('name;replacement\n"Zoé;Eva\nMarc";Luc\n', "n.csv:2: a cell runs over"),
        ("Marc;Luc\nname;replacement\nZoé;Eva\n", "n.csv:1: stands above the header"),
        ("name;replacement\n;Luc\n", "n.csv:2: .* replaces no name"),
    ],
)
def test_a_doubt_about_a_name_writes_nothing(publish, tmp_path, names, cause):
    code, _, said = publish(names=names)
    assert code == 1 and re.search(cause, said)
    assert not (tmp_path / "out").exists()


def test_a_name_that_the_format_uses_too_is_no_leak(publish):
    assert publish(names="name;replacement\nPerson;X\nBody;Y\n")[0] == 0


def test_each_row_has_its_count(publish):
    said = publish(names=NAMES + "Gaston;Paul\nBrest;Brest\n")[2]
    assert "Marc → Jean Le Gall: 3 replaced" in said
    assert "Brest: 1 kept" in said
    assert "check their spelling: Gaston" in said


def test_no_name_is_left_in_the_scheme_or_the_readme(maillon, tmp_path):
    document = annotated()
    document.scheme = Scheme(["PER", "ami_de_Zoé"], features={"lien avec Zoé": ["fils de Zoé"]})
    document.scheme.relation_features = {"selon": ["Zoé"]}
    document.mentions[0].features["lien avec Zoé"] = "fils de Zoé"
    document.relations[0].type = "vu par Zoé"
    glozz_io.write(document, tmp_path / "d.json")
    (tmp_path / "n.csv").write_text(NAMES, "utf-8")
    assert maillon("publish", "d.json", "-o", "chez-zoe", "--names", "n.csv")[0] == 0
    for path in (tmp_path / "chez-zoe").iterdir():
        assert not re.search("(?i)zo[eé]", path.read_text("utf-8")), path
    (published,) = glozz_io.read(tmp_path / "chez-zoe")
    assert published.mentions[0].features["lien avec Eva"] == "fils de Eva"


def test_an_author_with_a_listed_name_needs_a_row(publish, tmp_path):
    code, _, said = publish("--author", "Marc Bloch")
    assert code == 1 and 'README.md: would still hold "Marc"' in said
    assert publish("--author", "Marc Bloch", names=NAMES + "Marc Bloch;Marc Bloch\n")[0] == 0
    assert "Marc Bloch" in (tmp_path / "out/README.md").read_text("utf-8")


@pytest.mark.parametrize("is_declared", [True, False])
def test_free_text_is_published_only_when_asked_for(maillon, tmp_path, is_declared):
    document = annotated()
    document.scheme = Scheme(features={"NOTE": []}) if is_declared else None
    document.mentions[0].features["NOTE"] = "boulangère" if is_declared else "voisine de Marc"
    document.relations[0].features["avis"] = "ce sont les deux gérants du café"
    glozz_io.write(document, tmp_path / "d.json")
    (tmp_path / "n.csv").write_text("name;replacement\nMarc;Luc\n", "utf-8")
    command = "publish", "d.json", "-o", "out", "--names", "n.csv", "--to", "json"
    assert "without --free-text: NOTE, avis" in maillon(*command)[2]
    (published,) = glozz_io.read(tmp_path / "out")
    assert published.mentions[0].features == annotated().mentions[0].features
    assert published.relations[0].features == {}
    maillon(*command, "--free-text")
    (published,) = glozz_io.read(tmp_path / "out")
    assert published.mentions[0].features["NOTE"] in ("boulangère", "voisine de Luc")


def run_on(maillon, tmp_path, document, rows=""):
    glozz_io.write(document, tmp_path / "d.json")
    (tmp_path / "n.csv").write_text(f"name;replacement\n{rows}", "utf-8")
    code, _, said = maillon("publish", "d.json", "-o", "out", "--names", "n.csv")
    assert code == 0
    return said, (tmp_path / "out/README.md").read_text("utf-8")


def test_the_run_shows_the_words_that_it_left_and_the_unsure_elisions(maillon, tmp_path):
    document = segmented("d", "voilà une rose pour la Rose")
    said, _ = run_on(maillon, tmp_path, document, "Rose;Anne")
    assert re.search(r'"rose" was taken for an ordinary word.*\n  d, line 1: .*une « rose »', said)
    assert re.search(r"may not fit the new name.*\n  d, line 1: .*la « Rose ».* → Anne", said)


def test_two_mentions_in_one_replaced_address_become_one(maillon, tmp_path):
    document = segmented("d", "à lea.roy@exemple.fr")
    document.mentions = [Mention("a", [(2, 5)]), Mention("b", [(6, 9)])]
    set_chains(document, [])
    said, _ = run_on(maillon, tmp_path, document, "lea.roy@exemple.fr;COURRIEL")
    assert "left out 1 mention" in said
    assert maillon("check", "out")[0] == 0


def test_it_says_how_far_the_work_has_got(maillon, tmp_path):
    document = segmented("d", "il dort\nelle rit\non part")
    disputed = Mention("a", [(0, 2)], doubtful=True, metadata={VOTES: "Ana: no mention"})
    document.mentions = [
        disputed,
        Mention("b", [(8, 12)], suggested=True),
        Mention("c", [(17, 19)]),
    ]
    document.annotated = Coverage(ranges=[(0, 7)])
    set_chains(document, [])
    said, readme = run_on(maillon, tmp_path, document)
    for fact in ("through 2 of 6 words", "confirmed: 1 of 3 mentions", "disagreed on 1 mention"):
        assert fact in said and fact in readme
    assert "- Mentions: 1\n" in readme


def test_a_corpus_that_only_a_model_annotated_is_labelled(maillon, tmp_path):
    document = segmented("d", "il dort")
    document.mentions = [Mention("a", [(0, 2)], suggested=True)]
    document.annotated = Coverage()
    set_chains(document, [])
    said, readme = run_on(maillon, tmp_path, document)
    assert "Only a model annotated" in said and "Only a model annotated" in readme
    assert "- Mentions: 1\n" in readme


def test_a_work_folder_is_called_so(publish, tmp_path):
    glozz_io.write(annotated(), tmp_path / "out/work.json")
    code, _, said = publish("--overwrite")
    assert code == 1 and "out: is an annotator's work folder" in said


def test_numbers_are_no_free_text():
    mentions = [Mention(f"m{n}", [(0, 1)], features={"distance": str(n)}) for n in range(50)]
    assert without_free_text([Document("d", "a", mentions=mentions)])[1] == []


def test_names_lists_what_stands_beside_the_text(maillon, tmp_path):
    text = "Ana : écris à a.b@exemple.fr ou au 0612345678 ou au +33 2 38 00 00 01 pour le maire\n"
    document = Document("visite_Tessier", text, [Utterance(6, len(text) - 1, "Ana")])
    features = {"NOTE": "c'est M. Vidal", "EN": "PERS"}
    document.mentions = [
        Mention("kmorel_12", [(6, 11)], entity="maire_lebrun", features=features),
        Mention("m2", [(12, 13)], entity="Odile Faure"),
    ]
    glozz_io.write(document, tmp_path / "d.json")
    maillon("names", "d.json", "-o", "n.csv", "--no-model")
    rows = [line.split(";") for line in (tmp_path / "n.csv").read_text("utf-8").splitlines()[1:]]
    assert {row[0]: row[2] for row in rows} == {
        "Ana": "speaker",
        "a.b@exemple.fr": "e-mail",
        "06 12 34 56 78": "telephone",
        "'+33 2 38 00 00 01": "telephone",
        "visite": "id",
        "Tessier": "id",
        "kmorel": "id",
        "lebrun": "label",
        "Odile Faure": "label",
        "Vidal": "feature",
    }
    assert (
        "numbers: +33 2 38 00 00 01, 0612345678, a.b@" in maillon("publish", "d.json", "-o", "a")[2]
    )
    filled = (f"{row[0]};X{rank}\n" for rank, row in enumerate(rows))
    (tmp_path / "n.csv").write_text("name;replacement\n" + "".join(filled), "utf-8")
    assert maillon("publish", "d.json", "-o", "out", "--names", "n.csv", "--free-text")[0] == 0
    held = "".join(path.name + path.read_text("utf-8") for path in (tmp_path / "out").glob("*.xml"))
    assert not re.search("Ana|exemple|061234|38 00|Tessier|kmorel|lebrun|Faure|Vidal", held)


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
    result = pseudonymised(document, Search({"Li Na": "Z", "Ana": "Bo de X"}))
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
