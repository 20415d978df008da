"""Round trips of random documents, and readers under random damage."""

import contextlib
import os
import re
import tempfile
from functools import partial
from io import BytesIO
from itertools import accumulate, combinations
from pathlib import Path
from random import Random
from zipfile import ZipFile

import docx
import pytest
import transcripts
from hypothesis import given
from hypothesis import strategies as st
from samples import rich_document, spans_by_chain, through, zipped
from written_sources import ebook_files, workbook

import glozz_io
from glozz_io import Document, Mention, Utterance
from glozz_io.document import crosses, set_chains
from glozz_io.files.registry import WRITABLE
from glozz_io.formats.inception.project import project_xmi, project_zip

WORDS = [
    "le",
    "été",
    "😀",
    "<b>",
    "&amp;",
    "#",
    '"',
    "(1)",
    "a|b",
    "_",
    "-",
    "œuf",
    "12",
    "]]>",
    "%2D",
]
VALUES = st.sampled_from(["M", "a b", "<&>", "x-y(z),:|=%", "é😀"])


@st.composite
def documents(draw, discontinuous, expletives):
    lines = draw(
        st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6), min_size=1, max_size=4)
    )
    document = Document("doc", "\n".join(map(" ".join, lines)))
    document.tokens = [found.span() for found in re.finditer(r"\S+", document.text)]
    ends = accumulate(len(" ".join(line)) + 1 for line in lines)
    for line, end in zip(lines, ends, strict=True):
        speaker = draw(st.sampled_from(["spk1", "Zoé"]))
        document.utterances.append(Utterance(end - 1 - len(" ".join(line)), end - 1, speaker))
    positions = st.integers(0, len(document.tokens) - 1)
    chains = {}
    for a, b in sorted(
        draw(st.sets(st.tuples(positions, positions).map(sorted).map(tuple), max_size=7))
    ):
        spans = [(document.tokens[a][0], document.tokens[b][1])]
        if discontinuous and b - a > 1 and draw(st.booleans()):
            spans = [document.tokens[a], document.tokens[b]]
        referring = not expletives or draw(st.integers(0, 5)) > 0
        features = {"X": draw(VALUES)} | ({} if referring else {"DEF": "EXPL"})
        kind = draw(st.sampled_from(["N", "PR", "NOM PROPRE"]))
        mention = Mention(f"a_{len(document.mentions)}", spans, kind, referring, features)
        document.mentions.append(mention)
        chains.setdefault(draw(st.integers(0, 3)), []).append(mention.id)
    set_chains(document, chains.values())
    return document


def mentions(document):
    return sorted(
        (m.spans, m.type, m.referring, sorted(m.features.items())) for m in document.mentions
    )


def round_trip(document, format):
    with tempfile.TemporaryDirectory() as folder:
        return through(document, Path(folder), format)


@pytest.mark.parametrize("format", ["json", "tei", "glozz"])
@given(documents(discontinuous=True, expletives=True))
def test_rich_formats_keep_everything(format, document):
    again = round_trip(document, format)
    assert again.text == document.text
    assert [u.speaker for u in again.utterances] == [u.speaker for u in document.utterances]
    assert (mentions(again), spans_by_chain(again)) == (
        mentions(document),
        spans_by_chain(document),
    )


@pytest.mark.parametrize("format", ["xmi", "conll", "conllu"])
@given(documents(discontinuous=False, expletives=False))
def test_plainer_formats_keep_the_chains_or_say_so(format, document):
    with tempfile.TemporaryDirectory() as folder:
        losses = glozz_io.write(document, folder, format)
        (again,) = glozz_io.read(folder, on_diagnostic=lambda _: None)
    assert again.text.split() == document.text.split()
    chains = spans_by_chain(document)
    if format != "xmi" and any(crosses(a[0], b[0]) for c in chains for a, b in combinations(c, 2)):
        assert losses["mentions that brackets cannot express"]
    else:
        assert spans_by_chain(again) == chains


@given(documents(discontinuous=True, expletives=True))
def test_a_project_keeps_everything(document):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "p.zip").write_bytes(project_zip([document], "p", "http://h/chains"))
        (again,) = glozz_io.read(Path(folder, "p.zip"), on_diagnostic=lambda _: None)
    assert (mentions(again), spans_by_chain(again)) == (
        mentions(document),
        spans_by_chain(document),
    )


SEEDS = {
    "s.eaf": transcripts.eaf(),
    "s.TextGrid": transcripts.textgrid(),
    "s.cha": transcripts.CHAT,
    "s.vtt": transcripts.VTT,
    "s.srt": transcripts.SRT,
    "s.json": transcripts.WHISPER,
    "s.xml": transcripts.TEICORPO,
    "s.sacr": '{A:x="1" {B son} chat} dort',
    "s.orfeo": "# sent_id = 1\n1\tbon\tbon\tINT\tINT\t_\t0\troot\t_\t_\t0.1\t0.2\tA\n",
    "b.ann": "T1\tN 0 3\tMax\nT2\tN 4 6\til\nR1\tCoref Arg1:T1 Arg2:T2\nA1\tNB T1 SG",
    "b.txt": "Max il",
    "t.trs": '<Trans><Section><Turn speaker="a b" startTime="1">'
    '<Who nb="2"/>l&apos;été</Turn></Section></Trans>',
    "t.xml": '<ANCOR><Trans><Turn><anchor id="a">il</anchor> dort</Turn></Trans><annotations>'
    '<unit id="a"><characterisation><type>PR</type></characterisation></unit>'
    "</annotations></ANCOR>",
    "t.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_CH=a.Link|referenceRelation|referenceType\n\n"
    "#Text=il dort\n"
    "1-1\t0-2\til\t*->1-1\t*[1]\t\n1-2\t3-7\tdort\t*->1-2\t*[1]\t\n",
    "u.xml": '<TEI xmlns:txm="http://textometrie.org/1.0">'
    '<text><s><w id="w"><txm:form>il</txm:form></w></s></text></TEI>',
    "t.txt": "A : l'été\nB : oui",
    "m.txt": "Léa 0:05\nOui //Tom: non //\n[00:09] (Tom): Bon.\nLÉA, bas. — Si.\nLéa\t0:12\tAh",
    "w.json": '{"transcription": [{"offsets": {"from": 0, "to": 900}, "text": " Il dort."}]}',
    "t.jsonl": '{"id": 1, "text": "Il dort."}\n{"id": "b", "text": "Oui."}',
    "t.jsonlines": '{"doc_key": "d", "sentences": [["Max", "il"]], "speakers": [["A", "A"]], '
    '"clusters": [[[0, 0], [1, 1]]]}',
    "e.xml": '<TEI><text><p>le <app><lem>du-<lb break="no"/>c</lem><rdg>roi</rdg></app> <anchor '
    'xml:id="maillon.1"/>s\n<ex>ei</ex>\ngneur<anchor xml:id="maillon.2"/></p></text><standOff '
    'type="coreference"><spanGrp subtype="mention"><span from="#maillon.1" to="#maillon.2"/>'
    "</spanGrp></standOff></TEI>",
    "turns.csv": 'début;fin;locuteur;texte\n0,5;0:02;A;"oui ; bon"\n2;3;B;non\n4;5;A;si\n',
    "survey.csv": "id,région,réponse\nE1,Jura,Il dort bien.\nE2,Jura,Elle lit peu.\n",
    "elan.txt": "A\t\t00:00:01.000\t00:00:02.000\t1.0\til dort\nB\tb\t00:00:03.0\t4\t1.0\toui\n",
    "scan.txt": "Un·e élu.e vend, ce soir, sa vieille ju-\n\n— 4 —\n\nment au¬\nx gens.\n5 TITRE",
    "chat.txt": "01/02/2024, 10:11 - Léa: oui\nbon\n[01/02/2024 10:12:13] Tom: <Médias omis>",
    "stars.txt": "**** *n_1 *a_b\n-*thème\nIl dort.\n**** *n_2\nOui.",
    "w.html": '<html><main><h1>I</h1><p>Il<a href="#n">1</a> <br/>dort.</p><pre>a</pre></main>',
    "d.jsonl": '{"text": "Max il", "meta": {"a": 1}, "label": [[0, 3, "N"]], "entities": [{"id": '
    '1, "start_offset": 4, "end_offset": 6}], "relations": [{"from_id": 1, "to_id": "0-3"}, '
    '{"head_span": {"start": 0, "end": 3}, "child_span": {"start": 4, "end": 6}, "label": "x"}]}',
    "play.xml": "<TEI><text><sp><speaker>ANNE.</speaker><l>Viens <stage>bas</stage></l></sp>"
    "</text></TEI>",
}
OFFICE = {
    "docx": "<w:tbl><w:tr><w:tc><w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Léa</w:t></w:r></w:p>"
    "</w:tc><w:tc><w:p><w:r><w:t>oui</w:t><w:br/></w:r></w:p></w:tc></w:tr></w:tbl>",
    "odt": '<t:p>Léa<t:tab/>oui <t:span t:style-name="S">non</t:span><t:s t:c="2"/></t:p>',
}
ARCHIVES = {kind: transcripts.office_files(kind, body) for kind, body in OFFICE.items()}
ARCHIVES["epub"] = ebook_files({"a": "<h2>I</h2><p>Il dort.</p>", "b": "<p>Oui.</p>"})
with ZipFile(BytesIO(workbook([("début", "qui", "texte"), (1.5, "A", "oui")]))) as sheets:
    ARCHIVES["xlsx"] = {
        x: sheets.read(x).decode() for x in sheets.namelist() if "docProps" not in x
    }
URS = (
    '<TEI><annotationGrp type="Unit" subtype="MENTION">'
    '<span id="a" from="text:w" to="text:w"/></annotationGrp></TEI>'
)
JUNK = [
    b"",
    b"0",
    b"-1",
    b"99999999999",
    b"\xff",
    b"\0",
    b"\n",
    b"\t",
    b"null",
    b"[]",
    b"(",
    b")",
    b" ",
    b"\xc2\xb2",
    b"<!-- -->",
]


def damage(data, random):
    parts = re.findall(rb"\w+|\W", data)
    for _ in range(random.randint(1, 3)):
        at = random.choice([n for n, part in enumerate(parts) if part.isalnum()] or [0])
        at = at if random.random() < 0.7 else random.randrange(len(parts))
        parts[at] = random.choice(JUNK if random.random() < 0.6 else parts)
    lines = b"".join(parts).split(b"\n")
    if random.random() < 0.2:
        lines.insert(random.randrange(len(lines)), lines.pop(random.randrange(len(lines))))
    return b"\n".join(lines)[: None if random.random() < 0.9 else random.randrange(len(data))]


def damage_inside(kind, random):
    """Damage to the archive itself would stop at its checksum."""
    parts = ARCHIVES[kind]
    name = random.choice(sorted(parts))
    return zipped(parts | {name: damage(parts[name].encode(), random)})


@pytest.mark.parametrize(
    "name",
    [
        *SEEDS,
        "u-urs.xml",
        "p.xmi",
        "p.zip",
        "s.docx",
        "t.eaf",
        "p5.xml",
        *(f"inside.{kind}" for kind in ARCHIVES),
        *(f"t.{end}" for end in "json tei aa ac xmi conll conllu".split()),
    ],
)
def test_damaged_files_raise_only_our_own_error(tmp_path, name):
    for end in "json tei aa xmi conll conllu eaf".split():
        glozz_io.write(rich_document(), tmp_path / f"t.{end}")
    for seed, content in {**SEEDS, "u-urs.xml": URS}.items():
        (tmp_path / seed).write_text(content, "utf-8")
    (tmp_path / "p.xmi").write_bytes(project_xmi(rich_document()))
    (tmp_path / "p.zip").write_bytes(project_zip([rich_document()], "p", "http://h/chains"))
    (word := docx.Document()).add_paragraph("Léa : oui")
    word.save(tmp_path / "s.docx")
    glozz_io.write(rich_document(), tmp_path / "p5.xml", "tei-p5")
    path, random, outcomes = tmp_path / name, Random(name), set()
    damaged = partial(damage_inside, path.suffix[1:])
    if path.stem != "inside":
        damaged = partial(damage, path.read_bytes())
    for _ in range(2 * int(os.environ.get("MAILLON_EXAMPLES", 24))):
        path.write_bytes(damaged(random))
        try:
            documents = glozz_io.read(path, on_diagnostic=lambda _: None)
        except glozz_io.FormatError as error:
            outcomes.add("refused")
            assert str(tmp_path) in str(error)
            continue
        for document in documents:
            outcomes.add("read")
            assert round_trip(document, "json").mentions == document.mentions
            with contextlib.suppress(glozz_io.FormatError):
                glozz_io.write(document, tmp_path / "out", random.choice(WRITABLE))
    assert "refused" in outcomes
