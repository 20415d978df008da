"""A review with no argument: new corpora, dropped files, the home page and the scheme's form."""

import io
import re
import shutil
import zipfile
from dataclasses import replace

import pytest
from library_site import ELSEWHERE, text_of

import glozz_io
from glozz_io import Limits
from glozz_io.privacy.blind import is_blind
from maillon.corpus.library import Location
from maillon.corpus.pace import Pace, seconds_left
from maillon.web.routes import application
from maillon.web.served import Served

ROOT = "/corpora/Gare/"


def talk(thing="la gare"):
    return f"Léa : je cherche {thing}\nAgent : elle est là\n" * 2


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def listed(site, query=""):
    return re.findall(r'<td><a href="[^"]*/documents/[^"]*">([^<]*)', site.get(ROOT + query).text)


def test_what_was_read_is_shown_with_each_refusal(site):
    files = {"a.txt": talk(), "a.wav": b"RIFF", "b.pdf": b"%PDF-1.4", "c.aa": "<annotations/>"}
    shown = text_of(site.create("Gare", files | {".DS_Store": b"\0"}))
    assert "a.txt Léa, Agent 14" in shown
    assert "b.pdf: is a PDF" in shown
    assert "c.aa:" in shown
    assert str(site.home) not in shown
    assert sorted(p.name for p in (site.folder("Gare") / ".sources").iterdir()) == [
        "a.txt",
        "a.wav",
    ]
    assert [document.id for document in glozz_io.read(site.folder("Gare"))] == ["a"]


def test_a_copy_of_a_file_is_not_counted_twice(site):
    shown = text_of(site.create("Gare", {"a (copie).txt": talk(), "a.txt": talk()}))
    assert "a (copie).txt: is a copy of a.txt" in shown
    shown = text_of(site.drop(ROOT + "files", {"a.txt": talk(), "0.txt": talk()}))
    assert re.findall(r"(\S+): is a copy", shown) == ["0.txt"]
    assert listed(site) == ["a"]


def test_a_dropped_table_adds_to_the_metadata(site):
    first = "document;speaker;âge\na;Léa;20\na;Agent;50\n"
    assert "metadata.csv" in text_of(site.create("Gare", {"a.txt": talk(), "metadata.csv": first}))
    site.drop(ROOT + "files", {"metadata.csv": "document;speaker;âge;lieu\na;Léa;21;Tours\n"})
    unsound = site.drop(ROOT + "files", {"metadata.csv": first + "a;Léa;30\n"})
    assert "two rows that differ" in text_of(unsound)
    rows = (site.folder("Gare") / "metadata.csv").read_text("utf-8").splitlines()
    assert rows[1:] == ["a;Léa;21;Tours", "a;Agent;50;"]


def test_a_corrected_file_says_that_it_awaits_her(site):
    site.create("Gare", {"a.txt": talk()})
    site.confirm("Gare", "a")
    reply = site.drop(ROOT + "files", {"a.txt": talk("la poste")})
    assert "The text of a has changed" in text_of(reply)


def test_nothing_readable_makes_no_corpus(site):
    reply = site.create("Gare", {"b.pdf": b"%PDF-1.4"})
    assert (reply.status_code, "b.pdf: is a PDF" in reply.text) == (400, True)
    assert list(site.library.folder.iterdir()) == []


def test_an_upload_chooses_no_path(site):
    names = ["../../up.txt", "/etc/root.txt", "C:\\x\\win.txt", "con.txt", "x" * 400 + ".txt"]
    files = {name: talk(f"le quai {rank}") for rank, name in enumerate(names)}
    packed = zipped({"../zip.txt": talk("un car"), "/abs.txt": talk("un bus")})
    site.create("../../Gare", files | {"more.zip": packed})
    (folder,) = site.library.folder.iterdir()
    written = list(site.home.rglob("*.txt"))
    assert {path.parent for path in written} == {folder / ".sources"}
    assert len(written) == 7
    for name in ("../.maillon-review", str(written[0])):
        assert site.post(f"/corpora/{folder.name}/files/remove", name=name).status_code == 400
    assert site.get("/corpora/../documents/a/").status_code == 404


@pytest.mark.parametrize(
    "site", [Limits(words=50, megabytes=1, unpacked_megabytes=1)], indirect=True
)
def test_uploads_are_under_the_limits(site):
    assert site.create("Gare", {"a.txt": "a" * 2**20}).status_code == 413
    assert "limit of 50 words" in site.create("Gare", {"a.txt": "oui " * 60}).text
    assert "unpacks to more" in site.create("Gare", {"a.zip": zipped({"a.txt": "a" * 2**21})}).text
    assert list(site.library.folder.iterdir()) == []


def test_no_route_answers_another_site(site):
    site.create("Gare", {"a.txt": talk()})
    before = {path: path.read_bytes() for path in site.folder("Gare").rglob("*") if path.is_file()}
    apps = {"": site.corpora.app, ROOT[:-1]: site.served("Gare").app}
    for root, app in apps.items():
        for rule in app.url_map.iter_rules():
            address = root + re.sub("<[^>]*>", "a", rule.rule)
            for method in rule.methods & {"GET", "POST"}:
                for headers in ELSEWHERE[method]:
                    reply = site.client.open(address, method=method, headers=headers)
                    assert reply.status_code == 403, (address, headers)
    assert before == {path: path.read_bytes() for path in before}


def test_files_are_added_later_and_work_stays(site):
    site.create("Gare", {"entretien 10.txt": talk(), "zoé.txt": talk("un bus")})
    site.confirm("Gare", "zoé")
    more = {"entretien 2.txt": talk("un car"), "Élise.txt": talk("un quai"), "zoé.trs": b""}
    assert "zoé.trs: is empty" in site.drop(ROOT + "files", more).text
    assert listed(site) == ["Élise", "entretien 2", "entretien 10", "zoé"]
    assert listed(site, "?sort=progress&descending=")[0] == "zoé"
    assert site.post(ROOT + "files/remove", name="zoé.txt").status_code == 400
    site.post(ROOT + "files/remove", name="Élise.txt")
    site.restart()
    assert listed(site) == ["entretien 2", "entretien 10", "zoé"]
    assert "Gare 3 1 / 3" in text_of(site.get("/"))


def test_a_drop_that_contradicts_her_work_is_undone(site):
    site.create("Gare", {"a.json": site.annotated("a", talk(), [(0, 3)])})
    site.confirm("Gare", "a", reject=[(6, 8)])
    source = site.folder("Gare") / ".sources" / "a.json"
    before = source.read_bytes()
    reply = site.drop(ROOT + "files", {"a.json": site.annotated("a", talk(), [(9, 16)])})
    assert "No file was added" in reply.text
    assert [path.read_bytes() for path in source.parent.iterdir()] == [before]
    assert listed(site) == ["a"]


def test_a_blind_share_spares_what_she_has_opened_and_outlives_the_index(site):
    site.create("Gare", {f"{name}.txt": talk(f"le quai {name}") for name in "abcd"})
    site.get(ROOT + "documents/a/opening")
    site.post(ROOT + "blind", percent="100")
    site.restart(without_index=True)
    site.drop(ROOT + "files", {"e.txt": talk()})
    assert [d.id for d in glozz_io.read(site.folder("Gare")) if is_blind(d)] == list("bcde")
    answer = site.client.post(ROOT + "documents/b/suggestions", json={"focus": 0}).json
    assert (answer["changed"], answer["is_finished"]) == ([], True)
    site.post(ROOT + "blind", percent="0")
    assert not any(map(is_blind, glozz_io.read(site.folder("Gare"))))
    assert site.post(ROOT + "blind", percent="101").status_code == 400


def test_the_time_left_follows_her_pace_and_no_long_pause(site):
    site.create("Gare", {"a.txt": talk() * 40})
    corpus, now = site.served("Gare").corpus, [0.0]
    entry, pace = corpus.entries["a"], Pace(corpus.record, lambda: now[0])
    for number, seconds in enumerate([30, 30, 4000, 30, 30]):
        assert seconds_left(entry, corpus.record.read()) is None or number > 1
        now[0] += seconds
        left = entry.standing.letters_left
        site.confirm("Gare", "a", number)
        pace.note_gesture(entry, left)
    done, total = entry.progress
    assert seconds_left(entry, corpus.record.read()) == pytest.approx(30 * (total - done), rel=0.02)
    assert "6 min at your own pace" in text_of(site.get(ROOT))


def test_the_form_declares_the_scheme(site):
    site.create("Gare", {"a.txt": talk()})
    form = {"types": "N, PR", "feature": ["ON", ""], "values": ['nous, "ils, elles", <b>', "x"]}
    shown = site.post(ROOT + "scheme", **form, chain_speakers="on").text
    assert 'value="nous, &#34;ils, elles&#34;, &lt;b&gt;"' in shown
    (document,) = glozz_io.read(site.folder("Gare"))
    assert document.scheme.features == {"ON": ["nous", "ils, elles", "<b>"]}
    assert document.scheme.chain_speakers
    assert site.get(ROOT + "documents/a/opening").json["values"]["ON"][0] == "nous"

    refused = site.post(ROOT + "scheme", **form | {"types": "N, N"})
    assert (refused.status_code, 'value="N, N"' in refused.text) == (400, True)
    site.create("Autre", {"b.txt": talk()})
    site.drop("/corpora/Autre/scheme.toml", {"s.toml": site.get(ROOT + "scheme.toml").data})
    assert glozz_io.read(site.folder("Autre"))[0].scheme == document.scheme


def test_a_corpus_that_a_command_opened_is_listed(site):
    (text := site.home / "talk.txt").write_text(talk(), "utf-8")
    location = Location(site.home / "out", (text,), replace(site.library.options, speakers=False))
    Served(location, site.library, site.settings, application).close()
    site.library.remember(location)
    (address,) = re.findall(r'href="(/corpora/out-\w+/)"', site.get("/").text)
    assert "talk.txt none 22" in text_of(site.get(address + "files"))


def test_a_folder_that_was_copied_in_keeps_its_documents_when_files_are_added(site):
    site.create("Autre", {"a.txt": talk()})
    shutil.copytree(site.folder("Autre"), site.folder("Gare"), ignore=lambda *_: [".sources"])
    site.get(ROOT)
    site.drop(ROOT + "files", {"b.txt": talk("un bus")})
    assert listed(site) == ["a", "b"]


def test_any_name_gives_links_that_work(site):
    reply = site.create("Été #1, à 100%20 <i>", {"n° 1 #%.txt": talk()})
    site.restart()
    for pattern in ('href="([^"]*)">Go to the documents', '<td><a href="([^"]*)"'):
        reply = site.get(re.search(pattern, reply.text)[1])
    assert "<title>n° 1 #% – Maillon" in reply.text
