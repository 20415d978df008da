import json
from copy import deepcopy
from dataclasses import replace
from random import Random

import pytest
from edits import WORDS, random_edits

from glozz_io import Coverage, Mention, Relation
from glozz_io.document import CastRow, set_chains
from glozz_io.editing.draft import Draft
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.formats.maillon_json.validation import from_values
from glozz_io.privacy.seal import fits_seal
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange

TEXT = "Gaston voit le chat gris\nil rit avec Gaston"


def at(words, text=TEXT):
    return text.index(words), text.index(words) + len(words)


def story(**parts):
    mentions = [
        Mention("gaston", [at("Gaston")], entity="Gaston père"),
        Mention("chat", [at("le chat gris")]),
        Mention("il", [at("il")], entity="Gaston père"),
        Mention("encore", [(len(TEXT) - 6, len(TEXT))], entity="Gaston père"),
    ]
    document = replace(segmented("t", TEXT), mentions=mentions, **parts)
    set_chains(document, [["gaston", "il", "encore"]])
    return document


def corrected(document, *replacements):
    draft = Draft(document)
    disturbed = draft.correct_text(TextChange(Replacement(*r) for r in replacements))
    return draft.finish().document, {one.mention.id: one.fate for one in disturbed}


def random_change(random, document):
    replacements = []
    for start, end in random.sample(document.tokens, min(3, len(document.tokens))):
        word = random.choice(WORDS)
        replacements.append(
            random.choice(
                [
                    Replacement(start, end, word),
                    Replacement(start, end, ""),
                    Replacement(start, end, f"{word} {word}"),
                    Replacement(start, start, f"{word} "),
                    Replacement(end - 1, end, "és"),
                ]
            )
        )
    return TextChange(replacements)


@pytest.mark.parametrize("seed", range(60))
def test_untouched_mentions_keep_words_and_chain_and_undoing_gives_back_the_file(seed):
    random = Random(seed)
    *_, (_, edited) = random_edits(seed, count=20)
    document, history = edited.document, []
    for _ in range(4):
        before, change, draft = document, random_change(random, document), Draft(document)
        told = {one.mention.id for one in draft.correct_text(change)}
        edited = draft.finish()
        document = edited.document
        history.append((to_json(deepcopy(before)), edited.edit))
        now = {mention.id: mention for mention in document.mentions}
        assert {mention.id for mention in before.mentions} - now.keys() <= told
        were, are = before.entity_by_mention(), document.entity_by_mention()
        persons = [mention.spans for mention in document.mentions if not mention.suggested]
        for old in before.mentions:
            gives_way = old.suggested and list(map(change.carry, old.spans)) in persons
            if not (gives_way or any(map(change.touches, old.spans))):
                assert document.text_of(now[old.id]) == before.text_of(old)
                assert are[old.id].id == were[old.id].id
        assert to_json(from_values(json.loads(to_json(document)), "t")) == to_json(document)
    for file, edit in reversed(history):
        document = edit.inverted().apply(document)
        assert to_json(document) == file


@pytest.mark.parametrize(
    ("old", "new", "words", "fates"),
    [
        ("chat", "chien", "le chien gris", {}),
        (" gris", "", "le chat", {}),
        ("le chat gris", "", None, {"chat": "lost"}),
        ("le chat gris", "Rose", "Rose", {"chat": "reworded"}),
        ("voit le", "va au", "va au chat gris", {"chat": "cut"}),
    ],
)
def test_a_mention_follows_its_words_or_is_reported(old, new, words, fates):
    document, told = corrected(story(), (*at(old), new))
    assert {m.id: document.text_of(m) for m in document.mentions}.get("chat") == words
    assert told == fates


def test_a_lost_mention_takes_its_links_with_it():
    link = Relation("r", "ASSOC", "chat", "gaston")
    document, _ = corrected(story(relations=[link]), (*at("le chat gris"), ""))
    assert document.relations == []


@pytest.mark.parametrize(
    ("old", "new", "reopened"),
    [("voit", "voyt", ""), ("voit", "lui", "lui"), ("rit", "rit de Rose", "de Rose")],
)
def test_only_new_words_that_may_hold_a_mention_are_no_longer_confirmed(old, new, reopened):
    document, _ = corrected(story(annotated=Coverage(ranges=[(0, len(TEXT))])), (*at(old), new))
    left = document.text
    for start, end in document.annotated.ranges or [(0, len(left))]:
        left = left[:start] + " " * (end - start) + left[end:]
    assert left.strip() == reopened


def test_a_name_that_is_replaced_throughout_is_respelt_wherever_it_was_quoted():
    before = story(cast=[CastRow("Gaston", "Gaston père", 1)])
    places = [mention.spans[0] for mention in before.mentions if mention.id in ("gaston", "encore")]
    document, _ = corrected(before, *((*place, "Gustave") for place in places))
    assert document.entities[0].name == "Gustave père"
    assert document.cast == [CastRow("Gustave", "Gustave père", 1)]
    assert "Gaston" not in to_json(document)
    assert fits_seal(document)
