import pytest
from samples import rich_document, zipped
from written_sources import ebook_files, said

import glozz_io
from glozz_io import FormatError, Limits

STORY = "<p>Le passeur détacha sa barque, et il traversa la rivière sans un mot.</p>"
TEXT = "Le passeur détacha sa barque, et il traversa la rivière sans un mot."


def page(body):
    return f"<!DOCTYPE html><html><head><title>Le Bac</title></head><body>{body}</body></html>"


@pytest.mark.parametrize(
    "body",
    [
        f"<nav>Accueil</nav><header>Mon site</header>{STORY}<footer>Contact</footer>",
        f'<div id="mw-head">Lire</div><div id="mw-content-text"><div class="ws-noexport">Auteur'
        f'</div>{STORY}<p><a href="/2">Chapitre suivant</a> ►</p></div>',
        f'<form class="menu">{STORY}</form><script>let p = "<p>non</p>"</script>',
        f'<section id="pg-header">The Project</section>{STORY}<div id="pg-footer">Terms</div>',
        "<pre>The Project Gutenberg EBook\n*** START OF THIS PROJECT GUTENBERG EBOOK BAC ***\n\n"
        f"Produced by some people\n</pre>{STORY}<pre>End of the Project Gutenberg EBook\n</pre>",
        "<h2>Sommaire</h2><table>"
        + '<tr><td>I.<td><a href="#c">Le départ</a>' * 3
        + f"</table>{STORY}",
        STORY.replace("barque", 'bar<span class="pagenum">[Pg 12]</span>que'),
        STORY.replace(" sa ", '\n <span epub:type="pagebreak" title="3"/>sa<br>'),
        STORY.replace("Le", '<img alt="L">e').replace("é", "&eacute;") + "<p hidden>Non.</p>",
    ],
)
def test_only_the_text_of_a_page_is_read(read_file, body):
    assert read_file({"t.html": page(body)}).text == TEXT
    assert "footnotes" not in read_file.said


@pytest.mark.parametrize(
    ("call", "note"),
    [
        (
            '<sup class="reference">[1]</sup>',
            '<h2>Notes</h2><ol class="references"><li>Un bac.</ol>',
        ),
        ('<a class="fnanchor" href="#f">[1]</a>', '<div class="footnote"><p>Un bac.</p></div>'),
        ('<a epub:type="noteref" href="n#f">i</a>', '<aside epub:type="footnote">Un bac.</aside>'),
        ('<sup><a id="c" href="#f">1</a></sup>', '<p><a id="f" href="#c">1.</a> Un bac.</p>'),
    ],
)
def test_footnotes_and_their_calls_are_left_out_with_a_warning(read_file, call, note):
    assert read_file({"t.htm": page(STORY.replace("barque", f"barque{call}") + note)}).text == TEXT
    assert "footnotes are left out" in read_file.said


def test_a_play_keeps_its_speakers_and_its_verses_run_on(read_file):
    turn = "<p><b>{}</b><br/>Je vois la vieille<br/>Tour du port.</p>"
    body = "".join(map(turn.format, ["ANNE", "LUC", "ANNE"]))
    assert said(read_file({"t.html": page(body)}))[1] == ("LUC", "Je vois la vieille Tour du port.")


def test_a_book_is_read_in_the_order_of_its_spine_with_its_chapters(read_file):
    pages = {
        "title": "<h1>Le Bac</h1>",
        "z é": "<header><h2>I</h2><h3>Le départ</h3></header><p>Il part.</p>"
        '<h2><a href="#toc">V</a></h2><p>Il rame.</p>',
        "a": '<p>Il <a id="p3"/>arrive.</p>',
        "about": "<p>Cette édition électronique est libre.</p>",
    }
    about = "<metadata><source>fr.wikisource.org</source></metadata>"
    document = read_file({"t.epub": zipped(ebook_files(pages, more=about))})
    assert document.text == "I\nLe départ\nIl part.\nV\nIl rame.\nIl arrive."
    assert [utterance.section for utterance in document.utterances] == [0, 0, 0, 1, 1, 2]


LOCK = '<encryption><CipherReference URI="O/a.xhtml"/></encryption>'


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (ebook_files({"a": STORY}) | {"META-INF/encryption.xml": LOCK}, "locked by DRM"),
        (ebook_files({"a": STORY}, '<itemref idref="a"/><itemref idref="b"/>'), 'it lacks "b"'),
        (ebook_files({"a": "<div>" * 300 + STORY}), "--max-depth"),
        (ebook_files({"a": "<div>" * 3000 + STORY}), "--max-depth"),
        (ebook_files({"a": STORY * 9}), "--max-words"),
    ],
    ids=["locked", "partial", "deep", "deeper", "long"],
)
def test_a_book_that_cannot_be_read_whole_is_refused(read_file, files, cause):
    with pytest.raises(FormatError, match=cause):
        read_file({"t.epub": zipped(files)}, limits=Limits(words=100))


def test_a_folder_s_own_pages_and_saved_parts_are_no_documents(read_file, tmp_path):
    glozz_io.write(rich_document(), tmp_path / "ours.html")
    read_file({"t.html": page(STORY), "t_files/advert.html": page("<p>Achetez.</p>")})
    assert [document.id for document in glozz_io.read(tmp_path, on_diagnostic=print)] == ["t"]
    with pytest.raises(FormatError, match="a page that Maillon wrote"):
        glozz_io.read(tmp_path / "ours.html")
