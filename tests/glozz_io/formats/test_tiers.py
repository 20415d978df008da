from itertools import count

import pytest
from samples import span_of
from transcripts import CHAT

import glozz_io
from glozz_io import FormatError, Mention
from glozz_io.document import set_chains

SAID, ANSWER = {0: "il dort et il rêve", 4: "il ronfle"}, {2: "tant mieux", 6: "tant pis"}


def eaf(*tiers):
    """Each is a name, a type, a participant, a parent, and its values by their second."""
    parts, numbers = [], count()
    for name, kind, participant, parent, values in tiers:
        parts.append(
            f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}" PARTICIPANT="{participant}"'
        )
        parts.append(f' PARENT_REF="{parent}">' if parent else ">")
        for second, value in values.items():
            slots = f'TIME_SLOT_REF1="{"t" * (second + 1)}" TIME_SLOT_REF2="{"t" * (second + 3)}"'
            parts.append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{next(numbers)}" {slots}>'
                f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        parts.append("</TIER>")
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{"t" * (n + 1)}" TIME_VALUE="{n}000"/>' for n in range(12)
    )
    body = f"<HEADER/><TIME_ORDER>{slots}</TIME_ORDER>{''.join(parts)}"
    return {"t.eaf": f"<ANNOTATION_DOCUMENT>{body}</ANNOTATION_DOCUMENT>"}


def textgrid(**tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "-0.5 9 <exists>", len(tiers)]
    for name, values in tiers.items():
        lines += [f'"IntervalTier" "{name}" 0 9 {len(values)}']
        lines += [f'{t + 6.25e-05:e} {t + 2} "{text}"' for t, text in values.items()]
    return {"t.TextGrid": "\n".join(map(str, lines))}


def speakers(document):
    return list(dict.fromkeys(turn.speaker for turn in document.utterances))


@pytest.mark.parametrize("name", ["Sylvie", "Phong", "Gestin", "Mor", "Ge", "Tradescant", "En"])
def test_no_speaker_is_dropped_for_the_look_of_a_name(read_file, name):
    assert speakers(read_file(textgrid(Léa=SAID, **{name: ANSWER}))) == ["Léa", name]
    tiers = ("Léa", "d", "", "", SAID), (name, "d", "", "", ANSWER)
    assert speakers(read_file(eaf(*tiers))) == ["Léa", name]


@pytest.mark.parametrize(
    "tiers",
    [
        [("*A", "u", "A", "", SAID), ("%act@A", "%act", "A", "*A", {0: "tend le bras"})],
        [("A", "u", "Léa", "", SAID), ("A mains", "m", "Léa", "", {8: "lève la main"})],
        [("A", "u", "Léa", "", SAID), ("décor", "m", "", "", {8: "une porte claque"})],
        [
            ("ref@A", "r", "Léa", "", {0: "A.001", 4: "A.002"}),
            ("tx@A", "u", "Léa", "ref@A", SAID),
            ("ft@A", "f", "Léa", "ref@A", {0: "he sleeps", 4: "he snores"}),
        ],
    ],
)
def test_the_structure_chooses_the_tiers(read_file, tiers):
    document = read_file(eaf(*tiers, ("B", "u", "Tom", "", ANSWER)))
    assert document.text.split("\n") == [text for _, text in sorted((SAID | ANSWER).items())]
    assert speakers(document) == ["A", "B"]


def test_a_child_of_few_words_keeps_the_main_tier(read_file):
    child = ("*CHI", "u", "CHI", "", {0: "0 .", 2: "0 .", 4: "0 .", 6: "chat ."})
    codes = ("%gpx@CHI", "g", "CHI", "*CHI", {0: "tourne la tête", 2: "tend le bras"})
    assert read_file(eaf(child, codes)).text == "0 .\n0 .\n0 .\nchat ."


def test_two_readings_stop_and_name_the_option(read_file):
    with pytest.raises(FormatError, match=r"both X and Y could hold what Léa says\. Give --tier"):
        read_file(eaf(("X", "a", "Léa", "", SAID), ("Y", "b", "Léa", "", ANSWER)))
    three = dict(sorted((SAID | ANSWER).items()))
    with pytest.raises(FormatError, match=r"both un and deux could hold the speech\. Give --tier"):
        read_file(textgrid(un=three, deux=dict.fromkeys(three, "so it goes")))


def test_praat_and_chat_keep_what_they_hold_and_are_refused_if_cut(read_file):
    grid = textgrid(Léa={0: 'item [2]: ""oui"" ! 3'})
    assert read_file(grid).text == 'item [2]: "oui" ! 3'
    twice = CHAT.replace("je cherche", "je \x15500_900\x15 cherche")
    turn = read_file({"t.cha": twice}).utterances[0]
    assert (turn.start_time, turn.end_time) == (0.5, 2)
    for cut in ({"t.TextGrid": grid["t.TextGrid"][:-12]}, {"t.cha": CHAT.removesuffix("@End\n")}):
        with pytest.raises(FormatError, match="cut short"):
            read_file(cut)


@pytest.mark.parametrize(
    ("old", "new", "before", "is_reported"),
    [
        (
            ">il dort et il rêve<",
            ">bon alors écoute bien ça il dort et il rêve<",
            "dort et ",
            False,
        ),
        (
            ">il dort et il rêve<",
            ">il dort et il rêve d'une ville tranquille et fertile<",
            "dort et ",
            False,
        ),
        ('"t" TIME_VALUE="0000"', '"t" TIME_VALUE="1900"', "dort et ", False),
        (">il dort et il rêve<", ">il dort et le chat rêve<", "", True),
    ],
)
def test_a_mention_follows_an_edit_in_elan_or_is_reported(
    read_file, tmp_path, old, new, before, is_reported
):
    document = read_file(eaf(("A", "u", "Léa", "", SAID)))
    document.mentions = [Mention("m", [span_of(document.text, "il", 1)])]
    set_chains(document, [])
    glozz_io.write(document, tmp_path / "out.eaf")
    written = (tmp_path / "out.eaf").read_text("utf-8")
    assert old in written
    edited = read_file({"edited.eaf": written.replace(old, new)})
    (mention,) = edited.mentions
    assert edited.text[: mention.start].endswith(before) and edited.text_of(mention) == "il"
    assert mention.doubtful == ("has changed around" in read_file.said) == is_reported
