"""Real files, through JSON and back, compared without our own readers."""

from collections import Counter

import cassis
import pytest
import udapi
from lxml import etree
from samples import spans_by_chain, through

import glozz_io
from glozz_io.formats.glozz.items import corpus_hash
from glozz_io.formats.inception import layers

T = "{http://www.tei-c.org/ns/1.0}"
ID = "{http://www.w3.org/XML/1998/namespace}id"


def read(path):
    return glozz_io.read(path, on_diagnostic=lambda _: None)


def canonical(element, ordered=True):
    children = [canonical(child, ordered or child.tag == "positioning") for child in element]
    keeps_order = ordered and not element.xpath("start")
    return (
        element.tag,
        sorted(element.items()),
        (element.text or "").strip(),
        children if keeps_order else sorted(children),
    )


def test_glozz_pairs(corpora, tmp_path):
    paths = sorted(corpora.glob("ancor-glozz/*/aa_fichiers/*.aa"))
    assert len(paths) == 239
    for path in [*paths, *corpora.glob("samples/glozz-other/*.aa")]:
        glozz_io.write(read(path), tmp_path / "t.json")
        glozz_io.write(read(tmp_path / "t.json"), tmp_path / "t.aa", strict=True)
        ac = str(path.with_suffix(".ac")).replace("aa_fichiers", "ac_fichiers")
        assert (tmp_path / "t.ac").read_bytes() == (corpora / ac).read_bytes()
        before, after = (etree.parse(p).getroot() for p in (path, tmp_path / "t.aa"))
        assert after[0].get("corpusHashcode") == corpus_hash((corpora / ac).read_bytes())
        items = [
            sorted(canonical(e, False) for e in root.xpath("unit|relation|schema"))
            for root in (before, after)
        ]
        assert items[0] == items[1], path


def tei_content(path):
    root = etree.parse(path, etree.XMLParser(remove_blank_text=True, collect_ids=False)).getroot()
    content = {part: etree.tostring(root.find(T + part)) for part in ("teiHeader", "text")}
    for item in root.iter(T + "span", T + "link"):
        kind, values = item.getparent().get(T + "subtype"), dict(item.attrib)
        if kind in ("chain", "mention.discontinuous"):
            values[T + "target"] = sorted(set(values[T + "target"].split()))
        content[item.get(ID)] = kind, values
    return content | {fs.get(ID): etree.tostring(fs) for fs in root.iter(T + "fs")}


def test_tei_files(corpora, tmp_path):
    dev, train = (sorted(corpora.glob(f"ancor-tei/{part}/*.tei")) for part in ("dev", "train"))
    assert (len(dev), len(train)) == (53, 265)
    for path in [*dev, *train[::4], *corpora.glob("samples/tei-other-layout/*")]:
        glozz_io.write(read(path), tmp_path / "t.json")
        glozz_io.write(read(tmp_path / "t.json"), tmp_path / "t.tei", strict=True)
        before, after = tei_content(path), tei_content(tmp_path / "t.tei")
        assert [key for key in before | after if before.get(key) != after.get(key)] == [], path


@pytest.mark.parametrize(
    ("path", "format", "documents", "mentions"),
    [
        ("democrat", "conll", 46, 7032),
        ("samples/corefud", "conllu", 2, 11),
        ("samples/txm", "tei", 3, 101),
    ],
)
def test_written_corpora(corpora, tmp_path, path, format, documents, mentions):
    found = read(corpora / path)
    assert (len(found), sum(len(d.mentions) for d in found)) == (documents, mentions)
    for number, document in enumerate(found):
        again = through(document, tmp_path / str(number), format)
        assert (again.text, spans_by_chain(again)) == (document.text, spans_by_chain(document))


def test_the_glozz_release_counts_each_document_once(corpora):
    ids = [document.id for document in read(corpora / "ancor-glozz")]
    files = corpora.glob("ancor-glozz/*/*/*")
    assert sorted(ids) == sorted({f"{path.parent.parent.name}-{path.stem}" for path in files})


def letters(document, name):
    return "".join(
        "".join(document.text[a:b].split())
        for m in document.mentions
        if m.id == name
        for a, b in m.spans
    )


def test_udapi_reads_dev_with_the_same_entities(dev, tmp_path):
    losses = glozz_io.write(dev, tmp_path / "dev.conllu")
    entities = udapi.Document(str(tmp_path / "dev.conllu")).coref_entities
    found = Counter(
        tuple(sorted("".join(w.form for w in m.words) for m in e.mentions)) for e in entities
    )
    expected = Counter(
        tuple(sorted(letters(d, name) for name in chain)) for d in dev for chain in d.chains
    )
    assert (expected - found).total() == losses.get("mentions that brackets cannot express", 0)
    assert found.total() == expected.total()


def test_cassis_reads_dev_with_inceptions_type_system(dev, corpora, tmp_path):
    types = cassis.load_typesystem(corpora / "samples/inception/INCEpTION_TypeSystem.xml")
    for document in dev[::6]:
        glozz_io.write(document, tmp_path / "t.xmi")
        links = cassis.load_cas_from_xmi(tmp_path / "t.xmi", types).select(layers.LINK)
        expected = [m.spans[0] for m in document.mentions if m.referring and len(m.spans) == 1]
        assert sorted((link.begin, link.end) for link in links) == sorted(expected)
