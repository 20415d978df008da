"""Who made what, and how far the work has got, through the formats of other tools."""

import re
from dataclasses import replace

import pytest
from edits import random_edits
from lxml import etree

import glozz_io
from glozz_io import FormatError, Mention, Relation
from glozz_io.document import (
    COREFERENCE_TYPES,
    Coverage,
    Hint,
    Rejections,
    Scheme,
    is_within,
    set_chains,
    unannotated,
)
from glozz_io.editing.authorship import worked_stretches
from glozz_io.formats.inception.project import project_xmi, project_zip
from glozz_io.formats.omissions import Aspect
from glozz_io.text.segmentation import segmented

FORMATS = ["glozz", "tei", "tei-p5", "txm", "conllu", "xmi", "eaf"]
WITH_LINKS = ["glozz", "tei", "tei-p5", "project"]


def written(document, folder, format):
    if format == "project":
        folder.mkdir(exist_ok=True)
        (folder / "p.zip").write_bytes(project_zip([document], "p", "http://localhost/chains"))
        return folder / "p.zip"
    glozz_io.write(document, folder, format)
    return folder


def read(path):
    (document,) = glozz_io.read(path, on_diagnostic=lambda _: None)
    return document


def rewrite(folder, pattern, replacement, count=0):
    changes = 0
    for file in (file for file in folder.iterdir() if file.is_file()):
        text, found = re.subn(pattern, replacement, file.read_text("utf-8"), count=count)
        file.write_text(text, "utf-8")
        changes += found
    assert changes


def letters_before(document, offset):
    return len("".join(document.text[:offset].split()))


def place(document, spans):
    """The same in any spacing of the same words."""
    places = ((letters_before(document, a), letters_before(document, b)) for a, b in spans)
    return [(start, end) for start, end in places if start < end]


def work_in(document, format):
    places = {m.id: tuple(place(document, m.spans)) for m in document.mentions}
    stretches = worked_stretches(document)
    is_held = (lambda name: name == "type") if format == "xmi" else (lambda name: True)
    return {
        "mentions": {
            places[m.id]: (m.suggested, m.chain_suggested, m.chain_unknown)
            for m in document.mentions
        },
        "values": {
            places[m.id]: {n: x for n, x in m.confirmed_values().items() if is_held(n)}
            for m in document.mentions
        },
        "chains": {frozenset(map(places.get, chain)) for chain in document.chains},
        "links": {
            (places[link.source], places[link.target], link.suggested)
            for link in document.relations
            if link.type not in COREFERENCE_TYPES and format in WITH_LINKS
        },
        "worked": None if stretches is None else place(document, stretches),
        "rejected": {tuple(place(document, spans)) for spans in document.rejected.mentions}
        - set(places.values()),
        "model": document.model,
    }


@pytest.mark.parametrize("format", [*FORMATS, "project"])
def test_any_edits_keep_who_made_what_and_how_far_the_work_has_got(tmp_path, format):
    for seed in range(30):
        *_, (_, edited) = random_edits(seed, count=1 + seed % 15, changes_text=seed % 3 == 0)
        again = read(written(edited.document, tmp_path / str(seed), format))
        assert work_in(again, format) == work_in(edited.document, format), seed


TEXT = "Léa : Zoé voit le chat, hein\nTom : elle dort ici\nLéa : il rêve et elle aussi"


def span_of(words, after=0):
    start = TEXT.index(words, after)
    return start, start + len(words)


def half_confirmed():
    document = segmented("essai", TEXT)
    suggested = {"type": "PR", "features": {"GENRE": "F"}, "score": 0.9, "suggested": True}
    document.mentions = [
        Mention("a", [span_of("Zoé")], "N"),
        Mention("b", [span_of("le chat")], "N", chain_unknown=True),
        Mention("c", [span_of("elle")], **suggested),
        Mention("d", [span_of("ici")], **suggested | {"features": {"GENRE": "UNK"}}),
        Mention("e", [span_of("il")], "PR", chain_suggested=True),
        Mention("f", [span_of("elle", 50)], **suggested),
    ]
    set_chains(document, [["a", "c", "f"]])
    document.relations = [Relation("r", "ASSOC", "d", "a", suggested=True)]
    document.annotated = Coverage(ranges=[span_of("Zoé voit le chat, hein")])
    document.rejected.mentions = [[span_of("hein")]]
    document.model = "ancor"
    return document


def suggested_words(document):
    return [document.text_of(mention) for mention in document.mentions if mention.suggested]


def words_in(document, spans):
    return ["".join(document.text[start:end].split()) for start, end in spans]


@pytest.mark.parametrize("format", FORMATS)
def test_places_hold_where_a_format_drops_names_and_respaces(tmp_path, format):
    document = read(written(half_confirmed(), tmp_path / "once", format))
    document = read(written(document, tmp_path / "twice", format))
    assert words_in(document, document.annotated.ranges) == ["Zoévoitlechat,hein"]
    assert words_in(document, *document.rejected.mentions) == ["hein"]
    assert suggested_words(document) == ["elle", "ici", "elle"]
    assert [m.chain_unknown for m in document.mentions] == [False, True, *[False] * 4]
    assert [m.chain_suggested for m in document.mentions] == [*[False] * 4, True, False]
    assert not any(name.startswith("MAILLON") for m in document.mentions for name in m.features)


@pytest.mark.parametrize("format", [*FORMATS, "project"])
@pytest.mark.parametrize("stated", [unannotated(), Coverage(), Coverage(ranges=[])])
def test_a_text_without_mentions_says_whether_it_was_read(tmp_path, format, stated):
    document = replace(segmented("essai", TEXT), annotated=stated)
    assert read(written(document, tmp_path / "out", format)).annotated == stated


@pytest.mark.parametrize("format", FORMATS)
def test_a_persons_finished_work_has_no_trace_of_all_this(tmp_path, format):
    document = segmented("essai", TEXT)
    document.mentions = [Mention("a", [span_of("Zoé")], "N")]
    glozz_io.write(document, tmp_path, format)
    for file in (file for file in tmp_path.iterdir() if file.is_file()):
        assert not re.search("maillon_[a-z]|MAILLON_|RECORD", file.read_text("utf-8"))


def test_corefud_says_which_links_are_suggested(tmp_path):
    document = half_confirmed()
    document.relations.append(Relation("s", "ASSOC", "d", "b"))
    links = read(written(document, tmp_path, "conllu")).relations
    assert [link.suggested for link in links] == [True, False]


@pytest.mark.parametrize("format", ["glozz", "tei", "tei-p5", "txm", "conllu", "eaf"])
def test_a_value_that_was_changed_in_another_tool_is_a_persons(tmp_path, format):
    rewrite(
        written(half_confirmed(), tmp_path, format), r"(?<=[>:])UNK|(?<=GENRE=)UNK(?= PRE)", "M"
    )
    document = read(tmp_path)
    assert suggested_words(document) == ["elle", "elle"]
    assert document.mentions[3].confirmed_values() == {"GENRE": "M"}


def test_a_span_that_was_changed_in_another_tool_is_a_persons(tmp_path):
    rewrite(written(half_confirmed(), tmp_path, "tei"), 'from="#u.1.w2"', 'from="#u.1.w1"')
    document = read(tmp_path)
    assert document.text_of(document.mentions[3]) == "dort ici"
    assert suggested_words(document) == ["elle", "elle"]


@pytest.mark.parametrize(
    ("chain", "left"),
    [("a c f d", ["elle", "elle"]), ("a c", ["elle", "ici"]), ("a", ["elle", "ici", "elle"])],
)
def test_a_mention_that_was_moved_in_another_tool_is_a_persons(tmp_path, chain, left):
    targets = " ".join(f"#u-MENTION-{name}" for name in chain.split())
    rewrite(written(half_confirmed(), tmp_path, "tei"), '#u-MENTION-a #u-MENTION-c [^"]*', targets)
    assert suggested_words(read(tmp_path)) == left


def test_a_person_can_finish_a_document_in_glozz(tmp_path):
    rewrite(written(half_confirmed(), tmp_path, "glozz"), '(?<=maillon_finished">)NO', "YES")
    document = read(tmp_path)
    assert suggested_words(document) == []
    assert worked_stretches(document) == [(0, len(document.text))]
    document = replace(document, model=None, annotated=Coverage(), rejected=Rejections())
    assert suggested_words(read(written(document, tmp_path / "again", "glozz"))) == []


def corrected_in_inception(document, folder, pattern, replacement):
    (folder / "essai.xmi").write_bytes(project_xmi(document))
    rewrite(folder, pattern, replacement)
    return read(folder)


def test_work_in_a_project_adds_to_what_was_confirmed_before(tmp_path):
    document = half_confirmed()
    document.scheme = Scheme(["N", "PR"], features={"GENRE": ["F", "UNK"]})
    document = corrected_in_inception(document, tmp_path, 'GENRE="UNK"', 'GENRE="neutre"')
    assert document.mentions[3].confirmed_values()["GENRE"] == "neutre"
    assert is_within(span_of("Zoé voit le chat"), worked_stretches(document))
    assert is_within(span_of("ici"), worked_stretches(document))


def test_a_mention_that_became_an_expletive_in_a_project_loses_its_link(tmp_path):
    document = half_confirmed()
    start, end = span_of("ici")
    mention = rf'Mention( [^>]*begin="{start}" end="{end}")[^>]*/>'
    document = corrected_in_inception(document, tmp_path, mention, r"Expletive\1/>")
    assert not document.mentions[3].referring
    assert [link for link in document.relations if link.type == "ASSOC"] == []


def test_stretches_follow_speech_that_was_edited_in_elan(tmp_path):
    document = half_confirmed()
    document.annotated.ranges = [span_of("il rêve et elle aussi")]
    rewrite(written(document, tmp_path, "eaf"), "Zoé voit", "Zoé regarde bien")
    document = read(tmp_path)
    assert words_in(document, document.annotated.ranges) == ["ilrêveetelleaussi"]
    assert suggested_words(document) == ["elle", "ici", "elle"]


@pytest.mark.parametrize("format", ["conll", "cofr"])
def test_a_format_that_cannot_hold_it_says_so(tmp_path, format):
    document = half_confirmed()
    document.hints = [Hint([span_of("aussi")], "a")]
    lost = Aspect.COVERAGE, Aspect.SUGGESTIONS, Aspect.REJECTED_MENTIONS, Aspect.DECISIONS
    assert glozz_io.write(document, tmp_path, format).keys() >= {part.value for part in lost}
    unread = replace(segmented("vide", "Il dort ."), annotated=unannotated())
    with pytest.raises(FormatError, match="not annotated yet"):
        glozz_io.write(unread, tmp_path, format, strict=True)


def as_the_release_wrote_it(file, with_comment):
    root = etree.parse(file).getroot()
    ours = "//*[@*='MAILLON_STATUS' or @*='PREDICTED' or @*='record-fs']"
    for element in root.xpath(f"{ours} | //unit[characterisation/type='WORK_RECORD']"):
        element.getparent().remove(element)
    comment = "<!-- Predicted by Maillon's model mon%20mod -->" * with_comment
    file.write_text(f"<?xml version='1.0'?>\n{comment}{etree.tostring(root).decode()}")


@pytest.mark.parametrize("with_comment", [True, False])
def test_the_releases_glozz_export_is_read_by_its_credits(tmp_path, with_comment):
    as_the_release_wrote_it(written(half_confirmed(), tmp_path, "glozz") / "essai.aa", with_comment)
    document = read(tmp_path)
    assert suggested_words(document) == ["elle", "ici", "elle"]
    assert document.model == ("mon mod" if with_comment else None)


def test_the_releases_predicted_tei_is_known_by_its_comment(tmp_path):
    as_the_release_wrote_it(written(half_confirmed(), tmp_path, "tei") / "essai.tei", True)
    assert all(mention.suggested for mention in read(tmp_path).mentions)


def test_the_page_draws_suggestions_as_such(tmp_path):
    page = (written(half_confirmed(), tmp_path, "html") / "essai.html").read_text("utf-8")
    assert len(re.findall(r'"classes": ?"suggested"', page)) == 4


@pytest.mark.parametrize("format", FORMATS)
def test_a_dispute_stays_a_doubt(tmp_path, format):
    document = segmented("t", "Léa dort et elle rêve")
    document.mentions = [Mention("a", [(0, 3)]), Mention("b", [(12, 16)], doubtful=True)]
    assert Aspect.DOUBTS.value not in glozz_io.write(document, tmp_path, format)
    (found,) = glozz_io.read(tmp_path, on_diagnostic=lambda _: None)
    assert [mention.doubtful for mention in found.mentions] == [False, True]
