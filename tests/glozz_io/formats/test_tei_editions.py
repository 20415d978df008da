from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from samples import spans_by_chain

import glozz_io
from glozz_io import Coverage, Mention
from glozz_io.disk.source import Source
from glozz_io.document import set_chains
from glozz_io.files.reading import read_source
from glozz_io.files.registry import FORMATS
from glozz_io.text.segmentation import segmented


def edition(body):
    return (
        '<?xml-model href="tei_all.rng"?><TEI xmlns="http://www.tei-c.org/ns/1.0">'
        f"<teiHeader><title>Les Meuniers</title></teiHeader><text><body>{body}</body></text></TEI>"
    )


READINGS = {
    "le <app><lem>duc</lem><rdg>roi</rdg><witDetail>taché</witDetail></app> rit": "le duc rit",
    "le <app><lem/><rdg>bon</rdg></app> duc": "le duc",
    "le <app><witDetail>vu</witDetail><rdg>duc</rdg><rdg>roi</rdg></app>": "le duc",
    "le <app><rdgGrp><rdg>duc</rdg><rdg>dux</rdg></rdgGrp><rdg>roi</rdg></app>": "le duc",
    "le <app><lem>duc <app><lem>noir</lem><rdg>roux</rdg></app></lem><rdg/></app>": "le duc noir",
    'le <anchor xml:id="a"/>duc<app from="#a"><rdg>roi</rdg></app> rit': "le duc rit",
    'le duc<ref target="#n">12</ref>, lui<note xml:id="n">Jean</note>.': "le duc, lui.",
    "l'<title>Énéide</title> <seg>d</seg>ort": "l'Énéide dort",
    'la meu\n   <lb break="no"/>nière': "la meunière",
    'la meu-<lb break="no"/>\n nière': "la meunière",
    'la meu<pc>-</pc>\n<pb break="no"/><fw>12</fw>\n<lb/>nière': "la meunière",
    "la meu¬\n<fw>B ij</fw><pb/>\n<lb/>ni¬<lb/>ère": "la meunière",
    "la <hi>meu-</hi>\n<lb/>nière dit-<lb/>elle": "la meunière dit-elle",
    'son grand-<lb/>père de Saint-<lb break="no"/>Malo': "son grand-père de Saint-Malo",
    "oui -<lb/>non": "oui - non",
    "le mo\n  <ex>nsieu</ex>\n  r du lieu": "le monsieur du lieu",
    "le\n  <ex>con</ex>\n  tre et seign<ex>eur</ex>\n  du lieu": "le contre et seigneur du lieu",
    "un <expan>\n  chl\n  <ex>evalie</ex>\n  r\n</expan> vint": "un chlevalier vint",
    "<subst>\n<del>l</del>\n<add>s</add>\n</subst>on chat": "son chat",
    "<w>le</w><app><lem><w>duc</w></lem><rdg><w>roi</w></rdg></app><pc>.</pc>": "le duc.",
    "<w>la</w> <w>meu\n <lb/>nière</w>": "la meunière",
    "le duc <surplus>duc</surplus> rit": "le duc rit",
    "<persName><forename>Jean</forename><surname>Roux</surname></persName>, lui": "Jean Roux, lui",
    "le duc<listPerson><person><persName>Jean</persName></person></listPerson>": "le duc",
}


@pytest.mark.parametrize(("markup", "text"), READINGS.items())
def test_one_reading_is_taken_with_whole_words(read_file, markup, text):
    assert read_file({"t.xml": edition(f"<p>{markup}</p>")}).text == text


def test_what_was_left_out_is_said(read_file):
    body = f'<p>{next(iter(READINGS))}</p><div type="notes"><p>Voir plus haut.</p></div>'
    assert read_file({"t.xml": edition(body)}).text == "le duc rit"
    assert 'left out (2), such as "roi"' in read_file.said
    assert 'left out, such as "Voir plus haut."' in read_file.said


WHOLE = edition(
    "".join(f"<p>{markup}<!-- vu --></p>" for markup in READINGS)
    + "<sp><speaker>LUC</speaker><l><c>V</c>iens <stage>bas</stage> là</l><l>donc.</l></sp>"
    + "<closer>Adieu <hi>donc</hi></closer>"
)


def read(xml):
    return read_source(Source("t.xml", xml))[0]


@given(st.data(), st.sampled_from(["tei", "tei-p5"]))
def test_mentions_and_the_whole_edition_come_back(data, format):
    document = read(WHOLE.encode())
    ends = st.sets(st.sampled_from(document.tokens), min_size=1, max_size=4).map(sorted)
    for words in data.draw(st.lists(ends, min_size=1, max_size=20, unique_by=min)):
        is_apart = words[1:] and document.text[words[0][1] : words[-1][0]].strip()
        spans = [words[0], words[-1]] if is_apart and words[2:] else [(words[0][0], words[-1][1])]
        document.mentions.append(Mention(f"m{words[0][0]}", spans))
    set_chains(document, [[mention.id for mention in document.mentions[::2]]])
    document.annotated = Coverage()
    (written,) = FORMATS[format].write(document).files.values()
    again = read(written)
    assert (again.text, spans_by_chain(again)) == (document.text, spans_by_chain(document))
    assert again.annotated == Coverage()
    kept, original = again.source["edition"]["xml"], WHOLE
    assert etree.canonicalize(kept, with_comments=True) == etree.canonicalize(
        original, with_comments=True
    )


def test_a_masked_name_does_not_come_back_through_the_edition(read_file, tmp_path):
    document = read_file({"t.xml": edition("<p>Zoé <app><lem>rit</lem><rdg>Zoé</rdg></app></p>")})
    document.text = document.text.replace("Zoé", "XXX")
    for name in ("o.tei", "o.json"):
        glozz_io.write(document, tmp_path / name)
        assert "Zoé" not in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("meunière", "meunier"),
        ("Hier", "Dès hier"),
        ("Hier la", "La"),
        ("vit le", "le"),
        ("vit", "vit donc"),
        ("Zoé", "Léa"),
        ("par tout.", "partout. Fin."),
    ],
)
def test_a_corrected_word_goes_back_into_the_edition(read_file, tmp_path, old, new):
    body = (
        '<p>Hier la meu-<lb break="no"/>nière vit le <app><lem>duc</lem><rdg>roi</rdg></app>.</p>'
        "<p><hi>Zoé</hi><note>Zoé est sa fille.</note> rit par tout.</p>"
    )
    document = read_file({"t.xml": edition(body)})
    text = document.text.replace(old, new)
    corrected = replace(segmented("t", text), source=document.source, seal=document.seal)
    glozz_io.write(corrected, tmp_path / "o.tei")
    written = (tmp_path / "o.tei").read_bytes()
    assert read(written).text == text
    assert b'<lb break="no"/>' in written and b"<rdg>roi</rdg>" in written
    assert ("Zoé" in written.decode()) == ("Zoé" in text)


def test_a_corpus_of_editions_is_refused_with_a_remedy(read_file):
    with pytest.raises(glozz_io.FormatError, match="each of its <TEI> elements"):
        read_file({"t.xml": '<teiCorpus xmlns="http://www.tei-c.org/ns/1.0"><TEI/></teiCorpus>'})
