import json
import re
from dataclasses import replace
from itertools import combinations

import pytest
from lxml import html
from novel import CAST, CHAPTERS, chapters, marked, table, write_cast, write_novel

import glozz_io
from glozz_io.cast.rows import numbered
from glozz_io.document import CastRow, Coverage
from glozz_io.pages.colours import PALETTE
from glozz_io.pages.network_plot import network_plot
from glozz_io.pages.presence_plot import Plotted
from glozz_io.text.ordering import natural_order
from glozz_io.text.segmentation import segmented
from glozz_io.text.structure import Structure


@pytest.fixture
def stats(maillon, tmp_path):
    def run(*options, documents=None):
        if documents:
            glozz_io.write(documents, tmp_path / "novel")
        code, _, run.said = maillon("stats", "novel", "-o", "out", "--no-model", *options)
        assert code == 0, run.said
        return {row["character"]: row for row in table(tmp_path / "out/characters.csv")}

    return run


def network(tmp_path):
    rows = table(tmp_path / "out/network.csv")
    return {(row["Source"], row["Target"]): int(row["Weight"]) for row in rows}


def test_a_character_is_counted_through_the_chapters_in_their_order(stats, tmp_path):
    rows = stats(documents=chapters())
    assert {name: row["mentions"] for name, row in rows.items()} == {
        "Odile Varin": "7",
        "Gaspard": "5",
        "Firmin": "3",
    }
    odile = rows["Odile Varin"]
    assert (odile["names"], odile["pronouns"]) == ("Odile (3) | Mme Varin (3)", "1")
    assert (odile["first_document"], odile["first_start"]) == ("chapitre-2", "5")
    assert (odile["last_document"], odile["last_paragraph"]) == ("chapitre-10", "2")
    assert network(tmp_path) == {("Odile Varin", "Gaspard"): 2, ("Odile Varin", "Firmin"): 2}
    header = (tmp_path / "out/network.csv").read_text("utf-8-sig").splitlines()[:2]
    assert header == [
        "Source;Target;Type;Weight;annotated_by",
        "Odile Varin;Firmin;Undirected;2;person",
    ]
    assert odile["Id"] == "Odile Varin" and "source" not in map(str.lower, odile)
    chains = table(tmp_path / "out/chains.csv")
    assert {row["first_mention"]: row["character"] for row in chains}["Lorient"] == ""
    assert {row["first_mention"]: row["character"] for row in chains}["Gaspard"] == "Gaspard"


def test_without_a_cast_the_names_that_a_person_chained_are_one_character(stats):
    rows = stats(documents=chapters(cast=()))
    assert {name: row["mentions"] for name, row in rows.items()} == {
        "Odile": "7",
        "Gaspard": "4",
        "Firmin": "3",
    }
    assert "3 that Maillon found" in stats.said


def test_a_name_in_one_chapter_holds_for_the_others(stats):
    first = marked("chapitre-2", CHAPTERS["chapitre-2"], names={"o": "La veuve"})
    rows = stats(documents=[first, chapters(cast=())[1]])
    assert (rows["La veuve"]["mentions"], rows["La veuve"]["origin"]) == ("7", "entity name")


def test_a_named_entity_counts_unless_it_is_a_place_or_a_group(stats):
    text = (
        "[v La vieille] vit [p la ferme]. [v Elle] y mena [e les enfants], et [e ils] rirent.\n"
        "Dans [p la ferme], [c le chat] dormait. [t La tour] veillait, car [t elle] est haute."
    )
    names = {"v": "Félicité", "p": "Les Bertaux", "e": "Enfants", "c": "Mistigri", "t": "Tour"}
    document = marked("conte", text, names=names)
    for mention in document.mentions:
        mention.type = {"Mistigri": "PER", "Tour": "LIEU"}.get(mention.entity)
    rows = stats(documents=document)
    assert {name: row["origin"] for name, row in rows.items()} == dict.fromkeys(
        ["Félicité", "Mistigri"], "entity name"
    )


def test_a_cast_that_is_given_gets_no_found_name(stats, tmp_path):
    write_novel(tmp_path / "novel", cast=())
    write_cast(tmp_path / "novel/cast.csv", CAST[:2])
    assert list(stats("--cast", "novel/cast.csv")) == ["Odile Varin"]
    assert "skipped" not in stats.said


def test_a_models_characters_are_marked_as_such(stats, tmp_path):
    documents = chapters(cast=())
    for mention in (mention for document in documents for mention in document.mentions):
        mention.suggested = True
    assert {row["annotated_by"] for row in stats(documents=documents).values()} == {"model"}
    assert "with whom, as a model has it" in (tmp_path / "out/index.html").read_text("utf-8")


def test_suggestions_are_not_counted_with_a_persons_work(stats):
    begun, predicted = chapters()
    line_end = begun.text.index("\n")
    begun.annotated = Coverage(ranges=[(0, line_end)])
    for mention in (*(m for m in begun.mentions if m.start > line_end), *predicted.mentions):
        mention.suggested = True
    rows = stats(documents=[begun, predicted])
    assert {name: row["mentions"] for name, row in rows.items()} == {
        "Odile Varin": "2",
        "Gaspard": "1",
    }
    rows = stats("--with-suggestions")
    assert (rows["Gaspard"]["mentions"], rows["Gaspard"]["annotated_by"]) == ("5", "model")


@pytest.mark.parametrize("is_suggested", [True, False])
def test_another_cast_joins_and_drops_the_characters_of_the_first(
    stats, maillon, tmp_path, is_suggested
):
    documents = chapters(names={"o": "Odile Varin", "g": "Gaspard", "f": "Firmin"})
    for mention in (mention for document in documents for mention in document.mentions):
        mention.suggested = is_suggested
    pairs = [(row.wording, "" if row.number == 1 else "Gaspard Firmin") for row in CAST]
    write_cast(tmp_path / "other.csv", numbered(pairs))
    rows = stats("--cast", "other.csv", documents=documents)
    assert rows["Gaspard Firmin"]["mentions"] == "8"
    assert set(rows) == {"Gaspard Firmin"} | (set() if is_suggested else {"Odile Varin"})
    assert maillon("convert", "novel", "--cast", "other.csv", "-o", "again")[0] == 0
    (again,) = glozz_io.read(tmp_path / "again/chapitre-10.json")
    (both,) = [entity for entity in again.entities if entity.name == "Gaspard Firmin"]
    assert len(both.mentions) == (4 if is_suggested else 3)


def test_a_name_stays_text_on_the_page(stats, tmp_path):
    name = "<script>Odile</script>"
    stats(documents=chapters(numbered([("Odile", name), ("Gaspard", "Gaspard")])))
    page = html.fromstring((tmp_path / "out/index.html").read_bytes())
    assert not page.xpath("//script")
    assert page.xpath("//svg/text/text()").count(name) == 2


def test_a_table_applies_whichever_cast_it_was_made_with(stats, maillon, tmp_path):
    write_cast(tmp_path / "cast.csv")
    stats("--cast", "cast.csv", documents=chapters(cast=()))
    path = tmp_path / "out/mentions.csv"
    assert {row["text"]: row["character"] for row in table(path)}["Elle"] == "Odile Varin"
    code, _, said = maillon("convert", "novel", "--apply", path, "-o", "same")
    assert code == 0 and "warning" not in said
    assert glozz_io.read(tmp_path / "same") == glozz_io.read(tmp_path / "novel")
    path.write_text(path.read_text("utf-8").replace(";Odile Varin;", ";Firmin;", 1), "utf-8")
    assert "the column character follows" in maillon("convert", "novel", "--apply", path)[2]


def test_a_character_that_is_renamed_in_a_table_does_not_come_back(stats, maillon, tmp_path):
    stats(documents=chapters(numbered([("le meunier", "Zéphyr")]), names={"g": "Zéphyr"}))
    path = tmp_path / "out/mentions.csv"
    path.write_text(path.read_text("utf-8").replace(";Zéphyr;", ";Meunier;"), "utf-8")
    assert maillon("convert", "novel", "--apply", path, "-o", "new")[0] == 0
    for document in glozz_io.read(tmp_path / "new"):
        assert document.cast == [CastRow("le meunier", "Meunier", 1)]


def colours_in(path):
    content = json.loads(html.fromstring(path.read_bytes()).get_element_by_id("content").text)
    text = content["layout"]["text"]
    return {text[slice(*mark["spans"][0])]: mark["colour"] for mark in content["marks"]}


def test_a_character_has_one_colour_on_every_page(maillon, tmp_path):
    write_novel(tmp_path / "novel")
    maillon("convert", "novel", "-o", "pages", "--to", "html")
    for path in (tmp_path / "pages").glob("*.html"):
        assert [colours_in(path)[x] for x in ("Odile", "le meunier")] == PALETTE[:2]
    assert colours_in(tmp_path / "pages/chapitre-2.html")["Lorient"] not in PALETTE[:3]


def test_without_a_cast_a_frequent_name_has_one_colour_too(maillon, tmp_path):
    one = marked("1", "Hier [a Odile] vit [b Gaspard], [a Odile] rit, et [a Odile] partit.")
    two = marked("2", "Alors [b Gaspard] vit [a Odile], [b Gaspard] rit, et [b Gaspard] partit.")
    glozz_io.write([one, two], tmp_path / "novel")
    maillon("convert", "novel", "-o", "pages", "--to", "html")
    first, second = (colours_in(tmp_path / f"pages/{n}.html") for n in (1, 2))
    assert first == second == {"Odile": PALETTE[0], "Gaspard": PALETTE[1]}


def test_merging_keeps_the_cast_that_only_one_annotator_has(maillon, tmp_path):
    write_novel(tmp_path / "anna", cast=())
    write_novel(tmp_path / "bob")
    assert maillon("merge", "anna", "bob", "-o", "merged", "--no-model")[0] == 0
    casts = [document.cast for document in glozz_io.read(tmp_path / "merged")]
    assert casts == [document.cast for document in glozz_io.read(tmp_path / "bob")]


def test_casts_that_contradict_each_other_get_a_warning(maillon, tmp_path):
    other = [replace(row, character="Firmin", number=3) for row in CAST]
    glozz_io.write([chapters()[0], chapters(other)[1]], tmp_path / "novel")
    said = maillon("stats", "novel")[2]
    assert '"Odile" is "Odile Varin" here, and "Firmin" in novel' in said
    write_novel(tmp_path / "anna")
    write_novel(tmp_path / "bob", other)
    assert "the cast of bob contradicts" in maillon("merge", "anna", "bob", "-o", "m")[2]


def test_chapters_follow_their_numbers():
    for names in (["c2", "c10", "d1"], ["1/9", "1/10", "2/1"], ["c IV", "c V", "c IX", "c XL"]):
        assert sorted([*names[1:], names[0]], key=natural_order) == names


SENTENCE = "Le moulin tourne encore dans le vent du soir."


@pytest.mark.parametrize(
    ("text", "places", "has_runs"),
    [
        pytest.param(f"{SENTENCE} {SENTENCE}\n" * 30, 30, False, id="paragraphs"),
        pytest.param((f"{SENTENCE}\n" * 3 + "\n") * 10, 10, False, id="lines in blocks"),
        pytest.param(f"{SENTENCE}\n" * 30, 6, True, id="lines"),
        pytest.param(f"{SENTENCE} " * 60, 12, True, id="one line"),
        pytest.param(
            ("Le moulin tourne dans le vent du soir, et la\n" * 3 + "nuit vient.\n\n") * 8,
            8,
            False,
            id="wrapped",
        ),
        pytest.param("Léa : oui\nLéa : bon\nTom : non\n" * 10, 20, False, id="turns"),
    ],
)
def test_what_a_paragraph_is(text, places, has_runs):
    starts, is_cut = Structure(segmented("d", text)).meeting_places()
    assert (len(starts), is_cut) == (places, has_runs)


def test_no_name_covers_another_in_a_network():
    people = [Plotted(f"la baronne de Longueville {n}", "#eee", range(40 - n)) for n in range(20)]
    weights = {(one.name, other.name): 3 for one, other in combinations(people, 2)}
    places = re.findall(r'"name" x="(.*?)" y="(.*?)"', network_plot(people, weights))
    assert len(places) == 20
    for (x, y), (other_x, other_y) in combinations([[*map(float, p)] for p in places], 2):
        assert abs(x - other_x) > 170 or abs(y - other_y) > 16
