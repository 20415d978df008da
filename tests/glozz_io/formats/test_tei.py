import pytest
from samples import chains_of, rich_document, through

import glozz_io
from glozz_io import Mention

TEI = """<?xml version='1.0' encoding='UTF8'?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>Le titre</title></teiHeader>
<text><body><div type="section"><timeline><when xml:id="t" interval="1.5"/></timeline>
<u who="#spk1" start="#t"><w xml:id="w9" join="right">l'</w><w xml:id="w10">île</w>
<vocal><desc>rire</desc></vocal><w xml:id="b">euh</w><w xml:id="a">verte</w></u><u who="#spk2"/>
<u><w xml:id="c">elle</w><pc xml:id="d">?</pc></u></div></body></text>
<standOff type="coreference"><spanGrp subtype="mention">
<span xml:id="u-MENTION-p" from="#c" to="#c" ana="#f"/></spanGrp>
<spanGrp subtype="mention.discontinuous"><span xml:id="n" target="#a #w10 #w9"/></spanGrp>
<fs xml:id="f"><f name="type"><string>PR</string></f><f name="NB"><symbol value="SG"/></f></fs>
<linkGrp subtype="coreference"><link xml:id="r" target="#n #u-MENTION-p"/>
<link xml:id="x" target="#n #gone"/></linkGrp>
<spanGrp subtype="prosody"><span xml:id="stress" from="#a" to="#a"/></spanGrp></standOff></TEI>"""


def test_reading(read_file):
    document = read_file({"t.tei": TEI})
    assert document.text == "l'île euh verte\nelle ?"
    assert [(u.speaker, u.start_time) for u in document.utterances] == [("spk1", 1.5), (None, None)]
    assert chains_of(document) == [["l'île … verte", "elle"]]
    assert document.mentions[1] == Mention("p", [(16, 20)], "PR", features={"NB": "SG"})
    assert [(r.source, r.target) for r in document.relations] == [("p", "n")]
    assert 't.tei:12: relation "x" has a dangling link: "gone"' in read_file.said


def test_a_round_trip_keeps_what_a_document_does_not_hold(read_file, tmp_path):
    document = through(read_file({"t.tei": TEI}), tmp_path, "json")
    assert glozz_io.write(document, tmp_path / "out.tei", strict=True) == {}
    written = (tmp_path / "out.tei").read_text("utf-8")
    for kept in ("Le titre", "<desc>rire</desc>", 'who="#spk2"', 'xml:id="stress"', 'xml:id="n"'):
        assert kept in written


def test_a_document_from_elsewhere_keeps_all_that_tei_holds(tmp_path):
    original = rich_document()
    original.utterances[0].speaker = "Mme <Roux>"
    again = through(original, tmp_path, "tei")
    again.source.clear()
    assert again == original


def test_tei_without_words_is_read_by_paragraph(read_file):
    xml = "<TEI><text><p>Du t<hi>ex</hi>te.<note>non</note></p><p>Fin<lb/>ici</p></text></TEI>"
    assert read_file({"t.xml": xml}).text == "Du texte.\nFin ici"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("le <abbr>Dr</abbr> voit <sic>sa seur</sic>", "le Dr voit sa seur"),
        ("<orig>le roy</orig> dort", "le roy dort"),
        ("le <choice><abbr>Dr</abbr><expan>docteur</expan></choice>", "le docteur"),
        ("le <choice>\n<reg>roi</reg>\n<orig>roy</orig>\n</choice>", "le roi"),
        ("sa <choice><sic>seur</sic><corr/></choice>", "sa seur"),
        ("le <choice><unclear>pain</unclear><unclear>bain</unclear></choice>", "le pain"),
        ("le <app><rdg>duc</rdg><lem>roi</lem><note>sûr</note></app>", "le roi"),
        ("<expan>do<ex>cteu</ex>r</expan> Roux", "docteur Roux"),
        ("<w>le</w> <abbr><w>Dr</w></abbr> <w>dort</w>", "le Dr dort"),
        ("<w>le</w> <w><choice><orig>roy</orig><reg>roi</reg></choice></w>", "le roi"),
    ],
)
def test_a_form_is_left_out_only_where_another_is_offered(read_file, markup, text):
    assert read_file({"t.xml": f"<TEI><text><p>{markup}</p></text></TEI>"}).text == text


def test_notes_and_deleted_words_are_reported(read_file):
    head = '<head> <note type="start">#T1</note> </head>'
    read_file({"t.xml": f"<TEI><text>{head}<p>Il dort<note>encore</note></p></text></TEI>"})
    assert 'left out, such as "encore"' in read_file.said
