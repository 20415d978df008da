"""Transcripts and collections of texts, as spreadsheets and ELAN save them."""

import datetime
import io
from pathlib import Path

import openpyxl
import pytest
from written_sources import said, workbook

import glozz_io
from glozz_io import FormatError, Limits
from glozz_io.disk.source import Source
from glozz_io.formats.tables.csv_files import meant, spelt
from glozz_io.text.genre import is_speech
from maillon.campaign.statistics.groups import groups_in_table

TURNS = [("Zoé", "tu viens, ce soir ?"), ("Marc", "non"), ("Zoé", "tant pis"), ("Marc", "eh oui")]


def table(layout, header=""):
    rows = (
        layout.format(n=n + 1, who=who, words=words, start=2 * n, end=2 * n + 1)
        for n, (who, words) in enumerate(TURNS)
    )
    return header + "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", table("{who};{words}", "Locuteur;Texte\n")),
        ("t.csv", table('"{words}",{who}', "sep=,\nTRANSCRIPTION,SPEAKER\n")),
        ("t.csv", table("{n};{who};{words};Q_{n}", "N°;Qui;Quoi;Code\n;;;\n")),
        ("t.csv", table("{who};{words}")),
        ("t.csv", table('{who}, "{words}"')),
        ("t.csv", table("{who};{words}", "qui;texte\n").replace("Zoé", "ZOE", 1)),
        ("t.tsv", table("{who}\t{words}", "Entretien du lundi\n\nloc\tpropos\n")),
        ("t.txt", table("{who}\t{words}", "locuteur\ttexte\n")),
        ("t.txt", table("{n}\t{who}\t{words}")),
        ("t.txt", table("0:0{n};{who};{words}")),
        ("t.txt", table("{who}\t\t1.500\t{words}")),
        ("t.xlsx", workbook([("locuteur", "texte"), *TURNS])),
        ("t.csv", table("{who};{words}", "Locuteur;Texte\n") + "Total;4\n"),
        ("t.csv", table("0:0{start};{who} : {words}", "temps;texte\n")),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 7 else "",
)
def test_only_the_words_become_speech(read_file, name, content):
    assert said(read_file({name: content})) == TURNS


@pytest.mark.parametrize(
    "content",
    [
        table("{who}\t\t00:00:0{start}.000\t00:00:0{end}.000\t00:00:01.000\t{words}"),
        table("{who}\tUn Nom\t{start}000\t{end}000\t{words}"),
        table("{words}\t1.0\t{end}.0\t{start}.0\t{who}"),
        table("{who};00:00:0{start};00:00:0{end};{words}"),
        table("{n}\t{start}.0\t{end}.0\t{who}\t{words}"),
        table("{who};{start},0;1,0;{words}", "locuteur;début;durée;texte\n"),
        table("0:0{end};0:0{start};{who};{words}"),
        table("{who}\t{end}000\t{start}000\t{words}"),
        table("1.0\t{start}.0\t{who}\t{words}"),
        table("0:0{start} - 0:0{end};{who};{words}", "temps;qui;texte\n"),
        table("0'0{start};0 min 0{end} s;{who};{words}", "début;fin;qui;texte\n"),
        table('00;00;0{start};00,00;00;0{end};00,{who},"{words}"', "TC In,TC Out,Speaker,Text\n"),
        table("00:0{start}:00;00:0{end}:00;{who};{words}", "début;fin;qui;texte\n"),
    ],
)
def test_times_are_found_in_any_unit(read_file, content):
    document = read_file({"t.txt": content})
    assert said(document) == TURNS
    assert (document.utterances[1].start_time, document.utterances[1].end_time) == (2, 3)


def test_a_workbook_s_times_are_read(read_file):
    rows = [(datetime.time(0, 1, n), *turn) for n, turn in enumerate(TURNS)]
    document = read_file({"t.xlsx": workbook([("début", "qui", "texte"), *rows])})
    assert [utterance.start_time for utterance in document.utterances] == [60, 61, 62, 63]


def test_two_columns_of_words_stop_the_reading(read_file):
    files = {"t.csv": "qui;fr;en\nA;Il pleut ce soir.;It rains tonight.\nB;Oui, hélas.;Yes, alas."}
    with pytest.raises(FormatError, match=r'"fr", "en"\. Give --tier'):
        read_file(files)
    assert read_file(files, tiers=["FR"]).text == "Il pleut ce soir.\nOui, hélas."


def test_a_stray_separator_cuts_no_turn_short(read_file):
    with pytest.raises(FormatError, match=r"t\.csv:2: has 3 cells, for 2 columns"):
        read_file({"t.csv": "locuteur;texte\nA;oui ; bon\nB;non\n"})


SURVEY = "id;Région;réponse\nE01;Bretagne;Ma fille dort.\nE02;BRETAGNE;Mon fils lit.\nE03;Jura;\n"


@pytest.mark.parametrize("name", ["s.csv", "s.txt"])
def test_a_survey_gives_a_document_for_each_answer(read_file, tmp_path, name):
    glozz_io.write(read_file({name: SURVEY}), tmp_path / "out")
    first, second = glozz_io.read(tmp_path / "out")
    assert (first.id, first.text) == ("s-E01", "Ma fille dort.")
    assert second.metadata == {"id": "E02", "Région": "BRETAGNE"}


def test_answers_are_writing_however_they_are_punctuated(read_file):
    assert not any(map(is_speech, read_file({"s.csv": "réponse\nrien\nOui, c'est bien.\n"})))


def test_metadata_finds_its_documents_and_groups_after_a_spreadsheet():
    rows = [("Id", "Région"), ("e01", "Isère"), (7, "ISERE"), (datetime.date(2021, 3, 15), "NA")]
    files = {name: Path(f"{name}.txt") for name in ("E01", "007", "2021-03-15")}
    groups = groups_in_table(Source("m.xlsx", workbook(rows)), files)
    assert groups == {"Région": {"E01": "Isère", "007": "Isère", "2021-03-15": "(none)"}}


@pytest.mark.parametrize(("name", "cell"), [("E01", "E01"), ("T2", "T2"), ("1E5", "'1E5")])
def test_an_id_is_guarded_only_where_a_spreadsheet_would_rewrite_it(name, cell):
    assert spelt(name, is_id=True) == cell
    assert meant(cell) == meant(f"'{name}") == name


def test_posts_are_no_dialogue_though_their_authors_come_back(read_file):
    rows = "".join(f"{n * 917},bob,Le maire parle pour la {n}e fois.\n" for n in range(1, 5))
    assert len(read_file({"t.csv": "id,user,text\n" + rows})) == 4


def test_a_folder_s_tables_of_metadata_are_no_documents(tmp_path):
    files = {
        "a.txt": "Il dort.",
        "liste.csv": "fichier;sujet\na.txt;Un entretien sur le sommeil.\n",
        "b.csv": table("{who};{words}", "locuteur;texte\n"),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    assert [d.id for d in glozz_io.read(tmp_path, on_diagnostic=print)] == ["a", "b"]


@pytest.mark.parametrize(
    "files", [{"t.csv": table("{who};{words}")}, {"t.xlsx": workbook(TURNS)}], ids=["csv", "xlsx"]
)
def test_the_limit_on_words_holds_in_a_table(read_file, files):
    with pytest.raises(FormatError, match="--max-words"):
        read_file(files, limits=Limits(words=8))


def test_one_mistyped_end_makes_no_durations_of_the_others(read_file):
    content = table("0:1{start};0:1{end};{who};{words}").replace("0:15", "0:05")
    assert read_file({"t.csv": content}).utterances[1].end_time == 13


def test_a_mark_at_each_minute_stays_a_minute(read_file):
    rows = [f"00:0{n}:00;{who};{'et puis voilà ' * 9}{n}" for n, (who, _) in enumerate(TURNS)]
    document = read_file({"t.csv": "\n".join(["temps;qui;texte", *rows])})
    assert [utterance.start_time for utterance in document.utterances] == [0, 60, 120, 180]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (table("1h0{n};{who};{words}", "début;qui;texte\n"), 'times such as "1h01" are left out'),
        (table("0:0{n};{who};{words}", "début;qui;texte\n") + "Zoé;à demain", '"à demain"'),
    ],
)
def test_what_a_transcript_loses_is_quoted(tmp_path, content, warning):
    (path := tmp_path / "t.csv").write_text(content, "utf-8")
    glozz_io.read(path, on_diagnostic=(remarks := []).append)
    assert warning in " ".join(map(str, remarks))


def test_a_column_called_dialogue_can_hold_the_words(read_file):
    document = read_file({"t.csv": "Personnage;Dialogue\nZoé;Tu viens ?\nMarc;Non merci."})
    assert said(document) == [("Zoé", "Tu viens ?"), ("Marc", "Non merci.")]


def test_each_speaker_can_have_a_column(read_file):
    files = {"t.csv": "Zoé;Marc\nTu viens ce soir ?;\n;Non, je reste ici."}
    turns = [("Zoé", "Tu viens ce soir ?"), ("Marc", "Non, je reste ici.")]
    assert said(read_file(files, tiers=["Zoé", "Marc"])) == turns


def test_an_unquoted_comma_is_named_and_no_second_column(read_file):
    with pytest.raises(FormatError, match="csv:2: has 3 cells, for 2 columns"):
        read_file({"t.csv": table("{who},{words} dis-moi donc", "speaker,text\n")})


def test_qualtrics_headers_are_no_answers(read_file):
    ids = '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"'
    content = f"ResponseId,Q1\nResponse ID,Que fait votre fille ?\n{ids}\nR_1,Ma fille dort."
    assert read_file({"t.csv": content}).text == "Ma fille dort."


def test_a_sheet_of_codes_beside_a_transcript_is_no_text(read_file):
    book = openpyxl.load_workbook(io.BytesIO(workbook([("locuteur", "texte"), *TURNS])))
    legend = book.create_sheet("Légende")
    for row in ("Code", "Sens"), ("XXX", "on ne comprend pas"), ("+", "une pause assez brève"):
        legend.append(row)
    book.save(saved := io.BytesIO())
    assert said(read_file({"t.xlsx": saved.getvalue()})) == TURNS
