from lxml import html
from samples import rich_document, span_of

import glozz_io
from glozz_io import Mention
from glozz_io.document import set_chains
from glozz_io.pages.differences import differences_page
from glozz_io.text.segmentation import segmented


def page_of(document, tmp_path):
    glozz_io.write(document, tmp_path / "t.html")
    return html.fromstring((tmp_path / "t.html").read_bytes())


def test_the_page_shows_speakers_nesting_chains_and_doubt(tmp_path):
    document = rich_document()
    document.mentions[2].score = 0.4
    page = page_of(document, tmp_path)
    assert [p.text_content() for p in page.xpath("//div[@class='u']/p")] == document.text.split(
        "\n"
    )
    assert page.xpath("//div[@class='u']/i/text()") == ["spk1", "spk2"]
    assert page.xpath("//span/span/text()") == ["Léa"]
    assert page.xpath("//span[contains(@class, 'doubtful')]/text()") == ["elle"]
    assert [b.text_content() for b in page.xpath("//ul//button")] == ["l'école de Léa … primaire 3"]
    assert not page.xpath("//*[@src or @href]")


def test_a_chain_is_named_after_its_noun_and_never_after_a_possessive(tmp_path):
    document = segmented("t", "Mon chat me suit, dit Léa.")
    kinds = {"Mon": "N", "me": "PR", "Léa": None}
    document.mentions = [Mention(x, [span_of(document.text, x)], kind) for x, kind in kinds.items()]
    set_chains(document, [list(kinds)])
    assert [b.text_content() for b in page_of(document, tmp_path).xpath("//ul//button")] == [
        "Léa 3"
    ]


def test_text_stays_text_even_where_mentions_cross(tmp_path):
    document = segmented("<i>", "a <script>b</script> c\nd $title")
    document.mentions = [Mention("x", [(0, 11)], '"><b>'), Mention("y", [(2, 24)])]
    set_chains(document, [["x", "y"]])
    page = page_of(document, tmp_path)
    assert [p.text_content() for p in page.xpath("//div[@class='u']/p")] == document.text.split(
        "\n"
    )
    assert len(page.xpath("//script")) == 1 and not page.xpath("//main//b")


def test_the_differences_page_sorts_mentions_into_four_kinds():
    text = "Paul voit Marc il rit dehors"
    paul, marc, il, outside, sees = (
        span_of(text, w) for w in ("Paul", "Marc", "il", "dehors", "voit")
    )
    compared = segmented("t", text), [[paul, il], [marc], [outside]], [[paul], [marc, il], [sees]]
    marks = html.fromstring(differences_page([compared], "")).xpath("//span")
    assert [mark.get("data-group") for mark in marks] == ["same", "response", "same", "link", "key"]
    assert "Key: to …« Paul » voit" in (title := marks[3].get("title"))
    assert "Response: to …Paul voit « Marc » il" in title and "chain of 2: Marc, il" in title


def test_a_boundary_is_one_difference_and_hides_no_link():
    text = "le chat noir voit Marc il rit"
    cat, black_cat, marc, il = (span_of(text, w) for w in ("le chat", "le chat noir", "Marc", "il"))

    def kinds(key, response):
        page = differences_page([(segmented("t", text), key, response)], "")
        return html.fromstring(page).xpath("//span/@data-group")

    assert kinds([[cat, il]], [[black_cat, il]]) == ["boundary", "same"]
    assert kinds([[cat, il]], [[black_cat], [il]]) == ["boundary", "link"]
    assert kinds([[cat, il]], [[marc, il]]) == ["key", "response", "link"]
