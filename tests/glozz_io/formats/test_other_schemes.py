"""Coreference as other tools write it, and edits that have to survive a conversion."""

import subprocess
import sys
import zipfile

import pytest
from lxml import etree
from samples import chains_of, rich_document

import glozz_io
import model
from glozz_io import Document, Relation
from glozz_io.document import set_chains, unannotated

TEXT = "Max suit Ana. Il rit."
CHAINS = [["Max", "Il"], ["Ana"]]
UNITS = [(0, 3, "Max"), (9, 12, "Ana"), (14, 16, "Max")]


def glozz(kind):
    units = "".join(
        f'<unit id="a_{start}"><characterisation><type>{kind}</type><featureSet>'
        f'<feature name="REF">{name}</feature></featureSet></characterisation><positioning>'
        "<start><singlePosition "
        f'index="{start}"/></start><end><singlePosition index="{end}"/></end></positioning></unit>'
        for start, end, name in UNITS
    )
    return {"t.aa": f"<annotations>{units}</annotations>", "t.ac": TEXT}


def xmi(values, last="", others=""):
    spans = "".join(
        f'<c:Span xmi:id="{20 + start}" begin="{start}" end="{end}" entity="{value}" '
        f"{last if start == 14 else ''}/>"
        for (start, end, _), value in zip(UNITS, values, strict=True)
    )
    return {
        "t.xmi": '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
        f'xmlns:c="http:///c.ecore">{spans}{others}<cas:Sofa xmi:id="1" sofaString="{TEXT}"/>'
        "</xmi:XMI>"
    }


def conllu(header, *cells):
    rows = zip(["Max", "Ana", "Il"], cells, strict=True)
    lines = (f"{n}\t{word}" + "\t_" * 7 + f"\t{misc}" for n, (word, misc) in enumerate(rows, 1))
    return {"t.conllu": "\n".join(["# newdoc id = t", header, *lines, ""])}


ARC = '<c:Coref xmi:id="9" begin="0" end="3" Governor="34" Dependent="20"/>'
TYPED = "Entity=(person-1)", "Entity=(person-2)", "Entity=(person-1)"
BRAT = "T1\tPER 0 3\tMax\nT2\tPER 9 12\tAna\nT3\tPER 14 16\tIl\n"


@pytest.mark.parametrize(
    "files",
    [
        {"t.sacr": '#title:t\n\n{Max:EN="p PER" Max} suit {M2 Ana}. {Max Il} rit.'},
        {"t.ann": BRAT + "R1\tCoreference Arg1:T1 Arg2:T3", "t.txt": TEXT},
        {"t.txt": TEXT, "t.ann": BRAT + "*\tEquiv T1 T3"},
        glozz("MENTION"),
        xmi(["PER"] * 3, others=ARC),
        xmi(["lieu"] * 3, 'antecedent="7"', '<c:L xmi:id="7" role="coref" target="20"/>'),
        conllu("# global.Entity = entity-GRP", *TYPED),
        {"t.conll": "#begin document (t)\nMax\t(1)\nAna\t(2)\nIl\t(1)\n#end document"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_chains_are_those_that_the_file_means(read_file, files):
    assert chains_of(read_file(files)) == CHAINS


@pytest.mark.parametrize(
    ("files", "remedy", "options"),
    [
        (xmi(["being"] * 3, others=ARC), "--layer c.Span:- for types", {"layer": "Span:-"}),
        (conllu("", *TYPED), "global.Entity", None),
        ({"t.ann": BRAT, "t.txt": " " + TEXT}, "other line ends", None),
    ],
)
def test_a_file_with_two_readings_is_refused(read_file, files, remedy, options):
    with pytest.raises(glozz_io.FormatError, match=remedy):
        read_file(files)
    assert options is None or chains_of(read_file(files, **options)) == CHAINS


@pytest.mark.parametrize("files", [glozz("Ref"), conllu("", "ClusterId=c1", "ClusterId=c2", "_")])
def test_what_is_not_taken_is_warned_of_and_refused_if_strict(read_file, maillon, files):
    assert not read_file(files).annotated.mentions
    code, _, said = maillon("convert", name := next(iter(files)))
    assert (code, said.count("warning:")) == (0, 1)
    assert maillon("convert", name, "--strict")[:2] == (1, "")


def test_mention_type_names_the_units_and_glozz_output_keeps_their_scheme(read_file, tmp_path):
    document = read_file(glozz("Ref"), mention_types=["Ref"])
    assert chains_of(document) == CHAINS
    document = read_file(glozz("MENTION"))
    set_chains(document, [["a_9", "a_14"]])
    glozz_io.write(document, tmp_path / "o.aa")
    assert chains_of(glozz_io.read(tmp_path / "o.aa")[0]) == [["Max"], ["Ana", "Il"]]


def test_a_hashtag_is_a_word_and_an_underscore_parts_brackets(read_file):
    rows = "#begin document (t)\n#mon\t(1_(2)\nchat\t1)\nje\t(2)\n#end document"
    assert chains_of(read_file({"t.conll": rows})) == [["#mon chat"], ["#mon", "je"]]


def test_txm_is_written_and_read_in_each_layout(read_file, tmp_path):
    glozz_io.write(read_file(glozz("MENTION")), tmp_path / "c/texts", "txm")
    (tmp_path / "c/annotations").mkdir()
    urs = (tmp_path / "c/texts/t-urs.xml").rename(tmp_path / "c/annotations/t-urs.xml")
    for schema in (tree := etree.parse(urs)).findall(".//{*}link"):
        schema.getparent().remove(schema)
    tree.write(urs)
    with zipfile.ZipFile(tmp_path / "c.urs", "w") as archive:
        for path in (tmp_path / "c").rglob("*.xml"):
            archive.write(path, path.relative_to(tmp_path))
    assert [chains_of(d) for p in ("c", "c.urs") for d in glozz_io.read(tmp_path / p)] == [
        CHAINS
    ] * 2


def test_a_placeholder_ref_joins_nothing(corpora):
    documents = glozz_io.read(corpora / "samples/txm", on_diagnostic=print)
    assert all(2 * len(document.chains) > len(document.mentions) for document in documents)


@pytest.mark.parametrize("end", ["tei", "aa", "conllu", "conll", "eaf"])
def test_edits_survive_the_source_format(tmp_path, end):
    def through(document, name):
        glozz_io.write(document, tmp_path / f"{name}.{end}")
        return glozz_io.read(tmp_path / f"{name}.{end}", on_diagnostic=print)[0]

    document = through(rich_document(), "first")
    for utterance in document.utterances:
        utterance.speaker = f"X{len(utterance.speaker)}"
    first, *_, last = (m for m in document.mentions if m.referring and len(m.spans) == 1)
    document.relations.append(Relation("stale", "ANAPHORE", last.id, first.id))
    set_chains(document, [])
    for mention in document.mentions:
        mention.entity = "nommé" if mention is first else None
    again = through(document, "second")
    assert {u.speaker for u in again.utterances} == {u.speaker for u in document.utterances}
    assert max(map(len, again.chains)) == 1
    assert end == "conll" or "nommé" in {mention.entity for mention in again.mentions}
    assert not through(Document("t", TEXT, annotated=unannotated()), "bare").annotated.mentions


def test_corefud_keeps_comments_and_passes_the_validator(read_file, tmp_path):
    treeless = read_file(conllu("# note = gardée", "Gloss=x", "_", "_"))
    glozz_io.write([treeless, rich_document()], tmp_path / "o.conllu")
    assert all(
        x in (tmp_path / "o.conllu").read_text("utf-8") for x in ("# note = gardée", "Gloss=x")
    )
    glozz_io.write(rich_document(), tmp_path / "o.conllu")
    validator = "import sys, udtools.cli; sys.exit(udtools.cli.main())"
    command = [sys.executable, "-c", validator, "--lang=fr", "--level=2", "--coref"]
    result = subprocess.run([*command, tmp_path / "o.conllu"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_head_comes_from_the_tree(read_file, tmp_path):
    rows = "1\tvieil\t_\tADJ\t_\t_\t2\tamod\t_\t_\n2\tami\t_\tNOUN\t_\t_\t0\troot\t_\t_\n"
    document = read_file({"t.conllu": rows})
    document.mentions = [glozz_io.Mention("m", [(0, 9)])]
    glozz_io.write(document, tmp_path / "o.conllu")
    assert "--2" in (tmp_path / "o.conllu").read_text("utf-8")


def test_a_spelt_out_contraction_scores_as_the_word(read_file):
    spelt = read_file({"a.conll": "près\t-\nde\t-\nle\t(1\nlac\t1)\n"})
    whole = read_file({"b.conll": "près\t-\ndu\t(1\nlac\t1)\n"})
    for result in (model.score(spelt, whole), model.score(whole, spelt)):
        assert (result.scores["mentions"].f1, result.warnings) == (1, [])


def test_glozz_output_is_one_line_of_paragraphs_credited_to_its_author(read_file, tmp_path):
    document = read_file({"t.sacr": "{A Max} rit.\n\n{A Il} part."})
    document.annotator = "anna"
    glozz_io.write(document, tmp_path / "o.aa")
    assert (tmp_path / "o.ac").read_text("utf-8") == "Max rit.  Il part."
    tree = etree.parse(tmp_path / "o.aa")
    assert tree.xpath("//unit[.//type='paragraph']//@index") == ["0", "9", "9", "10", "10", "18"]
    assert set(tree.xpath("//*[characterisation/type!='paragraph']//author/text()")) == {"anna"}
    assert glozz_io.read(tmp_path / "o.aa")[0].text == document.text


def test_an_output_that_maillon_cannot_write_makes_no_folder(tmp_path):
    with pytest.raises(glozz_io.UsageError, match=r"writes no \.pdf"):
        glozz_io.write(rich_document(), tmp_path / "x.pdf")
