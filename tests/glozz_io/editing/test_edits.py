import json
from copy import deepcopy
from dataclasses import replace

import pytest
from edits import random_edits

from glozz_io import Coverage, Document, Mention, Relation
from glozz_io.document import RelationTypes, Scheme
from glozz_io.editing.authorship import holds_work, persons_work, worked_stretches
from glozz_io.editing.draft import Draft
from glozz_io.errors import EditError
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.formats.maillon_json.validation import from_values
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange

TEXT = "Léa voit le chat\nelle rit et il pleut"
LEA, CAT, SHE, IT = (0, 3), (9, 16), (17, 21), (29, 31)


def story(**parts):
    mentions = [
        Mention("léa", [LEA], "N", features={"NEW": "YES"}),
        Mention("chat", [CAT], "N", features={"NEW": "YES"}),
        Mention("elle", [SHE], "PR", features={"NEW": "NO"}),
        Mention("il", [IT], "PR", referring=False),
    ]
    relations = [Relation("r", "ANAPHORE", "elle", "léa", {"GENRE": "YES"})]
    chains = [["léa", "elle"], ["chat"]]
    document = replace(segmented("t", TEXT), mentions=mentions, chains=chains, relations=relations)
    return replace(document, **parts)


def whole_state(document):
    return to_json(document), [(entity.id, entity.name) for entity in document.entities]


@pytest.mark.parametrize("seed", range(60))
def test_edits_apply_and_undoing_them_gives_back_the_document(seed):
    history = []
    for before, edited in random_edits(seed, changes_text=True):
        assert whole_state(edited.edit.apply(before)) == whole_state(edited.document)
        stored = from_values(json.loads(to_json(edited.document)), "t")
        assert whole_state(stored) == whole_state(edited.document)
        history.append((deepcopy(before), edited.edit))
    document = edited.document
    for before, edit in reversed(history):
        document = edit.inverted().apply(document)
        assert whole_state(document) == whole_state(before)


def test_an_edit_that_no_longer_fits_is_refused():
    draft = Draft(story())
    draft.assign("elle", "chat")
    moved = draft.finish()
    other = Draft(story())
    other.remove("elle")
    with pytest.raises(EditError, match="has changed since"):
        moved.edit.apply(other.finish().document)


def test_an_entity_keeps_its_id_and_name_when_its_first_mention_goes():
    draft = Draft(story())
    draft.rename("léa", "la voisine")
    draft.remove("léa")
    entities = draft.finish().document.entities
    assert [(e.id, e.name, e.first.id) for e in entities] == [
        ("chat", None, "chat"),
        ("léa", "la voisine", "elle"),
    ]


def test_new_and_the_relations_follow_the_chains():
    draft = Draft(story())
    draft.assign("chat", "léa")
    draft.assign("elle", None)
    document = draft.finish(with_relations=True).document
    assert [m.features.get("NEW") for m in document.mentions] == ["YES", "NO", "NO", None]
    assert [(r.type, r.source, r.target) for r in document.relations] == [
        ("INDIRECTE", "chat", "léa")
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.link(Relation("b", "PARTIE", "il", "chat")), "an expletive"),
        (lambda d: d.link(Relation("b", "PARTIE", "chat", "chat")), "its own mention"),
        (lambda d: d.link(Relation("b", "PARTIE", "chat", "chien")), 'no mention "chien"'),
        (lambda d: d.link(Relation("b", "ASSOC", "chat", "léa")), "no link « ASSOC »"),
        (lambda d: d.put(Mention("m", [(4, 99)])), "no place in a text"),
        (lambda d: d.put(Mention("m", [(4, 8)], "V")), "no type « V ». Choose among N, PR"),
        (lambda d: d.put(Mention("m", [(4, 8)], features={"cas": "datif"})), "no cas « datif »"),
        (lambda d: d.put(Mention("m", [(4, 8)], features={"âge": "8"})), "no âge « 8 »"),
    ],
)
def test_what_makes_no_sense_is_refused(change, cause):
    scheme = Scheme(["N", "PR"], features={"cas": ["sujet"]}, relations=RelationTypes([], "PARTIE"))
    draft = Draft(story(scheme=scheme))
    with pytest.raises(EditError, match=cause):
        change(draft)
        draft.finish()


def test_a_value_that_no_longer_fits_the_scheme_does_not_freeze_its_mention():
    draft = Draft(story(scheme=Scheme(["PERSONNE"])))
    draft.assign("chat", "léa")
    assert draft.finish().document.mentions[1].type == "N"


def predicted():
    mentions = [replace(m, suggested=True, score=0.9) for m in story().mentions]
    return story(mentions=mentions, relations=[], model="ancor")


def test_confirming_every_suggestion_does_not_say_that_the_text_was_read():
    assert not holds_work(predicted())
    draft = Draft(predicted())
    for mention in predicted().mentions:
        draft.confirm(mention.id)
    document = draft.finish().document
    assert worked_stretches(document) == []
    assert [m.confirmed_values() for m in document.mentions] == [{}] * 4


def test_a_persons_work_has_nothing_that_is_only_suggested():
    draft = Draft(predicted())
    draft.confirm("elle")
    draft.put(replace(story().mentions[1], chain_suggested=True), "léa")
    work = persons_work(draft.finish(with_relations=True).document)
    assert work.chains == [["chat"], ["elle"]]
    assert [m.chain_unknown for m in work.mentions] == [True, False]
    assert (work.relations, work.annotated.ranges) == ([], [])


def test_a_finished_text_stays_finished_without_its_mentions():
    draft = Draft(story())
    for mention in story().mentions:
        draft.remove(mention.id)
    assert draft.finish().document.annotated == Coverage(ranges=[(0, len(TEXT))])


@pytest.mark.parametrize(
    ("replacement", "words", "disturbed"),
    [
        ((12, 16, "gros chien"), "le gros chien", []),
        ((9, 9, "bien "), "le chat", []),
        ((16, 16, " noir"), "le chat", []),
        ((9, 11, ""), "chat", []),
        ((4, 11, "a un"), "a un chat", ["chat"]),
        ((8, 16, ""), None, ["chat"]),
    ],
)
def test_a_span_follows_a_change_of_the_text(replacement, words, disturbed):
    draft = Draft(story())
    reported = draft.replace_text(TextChange([Replacement(*replacement)]))
    edited = draft.finish()
    document = edited.document
    found = {mention.id: document.text_of(mention) for mention in document.mentions}
    assert found.get("chat") == words
    assert found["elle"] == "elle"
    assert [mention.id for mention in reported] == disturbed
    assert [document.text[start:end] for start, end in document.tokens] == document.text.split()
    assert edited.edit.inverted().text.carry(edited.edit.text.carry(SHE)) == SHE


def test_a_program_need_not_list_its_singletons():
    document = Document("t", TEXT, mentions=[Mention("a", [LEA]), Mention("b", [SHE])])
    draft = Draft(document)
    draft.assign("b", draft.entity_of["a"])
    assert draft.finish().document.chains == [["a", "b"]]
