import json
from dataclasses import replace

import pytest

import glozz_io
from glozz_io import FormatError, Mention
from glozz_io.document import set_chains
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.text.segmentation import segmented

TEXT = "Hier Gaston a vu son voisin\nil lui a parlé de la gare\nelle est loin dit le voisin"
MARKED = ["Gaston", "son voisin", "il", "lui", "la gare", "elle", "le voisin"]


def edited_by_hand(tmp_path, old, new, **parts):
    places = [(TEXT.index(words), TEXT.index(words) + len(words)) for words in MARKED]
    mentions = [Mention(f"m{start}", [(start, end)]) for start, end in places]
    document = replace(segmented("t", TEXT), mentions=mentions, **parts)
    set_chains(document, [])
    values = json.loads(to_json(document)) | {"text": TEXT.replace(old, new, 1)}
    (tmp_path / "t.json").write_text(json.dumps(values), "utf-8")
    return tmp_path / "t.json"


@pytest.mark.parametrize("parts", [{}, {"tokens": [], "utterances": []}, {"source": {"blind": {}}}])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Gaston", "Gastons", r"by \+1 "),
        ("Gaston", "X", "by -5 "),
        ("a vu", "a bien vu", r"by \+5 "),
    ],
)
def test_a_text_that_has_shifted_is_refused_with_its_place_and_a_remedy(
    tmp_path, old, new, cause, parts
):
    with pytest.raises(FormatError, match=rf"t\.json: its words have moved {cause}.*vu.*--onto"):
        glozz_io.read(edited_by_hand(tmp_path, old, new, **parts))


def test_a_shift_before_the_last_words_is_noticed(tmp_path):
    with pytest.raises(FormatError, match=r"by \+1 "):
        glozz_io.read(edited_by_hand(tmp_path, "le voisin", "les voisin"))


def test_a_mask_of_the_same_length_shifts_nothing(tmp_path):
    (document,) = glozz_io.read(edited_by_hand(tmp_path, "Gaston", "XXXXXX"))
    assert list(map(document.text_of, document.mentions)) == ["XXXXXX", *MARKED[1:]]


def test_underscores_are_no_sign_of_a_shift(read_file, tmp_path):
    document = read_file({"t.txt": "#mot_clé dort aujourd'hui l'ami le_train"})
    glozz_io.write([document], tmp_path / "own.json", "json")
    assert glozz_io.read(tmp_path / "own.json")[0].tokens == document.tokens


def test_what_maillon_wrote_is_never_taken_for_an_edit(tmp_path):
    document = replace(segmented("t", "il dort encore ici"), tokens=[(0, 2), (3, 5)], utterances=[])
    glozz_io.write(document, tmp_path / "t.json")
    assert glozz_io.read(tmp_path / "t.json")[0].tokens == document.tokens
