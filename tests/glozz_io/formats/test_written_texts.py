import io
import json
import zipfile

import pytest
from samples import chains_of, rich_document, through, zipped
from transcripts import CHAT, office_files

import glozz_io
from glozz_io import Document, FormatError, Limits, Mention
from glozz_io.disk.source import decode
from glozz_io.document import set_chains


def said(document):
    return [(u.speaker, document.text[u.start : u.end]) for u in document.utterances]


def run(words, looks=""):
    return f"<w:r><w:rPr>{looks}</w:rPr><w:t>{words}</w:t></w:r>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (f"<w:p>{run('Il voit ')}{run('Zoé', '<w:vanish/>')}{run('X')}</w:p>", "Il voit X"),
        (
            "<w:p>"
            + run("a", '<w:vanish w:val="0"/>')
            + run("b", '<w:rStyle w:val="S"/>')
            + "</w:p>",
            "a",
        ),
        (
            f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('por')}</w:p><w:p><w:del><w:r><w:br/>"
            f"<w:noBreakHyphen/></w:r></w:del><w:ins>{run('te')}</w:ins></w:p>",
            "porte",
        ),
        (
            f"<w:tbl><w:sdt><w:tr><w:tc><w:p>{run('Léa')}</w:p></w:tc><w:sdt><w:sdtContent><w:tc>"
            f"<w:p>{run('Oui.')}</w:p></w:tc></w:sdtContent></w:sdt></w:tr></w:sdt><w:tr><w:trPr>"
            f"<w:del/></w:trPr><w:tc><w:p>{run('non')}</w:p></w:tc></w:tr></w:tbl>",
            "Léa : Oui.",
        ),
    ],
)
def test_word_is_read_as_it_shows(read_file, body, text):
    assert read_file({"t.docx": zipped(office_files("docx", body))}).text == text


def test_open_document_is_read_as_it_shows(read_file):
    body = (
        "<t:tracked-changes><t:p>biffé</t:p></t:tracked-changes><t:h>Un<t:s/>titre</t:h><t:list>"
        '<t:p>Il voit <t:span t:style-name="S">Zoé</t:span>X<o:annotation><t:p>note</t:p>'
        "</o:annotation><t:line-break/>ici</t:p></t:list>"
    )
    assert (
        read_file({"t.odt": zipped(office_files("odt", body))}).text == "Un titre\nIl voit X\nici"
    )


def test_a_picture_is_not_unpacked(read_file):
    files = office_files("docx", f"<w:p>{run('oui')}</w:p>") | {"word/media/a.png": bytes(3 << 20)}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert read_file({"t.docx": packed.getvalue()}, limits=Limits(megabytes=1)).text == "oui"


def test_a_play_in_tei(read_file):
    play = """<TEI><text><castList><castItem><role>ANNE</role>, sa fille.</castItem></castList>
    <sp><speaker>ANNE, bas.</speaker><stage>Elle entre.</stage><l>Je vois la vieille</l>
    <l>Tour du port.</l><l>Viens, <stage>(à Luc)</stage> toi.</l></sp></text></TEI>"""
    assert said(read_file({"t.xml": play})) == [
        (None, "ANNE, sa fille."),
        (None, "Elle entre."),
        ("ANNE", "Je vois la vieille Tour du port."),
        ("ANNE", "Viens,"),
        (None, "(à Luc)"),
        ("ANNE", "toi."),
    ]


def test_speakers_in_sacr(read_file):
    text = "#speaker: Luc\n{A Il} dort.\n\nOui.\n#speaker:\nFin.\n"
    assert said(read_file({"t.sacr": text})) == [
        ("Luc", "Il dort."),
        ("Luc", "Oui."),
        (None, "Fin."),
    ]


@pytest.mark.parametrize(
    "text", ["Élodie à l’été : “déjà” « ÇA » œuf… Œil, Île", "VOILÀ\xa0! L’ÉTÉ\xa0» à\xa0Noël"]
)
def test_mixed_encodings_are_refused_and_each_alone_is_read(text):
    for copies in (1, 500):
        with pytest.raises(FormatError, match="mixed encodings"):
            decode(text.encode() * copies + " café ".encode("cp1252"), "")
    for encoding in ("utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"):
        assert decode(text.encode(encoding), "") == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["", "à", "Zoé", "€ç", "ÉTÉ À NOËL", "*A: là . \x150_9\x15"])
def test_a_short_text_is_read(text, encoding):
    assert decode(text.encode(encoding), "") == text


@pytest.mark.parametrize("encoding", ["mac-roman", "cp850"])
def test_an_old_encoding_is_refused_with_its_line(encoding):
    with pytest.raises(FormatError, match="line 2 is not Windows-1252"):
        decode("oui\nun café au lait".encode(encoding), "")


def test_json_lines_of_bare_texts_go_in_and_out(maillon, tmp_path):
    lines = '{"id": 7, "text": "Il dort."}\n{"text": "Léa : oui\\nTom : non", "id": "b"}\n'
    (tmp_path / "in.jsonl").write_text(lines, "utf-8")
    assert maillon("convert", "in.jsonl", "-o", "out.jsonl")[0] == 0
    written = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert [(line["id"], line["text"][:3]) for line in written] == [("7", "Il "), ("b", "Léa")]
    assert said(glozz_io.read(tmp_path / "out.jsonl")[1]) == [("Léa", "oui"), ("Tom", "non")]
    (tmp_path / "in.jsonl").write_text(lines + '{"id": 8, "texte": "Oui."}', "utf-8")
    assert 'in.jsonl:3: has no "text"' in maillon("convert", "in.jsonl")[2]


def test_cofr_goes_in_and_out(read_file, tmp_path):
    back = through(rich_document(), tmp_path, "cofr")
    assert (back.id, said(back)) == ("école", said(rich_document()))
    assert ["elle", "elle"] in chains_of(back)
    with pytest.raises(FormatError, match=r":1: \[0, 5\] is no span of its 1 words"):
        read_file({"t.jsonl": '{"sentences": [["il"]], "clusters": [[[0, 5]]]}'})


def test_a_csv_of_several_documents_has_one_header(maillon, tmp_path):
    own = Document("own", "Il dort", mentions=[Mention("m", [(0, 2)], "X", features={"CAS": "a"})])
    set_chains(own, [])
    glozz_io.write([rich_document(), own], tmp_path / "in")
    header, *rows = maillon("convert", "in", "--to", "csv")[1].splitlines()
    assert len(rows) == 6 and ";GENRE" in header and ";CAS" in header
    assert {row.count(";") for row in rows} == {header.count(";")}


@pytest.mark.parametrize(
    "files",
    [
        {"t.cha": CHAT.replace("@End", "*LEA:\toui\n" * 9 + "@End")},
        {"t.odt": zipped(office_files("odt", "<t:p>oui</t:p>" * 9))},
        {"t.jsonl": json.dumps({"text": "oui " * 9})},
        {"t.jsonlines": json.dumps({"sentences": [["oui"] * 9]})},
        {"t.xml": "<TEI><text>" + "<w>oui</w>" * 9 + "</text></TEI>"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_limit_on_words_holds(read_file, files):
    with pytest.raises(FormatError, match="--max-words"):
        read_file(files, limits=Limits(words=8))
