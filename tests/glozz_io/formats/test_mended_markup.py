"""After a correction, ELAN, TEI and Glozz keep the rest of their original, and no masked word."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from samples import span_of

import glozz_io
from glozz_io import Coverage, Mention
from glozz_io.editing.turns import Rewriting, Said, rewritten
from glozz_io.files.mending import keeping_markup
from glozz_io.text.revision import spaced_turns

TURNS = [
    ("L1", 1, 5, "hier Gaston a vendu son chevel", "yesterday Gaston sold his horse", "gastɔ̃"),
    ("L2", 2, 2.5, "ah bon", "really", "a bɔ̃"),
    ("L2", 6, 8, "il est parti à Londres", "he left for London", "lɔ̃dʁ"),
    ("L1", 9, 10, "oui depuis mardi", "yes since Tuesday", "wi"),
]
NAMES = {"L1": "Odile Roy", "L2": "Léa"}


def eaf():
    """Each speaker has references, and under those her speech, with three tiers under that."""
    slots, tiers = [], {}

    def slot(time):
        slots.append(f'<TIME_SLOT TIME_SLOT_ID="t{len(slots)}" TIME_VALUE="{round(1000 * time)}"/>')
        return f"t{len(slots) - 1}"

    def put(tier, link, value):
        name = f"a{sum(map(len, tiers.values()))}"
        tag = "REF_ANNOTATION" if link.startswith("ANNOTATION_REF") else "ALIGNABLE_ANNOTATION"
        tiers.setdefault(tier, []).append(
            f'<ANNOTATION><{tag} ANNOTATION_ID="{name}" {link}>'
            f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
        )
        return name

    def during(first, last):
        return f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'

    for number, (who, start, end, words, english, sounds) in enumerate(TURNS):
        edges = [slot(start), slot((start + end) / 2), slot(end)]
        reference = put(("ref", who, None), during(edges[0], edges[2]), f"r.{number}")
        for half in (0, 1):
            put(("half", who, "ref"), during(*edges[half : half + 2]), f"{number}.{half}")
        said = put(("tx", who, "ref"), f'ANNOTATION_REF="{reference}"', words)
        put(("ft", who, "tx"), f'ANNOTATION_REF="{said}"', english)
        put(("pho", who, "tx"), f'ANNOTATION_REF="{said}"', sounds)
        before = ""
        for word in words.split():
            name = put(("mot", who, "tx"), f'ANNOTATION_REF="{said}" {before}', word)
            before = f'PREVIOUS_ANNOTATION="{name}"'
    put(("gestes", "", None), during(slot(1), slot(3)), "hoche la tête")
    body = ""
    for (kind, who, parent), annotations in tiers.items():
        values = f'TIER_ID="{kind}@{who}" PARTICIPANT="{NAMES[who]}"' if who else 'TIER_ID="gestes"'
        values += f' PARENT_REF="{parent}@{who}"' if parent else ""
        body += f'<TIER {values} LINGUISTIC_TYPE_REF="{kind}">{"".join(annotations)}</TIER>'
    constraints = dict.fromkeys(["tx", "ft", "pho"], "Symbolic_Association")
    constraints |= {"mot": "Symbolic_Subdivision", "half": "Time_Subdivision"}
    for kind, own in constraints.items():
        body += f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{kind}" CONSTRAINTS="{own}"/>'
    return (
        '<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="ferme/entretienGASTON2.wav"/>'
        f"</HEADER><TIME_ORDER>{''.join(slots)}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"
    )


def tei():
    people = (
        f'<person xml:id="{x}"><persName>{name}</persName></person>' for x, name in NAMES.items()
    )
    times = turns = ""
    for n, (who, start, end, words, _, sounds) in enumerate(TURNS):
        times += f'<when xml:id="s{n}" interval="{start}"/><when xml:id="e{n}" interval="{end}"/>'
        spelt = (f'<w n="{sounds * word.istitle()}">{word}</w>' for word in words.split())
        turns += f'<u who="#{who}" start="#s{n}" end="#e{n}"><seg>{"".join(spelt)}</seg>'
        turns += "<kinesic><desc>hoche la tête</desc></kinesic></u>"
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>La ferme de Gaston</title>'
        f'<listPerson>{"".join(people)}</listPerson></teiHeader><text><body><timeline unit="s">'
        f"{times}</timeline>{turns}</body></text></TEI>"
    )


def trs():
    turns = "".join(
        f'<Turn speaker="s{who}" startTime="{start}" endTime="{end}"><Sync time="{start}"/>{words}'
        f'<Event desc="{sounds}" type="pronounce"/><Comment desc="hoche la tête"/></Turn>'
        for who, start, end, words, _, sounds in TURNS
    )
    speakers = "".join(f'<Speaker id="s{code}" name="{code}"/>' for code in NAMES)
    return (
        f'<Trans audio_filename="ferme_gaston"><Speakers>{speakers}</Speakers><Episode><Section>'
        f"{turns}</Section></Episode></Trans>"
    )


ORIGINALS = {"eaf": ("t.eaf", eaf()), "tei": ("t.tei", tei()), "glozz": ("t.trs", trs())}
each_format = pytest.mark.parametrize("format", ORIGINALS)


def read(path):
    return glozz_io.read(path, on_diagnostic=lambda _: None)[0]


def original(folder, format):
    name, content = ORIGINALS[format]
    (folder / name).write_text(content, "utf-8")
    return read(folder / name)


def corrected(document, first, stop, *turns):
    edited, _ = rewritten(document, [Rewriting(first, stop, [Said(*turn) for turn in turns])])
    return keeping_markup(document, edited).document


def exported(document, folder, format):
    """All that was written, once it has read back as the document."""
    glozz_io.write(document, folder / format, format, overwrite=True)
    again = read(folder / format)
    assert sorted(map(repr, spaced_turns(again))) == sorted(map(repr, spaced_turns(document)))
    files = [path for path in (folder / format).iterdir() if path.name[0] != "."]
    for path in files:
        if path.suffix == ".eaf":
            check_elans_constraints(etree.parse(path))
        elif path.read_bytes().startswith(b"<"):
            etree.parse(path)
    return "".join(path.read_text("utf-8") for path in files if path.suffix != ".bak")


def check_elans_constraints(tree):
    times = {x.get("TIME_SLOT_ID"): int(x.get("TIME_VALUE")) for x in tree.iter("TIME_SLOT")}
    tiers = {tier.get("TIER_ID"): tier for tier in tree.iter("TIER")}
    assert len(tiers) == len(tree.findall("TIER"))
    for tier in tiers.values():
        above = tiers[tier.get("PARENT_REF")] if tier.get("PARENT_REF") else tier
        parents = tier.xpath(".//@ANNOTATION_REF")
        assert set(parents) <= set(above.xpath(".//@ANNOTATION_ID"))
        firsts = tier.xpath(".//*[not(@PREVIOUS_ANNOTATION)]/@ANNOTATION_REF")
        assert sorted(firsts) == sorted(set(parents))
        edges = [times[x] for x in tier.xpath(".//@TIME_SLOT_REF1 | .//@TIME_SLOT_REF2")]
        assert edges == sorted(edges)
        if tier.get("LINGUISTIC_TYPE_REF") == "half":
            starts, ends = (set(tier.xpath(f".//@TIME_SLOT_REF{n}")) for n in (1, 2))
            assert starts - ends <= set(above.xpath(".//@TIME_SLOT_REF1"))
            assert ends - starts <= set(above.xpath(".//@TIME_SLOT_REF2"))


@each_format
def test_a_corrected_word_leaves_all_the_rest(tmp_path, format):
    document = corrected(original(tmp_path, format), 0, 1, ("L1", "hier Gaston a vendu son cheval"))
    written = exported(document, tmp_path, format)
    assert "chevel" not in written
    assert all(kept in written for kept in ("ferme", "hoche la tête", "gastɔ̃"))


@each_format
def test_a_masked_name_is_in_no_tier_header_or_path(tmp_path, format):
    document = corrected(original(tmp_path, format), 0, 1, ("L1", "hier [nom] a vendu son chevel"))
    document = corrected(document, 2, 3, ("L2", "il est parti à X"))
    written = exported(document, tmp_path, format)
    assert re.findall("(?i)gast|lond|lɔ̃dʁ", written + repr(document)) == []
    assert all(kept in written for kept in ("ferme", "hoche la tête"))


@each_format
def test_a_speaker_who_is_renamed_takes_her_real_name_with_her(tmp_path, format):
    document = original(tmp_path, format)
    for rank in (0, 3):
        document = corrected(document, rank, rank + 1, ("Mère", TURNS[rank][3]))
    written = exported(document, tmp_path, format)
    assert re.findall("Odile|Roy|L1", written) == []
    assert "gastɔ̃" in written


def test_what_depends_on_a_turn_follows_it_to_another_speaker_and_into_a_join(tmp_path):
    document = corrected(original(tmp_path, "eaf"), 2, 4, ("L1", f"{TURNS[2][3]} {TURNS[3][3]}"))
    exported(document, tmp_path, "eaf")
    tree = etree.parse(tmp_path / "eaf/t.eaf")
    translations = tree.xpath("//TIER[@TIER_ID='ft@L1']//ANNOTATION_VALUE/text()")
    assert translations == [TURNS[0][4], "he left for London yes since Tuesday"]


def test_confirmed_words_stay_so_when_a_cut_changes_the_order_of_the_turns(tmp_path):
    halves = ("L1", "hier Gaston a vendu"), ("L1", "son chevel")
    document = corrected(original(tmp_path, "eaf"), 0, 1, *halves)
    document.mentions = [Mention("m", [span_of(document.text, "son chevel")])]
    document.annotated = Coverage(ranges=[span_of(document.text, "son chevel")])
    exported(document, tmp_path, "eaf")
    again = read(tmp_path / "eaf")
    assert again.annotated.ranges == again.mentions[0].spans == [span_of(again.text, "son chevel")]


@each_format
@settings(max_examples=int(os.environ.get("MAILLON_EXAMPLES", 24)) // 3)
@given(chance=st.randoms(use_true_random=False))
def test_the_markup_follows_any_corrections(tmp_path_factory, format, chance):
    folder = tmp_path_factory.mktemp("mended")
    document = original(folder, format)
    for _ in range(3):
        first = chance.randrange(len(document.utterances))
        stop = min(first + chance.choice([1, 1, 2]), len(document.utterances))
        words = [word for turn in spaced_turns(document)[first:stop] for word in turn.words]
        at, cut = chance.randrange(len(words)), chance.randrange(len(words) + 1)
        words[at : at + chance.randrange(2)] = chance.choice([["l'âne", "&"], ["<euh>"], ["Zoé"]])
        halves = (" ".join(half) for half in (words[:cut], words[cut:]))
        turns = [(chance.choice(["L1", "L2", "Mme Z"]), half) for half in halves]
        document = corrected(document, first, stop, *turns)
    assert "ferme" in exported(document, folder, format)


@each_format
def test_it_follows_a_word_that_was_masked_in_the_json(maillon, tmp_path, format):
    glozz_io.write(original(tmp_path, format), "t.json")
    values = json.loads(Path("t.json").read_bytes())
    values["text"] = values["text"].replace("Gaston", "XXXXXX")
    Path("t.json").write_text(json.dumps(values), "utf-8")
    written = exported(read("t.json"), tmp_path, format)
    assert "ferme" in written
    assert "gast" not in written.lower()


@each_format
def test_it_is_left_out_if_it_was_edited_too(maillon, tmp_path, format):
    """It no longer shows which word has gone, and may have that word in another spelling."""
    glozz_io.write(original(tmp_path, format), path := Path("t.json"))
    path.write_text(path.read_text("utf-8").replace("Gaston", "XXXXXX"), "utf-8")
    assert "gast" not in exported(read(path), tmp_path, format).lower()


@each_format
def test_onto_a_bare_text_keeps_speakers_times_and_markup(maillon, tmp_path, format):
    document = original(tmp_path, format)
    Path("fixed.txt").write_text(document.text.replace("chevel", "vieux cheval"), "utf-8")
    assert maillon("convert", ORIGINALS[format][0], "--onto", "fixed.txt", "-o", "w.json")[0] == 0
    carried = read("w.json")
    assert [(x.speaker, x.start, x.end) for x in spaced_turns(carried)] == [x[:3] for x in TURNS]
    assert "hoche la tête" in exported(carried, tmp_path, format)


def test_other_glozz_units_follow_their_words(tmp_path):
    text = "Un chevel passe. Gaston le suit."
    unit = (
        '<unit id="a_{0}"><characterisation><type>{1}</type><featureSet><feature name="f">{2}'
        "</feature></featureSet></characterisation><positioning><start><singlePosition "
        'index="{3}"/></start><end><singlePosition index="{4}"/></end></positioning></unit>'
    )
    units = [("paragraph", text[:17]), ("paragraph", text[17:]), ("N", "Gaston"), ("VERBE", "suit")]
    items = (
        unit.format(n, kind, words, *span_of(text, words)) for n, (kind, words) in enumerate(units)
    )
    (tmp_path / "t.ac").write_text(text, "utf-8")
    (tmp_path / "t.aa").write_text(f"<annotations>{''.join(items)}</annotations>", "utf-8")
    document = corrected(read(tmp_path / "t.aa"), 0, 1, (None, "Un vieux cheval"), (None, "passe."))
    assert "chevel" not in exported(document, tmp_path, "glozz")
    verb = etree.parse(tmp_path / "glozz/t.aa").xpath("//unit[.//type='VERBE']//@index")
    assert document.text[int(verb[0]) : int(verb[1])] == "suit"


@pytest.mark.parametrize("is_word_by_word", [False, True])
def test_a_tier_that_names_the_speakers_follows(tmp_path, is_word_by_word):
    said = [(0, 4, "il dort très bien"), (6, 8, "pas moi")]
    if is_word_by_word:
        said = [(a + n, a + n + 1, x) for a, _, words in said for n, x in enumerate(words.split())]
    rows = {"ortho": said, "locuteur": [(0, 4, "Ana"), (6, 8, "Ben")]}
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(9))
    cell = (
        '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{2}{0}" TIME_SLOT_REF1="t{0}" '
        'TIME_SLOT_REF2="t{1}"><ANNOTATION_VALUE>{2}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>'
        "</ANNOTATION>"
    )
    tiers = (
        f'<TIER TIER_ID="{x}">{"".join(cell.format(*c) for c in rows[x])}</TIER>' for x in rows
    )
    path = tmp_path / "t.eaf"
    path.write_text(
        f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}"
        "</ANNOTATION_DOCUMENT>",
        "utf-8",
    )
    document = corrected(read(path), 0, 1, ("Ana", "il ne dort pas bien"))
    document = corrected(document, 1, 2, ("Ana", "pas moi"))
    assert 'TIER_ID="locuteur"' in exported(document, tmp_path, "eaf")


def test_an_export_says_when_the_markup_could_not_follow(read_file, tmp_path):
    document = read_file({"t.conllu": "1\tGaston\tGaston\tPROPN\t_\t_\t0\troot\t_\t_\n"})
    losses = glozz_io.write(corrected(document, 0, 1, (None, "X")), tmp_path / "out", "conllu")
    assert "the original's markup, since words or speakers have changed" in losses
