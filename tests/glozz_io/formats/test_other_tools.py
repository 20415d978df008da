"""WhatsApp, IRaMuTeQ, doccano, Prodigy and Label Studio."""

import json

import pytest
from samples import chains_of
from written_sources import said

from glozz_io import FormatError


@pytest.mark.parametrize(
    "when",
    [
        "14/03/2024, 09:15 - ",
        "14/03/2024 à 09:15 - ",
        "\u200e[14/03/2024 09:15:02] ",
        "[14.03.24, 09:15:02] ",
        "3/14/24, 9:15\u202fAM - ",
        "2024-03-14 09 h 15 - ",
        "[09:15, 14/03/2024] ",
    ],
)
def test_a_chat_gives_only_what_people_wrote(read_file, when):
    lines = [
        f"{when}Les messages et les appels sont chiffrés de bout en bout.",
        f"{when}Inès 🌻: Tu as la clé ?",
        f"{when}\u202a+33 6 00 00 00 00\u202c: <Médias omis>",
        f'{when}Inès 🌻 a remplacé le sujet par "Samedi : fête"',
        f"{when}+33 6 00 00 00 00: Oui. <Ce message a été modifié>",
        "",
        "Attention : elle coince.",
        f"{when}Inès 🌻: \u200eimage absente",
    ]
    assert said(read_file({"t.txt": "\n".join(lines)})) == [
        ("Inès 🌻", "Tu as la clé ?"),
        ("+33 6 00 00 00 00", "Oui."),
        ("+33 6 00 00 00 00", "Attention : elle coince."),
    ]


CORPUS = """
**** *ind_07 *âge_20_30 *femme
-*travail
Ma sœur enseigne.
-*loisirs
Elle nage.

****  *ind_03\t*âge_60
Mon frère dort.
"""


@pytest.mark.parametrize("opening", ["****", "0001"])
def test_each_starred_line_opens_a_document(read_file, opening):
    first, second = read_file({"c.txt": CORPUS.replace("****", opening)})
    assert (first.id, first.text) == ("c-07", "Ma sœur enseigne.\nElle nage.")
    assert [utterance.section for utterance in first.utterances] == [0, 1]
    assert first.metadata == {"ind": "07", "âge": "20_30", "femme": "femme"}
    assert (second.id, second.text) == ("c-03", "Mon frère dort.")


def test_stars_between_scenes_open_no_document(read_file):
    text = "Il partit.\n****\nElle resta, *seule*.\n**** *** ****\nEn 1914 *tout* changea."
    assert read_file({"t.txt": text}).text == text


def test_figures_are_grouped_by_a_variable(maillon, tmp_path):
    texts = [("Bretagne", "Il"), ("BRETAGNE", "Elle"), ("Jura", "On")]
    lines = (
        json.dumps({"text": f"{who} dort.", "région": where, "label": [[0, len(who), "P"]]})
        for where, who in texts
    )
    (tmp_path / "in.jsonl").write_text("\n".join(lines), "utf-8")
    code, figures, _ = maillon("stats", "in.jsonl", "--by", "Region")
    assert code == 0 and "Jura" in figures
    assert "Bretagne" in figures and "BRETAGNE" not in figures


TEXT = "🙂 La voisine sort.\r\nElle a froid."
NOUN, PRONOUN = {"start": 2, "end": 12}, {"start": 20, "end": 24}


def doccano(shift=0):
    spans = [
        {"id": n, "label": "P", "start_offset": x["start"] + shift, "end_offset": x["end"] + shift}
        for n, x in enumerate([NOUN, PRONOUN])
    ]
    links = [{"id": 1, "from_id": 0, "to_id": 1, "type": "Coréférence"}]
    return {"id": 4, "text": TEXT, "entities": spans, "relations": links, "Comments": []}


PRODIGY = {
    "text": TEXT,
    "_input_hash": -12,
    "tokens": [{"text": "La", "start": 2, "end": 4, "id": 1}],
    "spans": [NOUN | {"label": "P"}],
    "relations": [
        {"head": 1, "child": 5, "head_span": NOUN, "child_span": PRONOUN, "label": "COREF"}
    ],
    "answer": "accept",
}
RESULTS = [
    {"id": "a", "type": "labels", "value": NOUN | {"text": "La voisine", "labels": ["P"]}},
    {"id": "b", "type": "labels", "value": PRONOUN | {"text": "Elle", "labels": ["P"]}},
    {"from_id": "b", "to_id": "a", "type": "relation", "direction": "right"},
]
STUDIO = [{"data": {"text": TEXT}, "annotations": [{"result": RESULTS}], "predictions": []}]


@pytest.mark.parametrize("export", [doccano(), doccano(shift=1), PRODIGY, STUDIO])
def test_spans_and_relations_become_chains(read_file, export):
    document = read_file({"t.jsonl": json.dumps(export)})
    assert chains_of(document) == [["La voisine", "Elle"]]
    assert (document.mentions[0].type, document.annotated.chains) == ("P", True)
    assert not read_file.said


@pytest.mark.parametrize(
    "spans", [[[2, 12, "P"]], [NOUN | {"text": "La voisine", "labels": ["P"]}]]
)
def test_spans_alone_say_nothing_of_chains(read_file, spans):
    document = read_file({"t.json": json.dumps([{"text": TEXT, "label": spans}])})
    assert chains_of(document) == [["La voisine"]]
    assert not document.annotated.chains


def test_a_windows_line_end_may_count_as_one_character(read_file):
    line = json.dumps({"text": TEXT, "label": [[2, 12, "P"], [19, 23, "P"]]})
    assert chains_of(read_file({"t.jsonl": line})) == [["La voisine"], ["Elle"]]


def test_what_an_annotator_rejected_is_no_work(read_file):
    assert not read_file({"t.jsonl": json.dumps(PRODIGY | {"answer": "reject"})}).mentions
    assert "did not accept" in read_file.said


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"entities": [{"first_word": 1}]}, '"entities" has annotations that Maillon cannot read'),
        ({"groups": [[[0, 1], [4, 4]]]}, '"groups" has annotations'),
        ({"ner_tags": ["O", "B-PER"]}, '"ner_tags" has annotations'),
        ({"label": [[30, 90, "P"]]}, "from 30 to 90 does not fit"),
        ({"spans": [NOUN | {"text": "Le voisin"}]}, "from 2 to 12 does not fit"),
        ({"entities": []}, "a relation to a span that it lacks"),
    ],
)
def test_annotations_that_cannot_be_taken_are_an_error(read_file, changes, cause):
    with pytest.raises(FormatError, match=rf"t\.jsonl:2: .*{cause}"):
        read_file({"t.jsonl": f"{json.dumps(doccano())}\n{json.dumps(doccano() | changes)}"})


def test_spans_in_a_table_are_an_error(read_file):
    with pytest.raises(FormatError, match="Export them as JSON lines"):
        read_file({"t.csv": "id,text,label\n1,La voisine sort.,\"[[0, 10, 'P']]\"\n"})


def test_attachments_and_polls_leave_only_what_was_typed(read_file):
    messages = [
        "Mon chat \u200e< pièce jointe : 0001-PHOTO.jpg >",
        "Le tien \u200eimage absente",
        "devis.pdf • \u200e3 pages \u200edocument manquant",
        "position : https://maps.google.com/?q=1,2",
        "SONDAGE :\nOn mange où ?\nOPTION : Ici (1 vote)",
    ]
    text = "\n".join(f"[14/03/2024 09:15:02] Inès: {message}" for message in messages)
    words = [words for _, words in said(read_file({"t.txt": text}))]
    assert words == ["Mon chat", "Le tien", "On mange où ?", "Ici"]


def test_a_text_on_the_starred_line_is_no_variable(read_file):
    with pytest.raises(FormatError, match=r"txt:1: .* Begin the text on the next line"):
        read_file({"t.txt": "**** *ind_1 Ma sœur enseigne.\nElle nage."})


def test_two_annotators_in_one_export_stay_apart(read_file, maillon, tmp_path):
    lines = [
        PRODIGY | {"_annotator_id": "anna"},
        PRODIGY | {"_annotator_id": "bob", "relations": []},
    ]
    files = {"t.jsonl": "\n".join(map(json.dumps, lines))}
    with pytest.raises(FormatError, match="--annotator one of: anna, bob"):
        read_file(files)
    assert chains_of(read_file(files, annotator="bob")) == [["La voisine"]]
    (path := tmp_path / "both.jsonl").write_text(files["t.jsonl"], "utf-8")
    assert "2 annotators, 1 shared document" in maillon("agree", path)[1]


def test_the_spans_of_two_users_are_not_pooled(read_file):
    spans = [NOUN | {"label": 1, "user": 1}, PRONOUN | {"label": 1, "user": 2}]
    with pytest.raises(FormatError, match="several annotators"):
        read_file({"t.jsonl": json.dumps({"text": TEXT, "annotations": spans})})
