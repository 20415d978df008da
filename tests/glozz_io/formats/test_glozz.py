import unicodedata

import pytest
from lxml import etree
from samples import chains_of, rich_document, span_of, spans_by_chain, through

import glozz_io
from glozz_io import FormatError
from glozz_io.formats.glozz.items import corpus_hash

AC = (
    '</Turn><Turn speaker="spk1" startTime="1" endTime="2.5"><Sync time="1"/>le thé &amp; '
    '<Sync time="2"/>le café</Turn><Turn speaker="spk2 spk1"><Who nb="1"/>ils sont chauds'
    '<Who nb="2"/>il faut attendre</Turn>'
)


def item(kind, name, type_, positioning, features=""):
    return (
        f'<{kind} id="{name}"><positioning>{positioning}</positioning><characterisation>'
        f"<type>{type_}</type><featureSet>{features}</featureSet></characterisation></{kind}>\n"
    )


def unit(name, span, type_="N", features=""):
    start, end = (f'<singlePosition index="{n}"/>' for n in span)
    return item("unit", name, type_, f"<end>{end}</end><start>{start}</start>", features)


def relation(name, type_, *ends):
    return item("relation", name, type_, "".join(f'<term id="{end}"/>' for end in ends))


def schema(name, *parts):
    return item("schema", name, "default", "".join(f'<embedded-unit id="{p}"/>' for p in parts))


def aa(*items, code=""):
    return f'<annotations>\n<metadata corpusHashcode="{code}"/>\n{"".join(items)}</annotations>'


def test_offsets_count_the_markup_and_the_text_has_none(read_file):
    both = AC.index("le thé"), AC.index("café") + 4
    annotations = aa(
        relation("r", "ANAPHORE", "ils", "both"),
        relation("s", "ASSOC", "tea", "both"),
        unit("both", both),
        unit("tea", span_of(AC, "le thé")),
        unit("ils", span_of(AC, "ils"), "PR"),
        unit("il", span_of(AC, "il", 1), "PR", '<feature name="DEF">EXPL</feature>'),
    )
    document = read_file({"aa_fichiers/t.aa": annotations, "ac_fichiers/t.ac": AC})
    assert document.text == "le thé & le café\nils sont chauds\nil faut attendre"
    assert [u.speaker for u in document.utterances] == ["spk1", "spk2", "spk1"]
    assert chains_of(document) == [["le thé & le café", "ils"], ["le thé"]]
    assert [m.id for m in document.mentions if not m.referring] == ["il"]
    assert read_file.said == ""


def test_a_schema_is_one_more_mention(read_file):
    text = "la carte euh bleue ou verte"
    annotations = aa(
        unit("a", span_of(text, "la carte")),
        unit("b", span_of(text, "verte"), "NULL"),
        unit("c", span_of(text, "euh bleue"), "NULL"),
        schema("far", "b", "a"),
        schema("near", "c", "a"),
        schema("none"),
    )
    document = read_file({"t.aa": annotations, "t.ac": text})
    assert chains_of(document) == [["la carte … verte"], ["la carte euh bleue"], ["la carte"]]
    assert 't.aa:8: schema "none" is empty' in read_file.said


def test_offsets_are_utf16(read_file, tmp_path):
    document = read_file({"t.aa": aa(unit("a", (3, 10))), "t.ac": "😀 le chat"})
    assert document.mentions[0].spans == [(2, 9)]
    document.source.clear()
    assert through(document, tmp_path, "glozz").mentions[0].spans == [(2, 9)]


@pytest.mark.parametrize(
    ("span", "read_as", "defect"),
    [
        ((AC.index("e café"), AC.index("café") + 4), ["le café"], "inside a word"),
        ((AC.index("ils"), AC.index("ils") + 5), ["ils"], "inside a word"),
        ((AC.index("ils"), AC.index("ils") + 4), ["ils"], "white space"),
        ((AC.index("ils") - 3, AC.index("ils") + 3), ["ils"], "inside markup"),
        ((9, 14), None, "inside markup"),
        ((AC.index("thé"),) * 2, None, "is empty"),
    ],
)
def test_dirty_spans_are_repaired_with_a_warning_and_written_back_as_they_were(
    read_file, tmp_path, span, read_as, defect
):
    document = read_file({"t.aa": aa(unit("a_1", span)), "t.ac": AC})
    assert chains_of(document) == ([read_as] if read_as else [])
    assert read_file.said.startswith('t.aa:3: unit "a_1"') and defect in read_file.said
    glozz_io.write(document, tmp_path / "out.aa")
    assert etree.parse(tmp_path / "out.aa").xpath("//@index") == [str(n) for n in span]


def test_other_defects_are_reported(read_file):
    items = unit("a", (0, 2)), unit("b", (0, 2)), relation("r", "DIRECTE", "a", "zz")
    read_file({"t.aa": aa(*items, code="1-1"), "t.ac": "il dort"})
    for defect in ("t.aa:2: wrong hash", 't.aa:4: mention "b" duplicates', "t.aa:5: relation"):
        assert defect in read_file.said


def test_a_wrong_or_missing_partner(read_file):
    with pytest.raises(FormatError, match=r"lone\.ac is missing"):
        read_file({"lone.aa": aa()})
    with pytest.raises(FormatError, match=r't\.aa:3: unit "u7" ends at 99, but .*t\.ac has 7 '):
        read_file({"t.aa": aa(unit("u7", (0, 99))), "t.ac": "il dort"})
    assert not read_file({"raw.ac": AC}).annotated.mentions
    assert "raw.aa is missing" in read_file.said


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: unicodedata.normalize("NFD", text).encode(),
    ],
)
def test_an_ac_saved_again_keeps_its_spans(read_file, save):
    text = "été\nété\nle café"
    annotations = aa(unit("a", span_of(text, "le café")), code=corpus_hash(text.encode()))
    document = read_file({"t.aa": annotations, "t.ac": save(text)})
    assert (document.text, chains_of(document)) == (text, [["le café"]])


def test_the_hash_is_the_length_and_the_product_of_the_bytes():
    assert corpus_hash("été".encode()) == f"5-{195 * 169 * 116 * 195 * 169 % 99_999_999}"


def test_a_document_from_elsewhere_is_written_in_ancors_scheme(tmp_path):
    original = rich_document()
    again = through(original, tmp_path, "glozz")
    assert (again.text, again.utterances) == (original.text, original.utterances)
    assert spans_by_chain(again) == spans_by_chain(original)
    assert [(r.id, r.type) for r in again.relations] == [(r.id, r.type) for r in original.relations]
    scheme = etree.parse(tmp_path / "glozz/école.aam")
    assert {"N", "PR", "ANAPHORE", "ASSOC"} <= set(scheme.xpath("//type/@name"))
    assert etree.parse(tmp_path / "glozz/école.aa").xpath("count(//type[.='paragraph'])") == 2


def test_chains_without_relations_get_typed_ones(read_file, tmp_path):
    rows = ["le\t(1", "chat\t1)", "il\t(1)", "ce\t(1", "chat\t1)", "la\t(1", "bête\t1)"]
    again = through(read_file({"t.conll": "\n".join(rows)}), tmp_path, "glozz")
    assert [r.type for r in again.relations] == ["ANAPHORE", "DIRECTE", "INDIRECTE"]
    assert [m.type for m in again.mentions] == ["N", "PR", "N", "N"]


def test_integrated_xml(read_file):
    content = f"""<ANCOR>\r\n <Trans><Turn speaker="spk1">\r\n  <anchor id="a">\r\n le nom de l'
      <anchor id="b">île</anchor>\r\n </anchor>\r\n <anchor id="c">il</anchor> plaît</Turn></Trans>
      <annotations>{"".join(item("unit", name, "N", "") for name in "abcd")}
      {relation("r", "ANAPHORE", "c", "a")}</annotations></ANCOR>"""
    assert chains_of(read_file({"t.xml": content})) == [["le nom de l'île", "il"], ["île"]]
    assert 'unit "d" has no position' in read_file.said


def test_a_transcriber_file_becomes_a_one_line_utf8_ac(read_file, tmp_path):
    content = """<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE Trans SYSTEM "trans-14.dtd">
    <Trans>\n<Turn speaker="spk1">\n<Sync time="0"/>\nl'été
<Event desc="pf"/>\ndéjà\n</Turn></Trans>"""
    document = read_file({"t.trs": content.encode("latin-1")})
    assert through(document, tmp_path, "glozz").text == document.text == "l'été déjà"
    written = (tmp_path / "glozz/t.ac").read_text("utf-8")
    assert '<Event desc="pf"/>' in written and "\n" not in written
