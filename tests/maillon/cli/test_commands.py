import io
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from processes import MAILLON
from samples import DIALOGUE, campaign, chains_of, rich_document, spans_by_chain

import glozz_io


@pytest.fixture(autouse=True)
def _files(tmp_path):
    (tmp_path / "talk.txt").write_text(DIALOGUE, "utf-8")
    glozz_io.write(rich_document(), tmp_path / "rich.json")


def test_results_go_to_standard_output_and_messages_to_standard_error(maillon, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(DIALOGUE.encode())))
    code, out, err = maillon("annotate", "-")
    assert (code, json.loads(out)["text"]) == (0, DIALOGUE)
    assert err == "Model: ancor for 1 document. --model chooses another.\n"
    code, out, err = maillon("convert", "rich.json", "--to", "conll")
    assert out.startswith("#begin document") and err.count("\n") == 1 and "expletives (1)" in err


def test_a_bad_file_does_not_stop_the_others(maillon, tmp_path):
    (tmp_path / "cut.tei").write_text("<TEI><text>", "utf-8")
    code, _, err = maillon(
        "annotate", "cut.tei", "absent.txt", "talk.txt", "-o", "out", "--to", "tei"
    )
    assert (code, [path.name for path in (tmp_path / "out").glob("[!.]*")]) == (1, ["talk.tei"])
    assert "error: cut.tei:1:" in err and "error: absent.txt: " in err


def test_no_input_and_no_output_is_overwritten(maillon, tmp_path):
    before = (tmp_path / "rich.json").read_bytes()
    # On Windows, a symbolic link takes special rights.
    (os.link if os.name == "nt" else os.symlink)("rich.json", "alias.json")
    (tmp_path / "école.json").write_bytes(before)
    for given, output in (
        ("rich.json", "rich.json"),
        ("rich.json", "alias.json"),
        ("école.json", "."),
    ):
        code, _, err = maillon("convert", given, "-o", output)
        assert (code, "is an input" in err) == (1, True)
    assert (tmp_path / "rich.json").read_bytes() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "convert talk.txt --to docx",
        "convert talk.txt --from pdf",
        "convert talk.txt --to glozz",
        "convert talk.txt -o x.conll --to tei",
        "convert talk.txt rich.json -o x.tei",
        "annotate talk.txt --jobs 0",
        "annotate talk.txt -o out --shard 0/2",
        "annotate talk.txt -o out.json --resume",
        "project talk.txt -o p.zip --url localhost",
        "train rich.json --dev rich.json -o m --preset best",
    ],
)
def test_wrong_usage_exits_with_2_and_writes_nothing(maillon, tmp_path, arguments):
    assert maillon(*arguments.split())[0] == 2
    assert len(list(tmp_path.glob("[!.]*"))) == 2


def test_shards_split_a_corpus_and_resume_skips_what_is_done(maillon, tmp_path):
    command = ("annotate", "talk.txt", "rich.json", "-o", "out", "--to", "glozz")
    assert maillon(*command, "--shard", "1/2")[0] == 0
    (done,) = (tmp_path / "out").glob("*.aa")
    done.write_text("kept", "utf-8")
    code, _, err = maillon(*command, "--resume")
    assert (code, done.read_text("utf-8"), len(list(done.parent.glob("*.aa")))) == (0, "kept", 2)
    assert "already had 1 of the documents" in err
    maillon(*command, "--shard", "2/2")
    assert done.read_text("utf-8") == "kept"


def test_check_lists_defects_with_file_and_line(maillon, tmp_path):
    assert maillon("check", "rich.json")[:2] == (0, "")
    (tmp_path / "twice.conll").write_text("oui\t-\nil\t(1)|(2)\n", "utf-8")
    code, out, _ = maillon("check", "twice.conll", "rich.json")
    assert (code, out.startswith("twice.conll:2: ")) == (1, True)


def test_score_compares_formats_and_draws_the_differences(maillon, tmp_path):
    maillon("convert", "rich.json", "-o", "rich.conllu")
    code, out, err = maillon("score", "rich.json", "rich.conllu", "--json", "--html", "d.html")
    scores = json.loads(out)
    assert list(scores)[:8] == [
        "mentions",
        "muc",
        "bcub",
        "ceafm",
        "ceafe",
        "blanc",
        "lea",
        "conll",
    ]
    assert (code, scores["lea"], scores["conll"]) == (0, {"precision": 1, "recall": 1, "f1": 1}, 1)
    assert "left out of the key's score: expletives (1), discontinuous mentions (1)" in err
    assert "Linked differently" in (tmp_path / "d.html").read_text("utf-8")


def test_evaluate_gives_three_kinds_of_score(maillon):
    maillon("annotate", "talk.txt", "-o", "gold.tei")
    scores = json.loads(maillon("evaluate", "gold.tei", "--json")[1])
    assert (
        scores["mentions"]["f1"]
        == scores["end_to_end"]["conll"]
        == scores["gold_mentions"]["conll"]
        == 1
    )
    assert maillon("evaluate", "talk.txt")[0] == 1


def test_a_transcript_goes_through_inception_and_back_to_glozz(maillon, tmp_path):
    turns = "".join(
        f'<Turn speaker="spk{n}">\n<Sync time="{n}"/>\n{line}\n</Turn>'
        for n, line in enumerate(DIALOGUE.split("\n"))
    )
    (tmp_path / "t.trs").write_text(f"<Trans>{turns}</Trans>", "utf-8")
    assert maillon("annotate", "t.trs", "--to", "glozz", "-o", "direct")[0] == 0
    assert (
        maillon("project", "t.trs", "-o", "p.zip", "--url", "http://h:1/s/", "--pre-annotate")[0]
        == 0
    )
    assert (
        "http://h:1/s/project/"
        in zipfile.ZipFile(tmp_path / "p.zip").read("exportedproject.json").decode()
    )
    assert maillon("convert", "p.zip", "--to", "glozz", "-o", "back")[0] == 0
    assert maillon("check", "direct", "back")[:2] == (0, "")
    assert (tmp_path / "back/t.ac").read_bytes() == (tmp_path / "direct/t.ac").read_bytes()
    direct, back = (glozz_io.read(tmp_path / name)[0] for name in ("direct", "back"))
    assert ["la gare", "elle", "la gare"] in chains_of(direct)
    # The project has given each entity a label, which Glozz keeps.
    assert all(mention.entity for mention in back.mentions if mention.referring)
    unlabelled = [replace(mention, entity=None) for mention in back.mentions]
    assert (unlabelled, back.relations) == (direct.mentions, direct.relations)


def test_workers_give_the_same_chains_beside_a_users_model_py(maillon, tmp_path):
    for name in ("model.py", "recommender.py"):
        (tmp_path / name).write_text("raise SystemExit('shadowed')", "utf-8")
    subprocess.run(
        [MAILLON, "annotate", "talk.txt", "rich.json", "-o", "two", "--jobs", "2"],
        cwd=tmp_path,
        check=True,
    )
    maillon("annotate", "talk.txt", "rich.json", "-o", "one")
    one, two = (
        list(map(spans_by_chain, glozz_io.read(tmp_path / name))) for name in ("one", "two")
    )
    assert one == two and len(two) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "convert rich.json",
        "check rich.json",
        "score rich.json rich.json",
        "annotate talk.txt",
        "evaluate rich.json",
    ],
)
def test_light_commands_never_import_torch(tmp_path, arguments):
    program = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
        "from maillon.cli.main import main; main()"
    )
    command = [sys.executable, "-c", program, *arguments.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = set(result.stderr.split())
    assert "glozz_io" in imported and not imported & {"torch", "flask", "transformers"}


def test_annotating_leaves_no_telemetry_in_the_home_folder(tmp_path):
    (home := tmp_path / "home").mkdir()
    command = [MAILLON, "annotate", tmp_path / "talk.txt"]
    subprocess.run(command, env={"HOME": str(home)}, capture_output=True, check=True)
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("text", ["a," * 3000, "a" * 200_000, "…!" * 9000])
def test_text_without_spaces_meets_the_word_limit(maillon, tmp_path, text):
    (tmp_path / "t.txt").write_text(text, "utf-8")
    code, _, said = maillon("annotate", "t.txt", "--max-words", "1000")
    assert (code, "--max-words" in said) == (1, True)


def test_retrain_finds_out_first_that_it_cannot_write(maillon, tmp_path, monkeypatch):
    monkeypatch.setattr("model.retraining.tuning.tune", None)
    glozz_io.write(campaign(8), tmp_path / "in", "json")
    (tmp_path / "file").touch()
    code, _, said = maillon("retrain", "in", "-o", "file/model")
    assert (code, os.path.join("file", "model") in said) == (1, True)


@pytest.mark.parametrize("command", ["", "publish", "convert", "models delete"])
def test_help_gives_no_flag_a_value(maillon, command):
    code, shown, _ = maillon(*command.split(), "--help")
    assert code == 0 and "--help" in shown
    assert "bool" not in shown.lower()
