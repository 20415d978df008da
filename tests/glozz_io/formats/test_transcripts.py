import io

import docx
import pytest
import rustling
from samples import chains_of, rich_document, spans_by_chain
from transcripts import CHAT, SRT, TEICORPO, VTT, WHISPER, eaf, textgrid

import glozz_io
from glozz_io import Document
from glozz_io.text.marks import without_marks
from model.inputs.view import View

TURNS = [("Léa", "je cherche la gare", 1.0), ("Mme Roy", "elle est loin", 3.0)]


def turns_of(document):
    return [(u.speaker, document.text[u.start : u.end], u.start_time) for u in document.utterances]


def word_file(*paragraphs, rows=()):
    document, file = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for row in rows:
        for cell, text in zip(document.add_table(1, len(row)).rows[0].cells, row, strict=True):
            cell.text = text
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.eaf", eaf()),
        ("t.TextGrid", textgrid()),
        ("t.TextGrid", textgrid().encode("utf-16")),
        ("t.cha", CHAT),
        ("t.xml", TEICORPO),
        ("t.vtt", VTT),
        ("t.srt", SRT),
        ("t.json", WHISPER),
        ("t.txt", "[00:00:01] Léa : je cherche la gare\n[00:00:03] Mme\xa0Roy\xa0: elle est loin"),
        ("t.txt", "Léa (00:01): je cherche la gare\nMme Roy 0:03\nelle est loin"),
        (
            "t.docx",
            word_file(
                "00:01 Léa : je cherche la gare", rows=[("0:03", "Mme Roy", "elle est loin")]
            ),
        ),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_each_format_gives_the_same_turns(read_file, name, content):
    document = read_file({name: content})
    codes = {"t.eaf": ["A", "B"], "t.xml": ["A", "B"], "t.cha": ["LEA", "ROY"]}
    speakers = codes.get(name, ["Léa", "Mme Roy"])  # never a participant's real name
    expected = [(speaker, *turn[1:]) for speaker, turn in zip(speakers, TURNS, strict=True)]
    assert turns_of(document) == expected and not document.annotated.mentions
    with pytest.raises(glozz_io.FormatError, match="--max-words"):
        read_file({name: content}, limits=glozz_io.Limits(words=3))


def test_a_note_names_the_tiers_and_tier_chooses(read_file):
    read_file({"t.eaf": eaf()})
    assert "took the speech from A, B, and not from A-trad. --tier" in read_file.said
    assert read_file({"t.eaf": eaf()}, tiers=["A-trad"]).text == "I look for the station"
    with pytest.raises(glozz_io.FormatError, match="one of these: A, B, A-trad"):
        read_file({"t.eaf": eaf()}, tiers=["C"])


def test_elan_output_keeps_the_original_and_reads_back(read_file, shipped, tmp_path):
    annotated = shipped.annotate(read_file({"t.eaf": eaf()}))
    glozz_io.write(annotated, tmp_path / "once.eaf")
    glozz_io.write(glozz_io.read(tmp_path / "once.eaf", on_diagnostic=print), tmp_path / "o.eaf")
    written = (tmp_path / "o.eaf").read_text("utf-8")
    assert 'MEDIA_URL="t.wav"' in written and 'LANG_REF="en"' in written
    again = read_file({"o.eaf": written})
    assert annotated.mentions and spans_by_chain(again) == spans_by_chain(annotated)
    tiers = rustling.read_elan(str(tmp_path / "o.eaf")).tiers()[0]
    assert "la gare" in [item.value for item in tiers["Maillon mentions 1@A"].annotations]


def test_any_document_goes_through_elan(tmp_path):
    glozz_io.write(document := rich_document(), tmp_path / "t.eaf")
    (again,) = glozz_io.read(tmp_path / "t.eaf", on_diagnostic=print)
    assert chains_of(again) == chains_of(document)
    assert [(m.type, m.referring, m.features) for m in again.mentions] == [
        (m.type, m.referring, m.features) for m in document.mentions
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Le juge déclara : la séance est levée.\nElle ajoute : revenez.\nElle ajoute : vite.",
        "Sport : on gagne\nMétéo : il pleut\nBourse : tout baisse\nCinéma : un prix",
    ],
)
def test_prose_and_headlines_have_no_speakers(read_file, text):
    assert turns_of(read_file({"t.txt": text})) == [(None, x, None) for x in text.split("\n")]


def test_doubtful_speakers_name_their_option(read_file):
    assert read_file({"t.txt": "Paris : oui\nLyon : non"}) and "--no-speakers" in read_file.said
    assert not read_file({"t.txt": "Paris : oui\nLyon : non"}, speakers=False).utterances[0].speaker


def test_the_model_sees_no_mark():
    text = "<il(s) {rire} a> /un, des/ [Se] bon::jour XXX (1.020) &-euh [/] chat + +..."
    assert View.of(Document("t", text)).words == ["il", "a", "bonjour", "chat"]
    prose = "Il dit : le XXXe siècle (en 1920), et/ou [le président] à www.x.fr"
    assert without_marks(prose) == prose


def test_real_transcripts_are_all_read(corpora):
    folder = corpora / "samples/speech"
    read = {p.name: glozz_io.read(p, on_diagnostic=lambda _: None)[0] for p in folder.iterdir()}
    assert all(len(document.tokens) > 50 for document in read.values())

    def words(name):
        """Only ELAN shows that the tier of pause lengths is not speech."""
        said = turns_of(read[f"DOC_FR_2020_CHOIX_5.{name}"])
        return sorted(w for _, text, _ in said for w in text.split() if not w[0].isdigit())

    assert words("eaf") == words("trs") == words("trs.tei_corpo.xml")
    for name in ("eaf", "trs.tei_corpo.xml"):
        speakers = {turn.speaker for turn in read[f"DOC_FR_2020_CHOIX_5.{name}"].utterances}
        assert {"L1", "L2"} <= speakers <= {"L1", "L2", "Observateur", "SD"}
