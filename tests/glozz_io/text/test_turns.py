import io
import zipfile
from xml.sax.saxutils import escape

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glozz_io import Document
from glozz_io.disk.source import Source
from glozz_io.files.reading import read_source
from glozz_io.text.genre import is_speech
from glozz_io.text.segmentation import utterances_of

NAMES = [
    "Léa",
    "Tom Roux (atelier)",
    "VIDAL, Anne",
    "Paul de La Motte",
    "Jean-Noël d'Arcy",
    "M. Éric Van der Berg",
    "SPEAKER_00",
    "Intervenant 2",
    "Ana [invitée]",
    "Marie Claire Sophie Le Gall",
]
CHARACTERS = ["ORONTE", "LISETTE", "M. JOURDAIN", "LE VIEUX MAÎTRE", "ÉLISE"]
SENTENCES = [
    "Le puits est à sec.",
    "Il part à 10:30 demain.",
    "Elle a dit : je reviens.",
    "Tu l'as vu ?",
    "Voici ce que je pense : rien.",
    "Oui.",
    "1984, c'est loin !",
    "Paul, viens {rire} ici.",
]


def clock(time, form="{h:02}:{m:02}:{s:02}"):
    return form.format(h=time // 3600, m=time // 60 % 60, s=time % 60, minutes=time // 60)


def short(time):
    return clock(time, "{minutes}:{s:02}")


def lines(layout):
    return lambda turns: "\n".join(layout(*turn) for turn in turns).encode()


def cues(header, layout):
    def write(turns):
        blocks = (
            f"{n}\n{clock(time)}.000 --> {clock(time + 2)}.000\n{layout(name, words)}\n\n"
            for n, (name, words, time) in enumerate(turns, 1)
        )
        return (header + "".join(blocks)).encode()

    return write


def word_table(turns):
    document, file = docx.Document(), io.BytesIO()
    table = document.add_table(0, 3)
    for cells in [("Temps", "Locuteur", "Texte"), *((short(t), n, w) for n, w, t in turns)]:
        for cell, text in zip(table.add_row().cells, cells, strict=True):
            cell.text = text
    document.save(file)
    return file.getvalue()


def open_document(turns):
    body = "".join(f"<t:p>{n}<t:tab/>{short(t)}</t:p><t:p>{escape(w)}</t:p>" for n, w, t in turns)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("content.xml", f'<d xmlns:t="t"><body><text>{body}</text></body></d>')
    return file.getvalue()


UNTIMED = {
    "colon": lines(lambda name, words, _: f"{name}\xa0: {words}"),
    "brackets and colon": lines(lambda name, words, _: f"({name}): {words}"),
    "alone": lines(lambda name, words, _: f"{name}\n{words}\n"),
    "colon alone": lines(lambda name, words, _: f"{name} :\n{words}"),
    "tab": lines(lambda name, words, _: f"{name}\t{words}"),
    "brackets": lines(lambda name, words, _: f"[{name}] {words}"),
}
PLAYS = {
    "play": lines(lambda name, words, _: f"{name}.\n{words}\n"),
    "play with directions": lines(lambda name, words, _: f"{name}, à part.\n{words}\n"),
    "play with dashes": lines(lambda name, words, _: f"{name}. — {words}"),
    "play with both": lines(lambda name, words, _: f"{name} (bas). – {words}"),
}
TIMED = {
    "time first": lines(lambda name, words, t: f"[{clock(t)}] {name}: {words}"),
    "bare time first": lines(lambda name, words, t: f"{short(t)} {name} : {words}"),
    "time before colon": lines(lambda name, words, t: f"{name} ({short(t)}): {words}"),
    "time after colon": lines(lambda name, words, t: f"{name}: [{clock(t)}] {words}"),
    "name and time above": lines(lambda name, words, t: f"{name}   {short(t)}\n{words}"),
    "time and name above": lines(lambda name, words, t: f"{clock(t)} {name}\n{words}"),
    "minutes and name above": lines(lambda name, words, t: f"{short(t)} - {name}\n{words}"),
    "name, then time": lines(lambda name, words, t: f"{name}\n[{clock(t)}] - {words}"),
    "three lines": lines(
        lambda name, words, t: f"{clock(t, '{h}:{m}:{s}.0')} --> 9:0:0.0\n{name}\n{words}"
    ),
    "columns": lines(lambda name, words, t: f"{clock(t)}\t{name}\t{words}"),
    "voices": cues("WEBVTT\n\n", lambda name, words: f"<v {name}>{words}</v>"),
    "subtitles": cues("", lambda name, words: f"{name}: {words}"),
    "subtitles with a name above": cues("WEBVTT\n\n", lambda name, words: f"{name}\n{words}"),
    "Word table": word_table,
    "OpenDocument": open_document,
}
LAYOUTS = UNTIMED | PLAYS | TIMED


@st.composite
def dialogues(draw, names):
    """Two people speak twice, and any other may speak only once."""
    cast = draw(st.lists(st.sampled_from(names), min_size=2, max_size=4, unique=True))
    order = draw(st.permutations(cast[:2] + cast))
    start = draw(st.integers(0, 4000))
    return [(name, draw(st.sampled_from(SENTENCES)), start + 5 * n) for n, name in enumerate(order)]


def turns_of(document):
    return [(u.speaker, document.text[u.start : u.end], u.start_time) for u in document.utterances]


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.data())
def test_any_dialogue_comes_back_from_any_layout(layout, data):
    turns = data.draw(dialogues(CHARACTERS if layout in PLAYS else NAMES))
    (document,) = read_source(Source("dialogue", LAYOUTS[layout](turns)))
    expected = [(name, words, time if layout in TIMED else None) for name, words, time in turns]
    assert turns_of(document) == expected


def said(text):
    return [(u.speaker, text[u.start : u.end]) for u in utterances_of(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Il y a trois choses à savoir : le prix.\nLe reste suit.\nLe ministre de la mer : absent.",
        "CHAPITRE I\nIl pleuvait.\nCHAPITRE II\nIl neigeait.\nCHAPITRE I\nIl ventait.",
        "Rendez-vous à 10:30\nNous partirons tôt.\nRetour vers 18:15\nNous dînerons.",
        "Refrain\nLe vent se lève\nLa nuit descend\nRefrain\nLe vent se lève\nLa mer attend",
        "Oui\nje crois bien\nVoilà\nc'est ça\nOui\nsans doute\nVoilà\nmerci",
        "[Musique]\nbonjour à tous\n[Applaudissements]\nmerci\n[Musique]\nau revoir",
        "Introduction\nLa mer monte.\nMéthode\nOn la mesure.\nRésultats\nElle monte vite.",
        "PARIS. — Le Sénat a voté.\nLYON. — Le fleuve monte.\nNICE. — Il pleut.",
        "Preuve : elle suit.\n" + "Une ligne de prose.\n" * 12 + "Preuve : elle suit.",
    ],
)
def test_prose_has_no_speakers(text):
    assert said(text) == [(None, line) for line in text.split("\n")]


def test_an_odd_label_in_a_dialogue_is_a_speaker_and_a_clause_is_not():
    text = "Léa : oui\nle téléphone de ma tante : allô\nTom : non\nil a dit : viens\nLéa : bon"
    assert [speaker for speaker, _ in said(text)] == [
        *("Léa", "le téléphone de ma tante", "Tom", "Tom", "Léa")
    ]


def test_an_overlap_goes_to_whoever_said_it():
    text = "S01: Vois http://a.fr: là. //S02: Où ? // Ici.\nS02: Bon. //S01: Oui."
    assert said(text) == [
        ("S01", "Vois http://a.fr: là."),
        ("S02", "Où ?"),
        ("S01", "Ici."),
        ("S02", "Bon."),
        ("S01", "Oui."),
    ]


def test_in_a_play_nobody_says_the_headings_and_directions():
    text = (
        "ANNE.\nViens.\n(Elle sort.)\nVite.\nLUC.\nNon.\nSCÈNE II\nANNE, LUC\nANNE, seule.\nSoit."
    )
    assert [speaker for speaker, _ in said(text)] == [
        "ANNE",
        None,
        "ANNE",
        "LUC",
        None,
        None,
        "ANNE",
    ]
    assert not is_speech(Document("play", text))
