import gc
import unicodedata

import pytest
from samples import rich_document, spans_by_chain

import glozz_io
from glozz_io import FormatError, Limits

SAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "wrong declaration": lambda text: text.replace("UTF-8", "ISO-8859-1").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("end", [".json", ".tei", ".aa", ".xmi", ".conll", ".conllu"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, end, save):
    path = tmp_path / f"t{end}"
    glozz_io.write(rich_document(), path)
    (clean,) = glozz_io.read(path)
    content = SAVES[save](path.read_text("utf-8"))
    path.unlink()
    path.with_suffix(end.upper()).write_bytes(content)
    (again,) = glozz_io.read(path.with_suffix(end.upper()))
    assert (again.text, again.utterances) == (clean.text, clean.utterances)
    assert spans_by_chain(again) == spans_by_chain(clean)


@pytest.mark.parametrize("end", [".json", ".xmi", ".tsv"])
def test_accents_decomposed_after_the_offsets_were_set(tmp_path, read_file, end):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_CH=a.Link|referenceRelation\n\n#Text=été Léa\n"
        "1-1\t0-3\tété\t_\n1-2\t4-7\tLéa\t*->1-1\n"
    )
    if end != ".tsv":
        glozz_io.write(rich_document(), tmp_path / f"t{end}")
        content = (tmp_path / f"t{end}").read_text("utf-8")
    assert read_file({f"t{end}": content}).mentions
    with pytest.raises(FormatError, match=r"accents were re-encoded.*save it in Unicode NFC"):
        read_file({f"t{end}": unicodedata.normalize("NFD", content)})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_plain_text_in_any_encoding(read_file, encoding):
    text = "l’élève a déjà un cœur\nçà et là"
    assert read_file({"t.txt": text.replace("\n", "\r\n").encode(encoding)}).text == text


@pytest.mark.parametrize("text", ["ÉTÉ À NOËL", "€ç", "\tb\u200b,è"])
def test_valid_utf8_is_never_taken_for_anything_else(read_file, text):
    assert read_file({"t.txt": text}).text == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", "l'élève a déjà ça".encode("mac-roman"), "neither Unicode nor Windows-1252"),
        ("t.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is an image"),
        ("t.tei", b" \n", "is empty"),
        ("t.tei", b"<TEI>\n<text><w>cou", r"t\.tei:2: not well-formed.*cut short"),
        ("t.json", b'{"format": "maillon/1",\n "te', r"t\.json:2: not valid JSON"),
        ("t.txt", b"un texte en UTF-8, avec un octet nul\0\n", "binary"),
        ("t.pdf", b"%PDF-1.4", "is a PDF"),
        ("t.xml", b"<html/>", "holds no text"),
    ],
)
def test_an_unreadable_file_gets_its_cause(read_file, name, content, message):
    with pytest.raises(FormatError, match=message):
        read_file({name: content})


def test_a_folder_counts_copies_once_and_skips_strays(tmp_path):
    glozz_io.write(rich_document(), tmp_path / "t.aa")
    files = {
        "t.xml": "<ANCOR><Trans><Turn>copie</Turn></Trans></ANCOR>",
        "ac_fichiers/u.ac": "brut",
        "annotation_integree/u.xml": "<ANCOR><Trans><Turn>intégré</Turn></Trans></ANCOR>",
        "deep/er/T.TXT": "homonyme",
        "README.txt": "à propos",
        "._t.aa": "mac",
        "settings.json": '{"theme": "dark"}',
        "photo.jpg": "…",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, "utf-8")
    said = []
    documents = glozz_io.read(tmp_path, on_diagnostic=said.append)
    assert [(d.id, d.text[:7]) for d in documents] == [
        ("u", "intégré"),
        ("deep-er-T", "homonym"),
        ("t", "l'école"),
    ]
    assert "README.txt, photo.jpg, settings.json" in said[0].message


def test_repairs_become_python_warnings_by_default(tmp_path):
    (tmp_path / "t.ac").write_text("seul", "utf-8")
    with pytest.warns(UserWarning, match=r"t\.aa is missing"):
        glozz_io.read(tmp_path / "t.ac")


@pytest.mark.parametrize(
    ("content", "limits", "option"),
    [
        ("mot " * 200_001, Limits(), "--max-words"),
        ("a" * (2**20 + 1), Limits(megabytes=1), "--max-mb"),
        ("<TEI>" + "<a>" * 300 + "</a>" * 300 + "</TEI>", Limits(), "--max-depth"),
        ("<TEI>" + "<a>" * 30 + "</a>" * 30 + "</TEI>", Limits(depth=20), "--max-depth"),
    ],
    ids=["words", "size", "depth", "lower depth"],
)
def test_a_refusal_names_the_option_that_raises_the_limit(read_file, content, limits, option):
    with pytest.raises(FormatError, match=option):
        read_file({"t.txt": content}, limits=limits)


@pytest.mark.parametrize("end", [".tei", ".eaf"])
def test_what_a_raised_limit_let_in_can_be_written_again(tmp_path, end):
    limits = Limits(words=300_000)
    text = "\n".join([" ".join(["mot"] * 1000)] * 201)
    path = tmp_path / "long.txt"
    path.write_text(text, "utf-8")
    for name in ("first", "second"):
        (document,) = glozz_io.read(path, limits=limits)
        glozz_io.write(document, path := tmp_path / f"{name}{end}")
    assert glozz_io.read(path, limits=limits)[0].text == text


@pytest.mark.parametrize("separator", [" ", "\n\n", " \u00a0", ",", ", "])
@pytest.mark.parametrize("words", [["oui"] * 50, [f"mot{n}" for n in range(50)]])
def test_the_limit_counts_each_word_once(separator, words):
    text = separator.join(words) + " "
    Limits(words=50).check_words("t", text)
    with pytest.raises(FormatError, match="limit of 49 words"):
        Limits(words=49).check_words("t", text)


def test_garbage_is_collected_again_after_a_refusal(read_file):
    with pytest.raises(FormatError):
        read_file({"t.tei": "<TEI><text>"})
    assert gc.isenabled()


def test_a_raised_limit_lets_the_file_in(read_file):
    content = "<TEI><text>" + "<a>" * 300 + "<w>fond</w>" + "</a>" * 300 + "</text></TEI>"
    assert read_file({"t.tei": content}, limits=Limits(depth=400)).text == "fond"


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY x SYSTEM "secret.txt">]',
        '[<!ENTITY y "ha"><!ENTITY x "&y;&y;">]',
        'SYSTEM "x.dtd"',
    ],
)
def test_no_entity_is_expanded(read_file, doctype):
    content = f"<!DOCTYPE TEI {doctype}><TEI><text><w>&x;</w></text></TEI>"
    with pytest.raises(FormatError, match="Replace"):
        read_file({"t.tei": content, "secret.txt": "secret", "x.dtd": '<!ENTITY x "loaded">'})
