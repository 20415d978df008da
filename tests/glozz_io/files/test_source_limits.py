"""The original that a JSON file carries is under the same limits as a file of its own."""

import json

import pytest
from samples import rich_document, through

import glozz_io
from glozz_io import FormatError
from glozz_io.limits import Limits

LIMITS = Limits(words=200)


def with_source(format, folder):
    document = through(rich_document(), folder, format)
    if format.startswith("conll"):  # whose rows are kept only if they say more than ours
        (path,) = folder.rglob(f"*.{format}")
        path.write_text(
            path.read_text("utf-8").replace("\t-\t", "\tX\t").replace("\tX\t", "\tNOUN\t"), "utf-8"
        )
        (document,) = glozz_io.read(path)
    glozz_io.write(document, folder / "d.json")
    return json.loads((folder / "d.json").read_text("utf-8"))


@pytest.mark.parametrize("has_seal", [True, False])
@pytest.mark.parametrize("format", ["eaf", "tei", "glozz", "conll", "conllu"])
def test_too_many_words_in_a_source_are_refused(read_file, tmp_path, format, has_seal):
    values = with_source(format, tmp_path)
    if not has_seal:
        del values["seal"]
    assert read_file({"small.json": json.dumps(values)}, limits=LIMITS).source
    if format.startswith("conll"):
        values["source"][format]["lines"] *= 100
    else:
        word = max(values["text"].split(), key=lambda word: word.isascii() * len(word))
        values["source"] = json.loads(json.dumps(values["source"]).replace(word, "oui " * 300))
    with pytest.raises(FormatError, match=r"big.json.*source.*limit of 200 words"):
        read_file({"big.json": json.dumps(values)}, limits=LIMITS)
