from dataclasses import replace
from random import Random

import pytest
from edits import WORDS, random_edits

from glozz_io import Coverage, Mention
from glozz_io.document import Note, Utterance, set_chains
from glozz_io.editing.turns import Rewriting, Said, rewritten
from glozz_io.errors import EditError
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.text.segmentation import segmented

TALK = "Léa : je vois le le chat de Mari\nPaul : il dort\nLéa : oui\nPaul : bon"


def marked(text, *mentions, utterances=None):
    document = segmented("t", text, utterances)
    for words in mentions:
        start = text.index(words)
        document.mentions.append(Mention(words, [(start, start + len(words))]))
    set_chains(document, [])
    return document


def turns(document):
    return [(turn.speaker, document.text[turn.start : turn.end]) for turn in document.utterances]


def retyped(document, first, stop, *said):
    edited, disturbed = rewritten(document, [Rewriting(first, stop, [Said(*s) for s in said])])
    return edited.document, {one.mention.id: one.fate for one in disturbed}


@pytest.mark.parametrize(
    ("words", "cat", "name", "fates"),
    [
        ("je vois le chat de Mari", "le chat de Mari", "Mari", {}),
        ("je vois le le le chat de Mari", "le chat de Mari", "Mari", {}),
        ("Je vois le le chat de Marie qui dort.", "le chat de Marie", "Marie", {}),
        ("je vois le « le gros chien de Mari »", "le gros chien de Mari", "Mari", {}),
        ("je vois le le chat de [nom]", "le chat de [nom]", "[nom]", {"Mari": "reworded"}),
        ("je vois le le chat", "le chat", None, {"Mari": "lost"}),
        ("je vois le le chat de Zoé", "le chat de Zoé", "Zoé", {"Mari": "reworded"}),
    ],
)
def test_mentions_follow_what_is_typed(words, cat, name, fates):
    document, told = retyped(marked(TALK, "le chat de Mari", "Mari", "il"), 0, 1, ("Léa", words))
    assert document.text == TALK.replace("je vois le le chat de Mari", words)
    now = {mention.id: document.text_of(mention) for mention in document.mentions}
    assert (now["le chat de Mari"], now.get("Mari"), now["il"]) == (cat, name, "il")
    assert told == fates
    assert {m.id for m in document.mentions if m.doubtful} == fates.keys() & now.keys()


@pytest.mark.parametrize("name", ["Zoé", "Jean-Pierre", "Jeanne d'Arc", "Mari Curie", "[nom]"])
def test_a_name_that_is_replaced_throughout_is_taken_whole_and_is_no_doubt(name):
    said, start = Said("Léa", f"je vois le le chat de {name}"), len("je vois le le chat de ")
    hit = (start, start + len("Mari")), (start, start + len(name))
    before = marked(TALK, "le chat de Mari", "Mari")
    edited, disturbed = rewritten(before, [Rewriting(0, 1, [said], [hit])])
    after = edited.document
    assert [after.text_of(mention) for mention in after.mentions] == [f"le chat de {name}", name]
    assert (disturbed, any(mention.doubtful for mention in after.mentions)) == ([], False)


def test_a_note_quotes_the_new_name_without_words_that_were_added_beside_it():
    before = marked("A : voilà Gaston enfin\nB : oui Gaston dort")
    before.notes = [Note("n", (4, 9), "Gaston ?")]
    after, _ = retyped(before, 0, 2, ("A", "voilà [nom] enfin"), ("B", "oui [nom] il dort"))
    assert after.notes[0].text == "[nom] ?"


def test_a_mention_that_takes_in_unknown_words_is_reported():
    _, told = retyped(marked(TALK, "le chat"), 0, 1, ("Léa", "je vois le le bus passer de Mari"))
    assert told == {"le chat": "unsure"}


@pytest.mark.parametrize(
    ("first", "stop", "said", "text"),
    [
        (1, 2, [("Zoé", "il dort")], TALK.replace("Paul : il", "Zoé : il")),
        (1, 2, [("Paul", "il"), ("Zoé", "dort")], TALK.replace("il dort", "il\nZoé : dort")),
        (1, 3, [("Paul", "il dort oui")], TALK.replace("\nLéa : oui", " oui")),
        (2, 3, [("Léa", " ")], TALK.replace("\nLéa : oui", "")),
    ],
)
def test_names_in_the_text_follow_the_turns(first, stop, said, text):
    document, told = retyped(marked(TALK, "il"), first, stop, *said)
    assert (document.text, told) == (text, {})
    assert document.text_of(document.mentions[0]) == "il"
    afresh = segmented("t", text)
    assert (turns(document), document.tokens) == (turns(afresh), afresh.tokens)


def test_a_cut_shares_out_the_time_and_a_join_gives_it_back():
    timed = marked("oui non", utterances=[Utterance(0, 7, "A", 2.0, 4.0)])
    cut, _ = retyped(timed, 0, 1, ("A", "oui"), ("B", "non"))
    assert cut.text == "oui\nnon"
    assert cut.utterances == [Utterance(0, 3, "A", 2.0, 3.0), Utterance(4, 7, "B", 3.0, 4.0)]
    assert retyped(cut, 0, 2, ("A", "oui non"))[0].utterances == timed.utterances


def test_a_mention_that_a_new_turn_cuts_leaves_out_the_name():
    said = ("Léa", "je vois le le"), ("Zoé", "chat de Mari")
    document, told = retyped(marked(TALK, "le chat"), 0, 1, *said)
    assert (document.text_of(document.mentions[0]), told) == ("le … chat", {"le chat": "cut"})


def test_a_full_stop_leaves_a_stretch_confirmed():
    end = TALK.index("\nLéa : oui")
    worked = replace(marked(TALK, "il"), annotated=Coverage(ranges=[(0, end)]))
    assert retyped(worked, 1, 2, ("Paul", "Il dort."))[0].annotated.ranges == [(0, end + 1)]


@pytest.mark.parametrize(("first", "stop"), [(0, 4), (3, 5), (2, 2), (-1, 1)])
def test_turns_that_are_not_there_or_no_word_left_are_refused(first, stop):
    with pytest.raises(EditError):
        retyped(marked(TALK), first, stop)


@pytest.mark.parametrize("seed", range(40))
def test_any_retyping_gives_the_typed_turns_spares_the_others_and_can_be_undone(seed):
    random = Random(seed)
    *_, (_, edited) = random_edits(seed, count=15)
    before = edited.document
    first = random.randrange(4)
    stop = first + random.randint(1, 2)
    words = " ".join(words for _, words in turns(before)[first:stop]).split()
    for _ in range(3):
        place = random.randrange(len(words) + 1)
        words[place : place + random.randint(0, 1)] = random.choices(WORDS, k=random.randint(0, 2))
    cut = random.randrange(len(words) + 1)
    said = [(None, " ".join(words[:cut])), ("Zoé", " ".join(words[cut:]))]
    edited, disturbed = rewritten(before, [Rewriting(first, stop, [Said(*s) for s in said])])
    after = edited.document
    typed = [turn for turn in said if turn[1]]
    assert turns(after) == [*turns(before)[:first], *typed, *turns(before)[stop:]]
    now = {mention.id: after.text_of(mention) for mention in after.mentions}
    start, end = before.utterances[first].start, before.utterances[stop - 1].end
    for old in before.mentions:
        assert old.id in now or old.id in {one.mention.id for one in disturbed}
        if not start <= old.start < end:
            assert now[old.id] == before.text_of(old)
    assert to_json(edited.edit.inverted().apply(after)) == to_json(before)
