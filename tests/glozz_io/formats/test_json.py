import json
from importlib.resources import files

import jsonschema
import pytest
from samples import chains_of, rich_document, through

import glozz_io
from glozz_io import FormatError
from glozz_io.formats.maillon_json import serialisation
from glozz_io.formats.maillon_json.serialisation import to_json

SMALLEST = {
    "format": "maillon/1",
    "text": "le chat dort il ronronne",
    "mentions": [{"id": "b", "spans": [[13, 15]]}, {"id": "a", "spans": [[0, 7]]}],
}


def test_a_round_trip_changes_nothing(tmp_path):
    assert through(rich_document(), tmp_path, "json") == rich_document()


def test_output_follows_the_published_schema():
    schema = json.loads(files("glozz_io").joinpath("maillon.schema.json").read_text("utf-8"))
    assert schema == serialisation.schema(), "write it again: see CONTRIBUTING.md"
    values = json.loads(to_json(rich_document()))
    jsonschema.validate(values, schema)
    jsonschema.validate(SMALLEST, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(values | {"tokens": [[1]]}, schema)


def test_unlisted_mentions_are_singletons_in_text_order(read_file):
    document = read_file({"cat.json": json.dumps(SMALLEST)})
    assert (document.id, chains_of(document)) == ("cat", [["le chat"], ["il"]])


def test_several_documents_share_a_file(tmp_path, read_file):
    other = rich_document()
    other.id = "autre"
    glozz_io.write([rich_document(), other], tmp_path / "both.json")
    assert [item["id"] for item in json.loads((tmp_path / "both.json").read_text("utf-8"))] == [
        "école",
        "autre",
    ]
    assert read_file({"lines.jsonl": f"{to_json(other)}\n{to_json(rich_document())}\n"})[0] == other


def test_unknown_keys_are_reported(read_file):
    read_file({"cat.json": json.dumps(SMALLEST | {"colour": "red"})})
    assert "unknown keys are left out: colour" in read_file.said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "maillon/2"}, "Upgrade Maillon"),
        ({"text": None}, "missing required field `text`"),
        ({"text": "le"}, r"mentions\[0\].spans\[0\] runs from 13 to 15, in a text of 2"),
        ({"text": "\ud800" * 30}, "not valid JSON"),
        ({"chains": [["a", "z"]]}, r'chains\[0\] names "z"'),
        ({"chains": [["a"], ["a", "b"]]}, "two chains is two mentions"),
        ({"tokens": [[0, 4], [2, 7]]}, r"tokens\[1\] overlaps"),
        (
            {"mentions": [{"id": "a", "spans": [[0, 1]], "score": "high"}]},
            r"at `\$\.mentions\[0\]\.score`",
        ),
        ({"relations": [{"id": "r", "type": "ASSOC", "source": "a", "target": "z"}]}, "no mention"),
    ],
)
def test_an_error_names_the_key(read_file, change, message):
    with pytest.raises(FormatError, match=message):
        read_file({"cat.json": json.dumps(SMALLEST | change)})


def test_an_edited_source_payload_is_refused_clearly(tmp_path):
    document = rich_document()
    document.source["conll"] = {"token_count": len(document.tokens)}
    with pytest.raises(FormatError, match='"source" key'):
        glozz_io.write(document, tmp_path / "out.conll")
