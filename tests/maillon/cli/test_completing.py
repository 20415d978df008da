import io
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from samples import DIALOGUE, chains_of
from stories import Story

import glozz_io
import maillon as api
from glozz_io import Document, Mention
from glozz_io.document import Coverage, Rejections
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft
from model.assisting import examples

GARE = 19, 26
STORY = Story(50)
OTHER = Story(60, seed=1, pattern="{} {} aussi {}.")


def completed(*documents, **options):
    return api.annotate(documents, complete=True, **options)[0].document


def suggested(document):
    return {mention.spans[0] for mention in document.mentions if mention.suggested}


def test_lone_work_is_kept_and_the_rest_is_suggested():
    draft = Draft(Document("t", DIALOGUE))
    draft.work_through((0, len(DIALOGUE)), is_worked=False)
    draft.put(Mention("own", [GARE]), "station")
    draft.rename("station", "Gare du Nord")
    work = draft.finish().document
    result = completed(work, model="ancor")
    assert persons_work(result).mentions == work.mentions
    assert ["la gare", "elle", "la gare"] in chains_of(result)
    assert result.entity_by_mention()["own"].id == "station"
    assert all(m.head and m.category for m in result.mentions if m.suggested and m.referring)
    assert result.relations
    assert all(relation.suggested for relation in result.relations)


def test_without_any_work_it_suggests_what_annotate_does():
    plain, result = api.annotate(DIALOGUE).document, completed(DIALOGUE)
    assert chains_of(result) == chains_of(plain)
    assert [m.values() for m in result.mentions] == [m.values() for m in plain.mentions]
    assert [r.type for r in result.relations] == [r.type for r in plain.relations]


def test_a_rejected_span_is_not_suggested():
    work = replace(STORY.marked([]), rejected=Rejections([[STORY.things[3]]]))
    result = completed(work)
    assert STORY.things[3] not in suggested(result)
    assert result.rejected == work.rejected


@pytest.mark.parametrize("states_ranges", [True, False])
def test_it_learns_from_the_confirmed_part(states_ranges):
    work = STORY.people_only(20)
    result = completed(work if states_ranges else replace(work, annotated=Coverage()))
    assert suggested(result) == set(STORY.people[20:])
    kept = persons_work(result)
    assert (kept.mentions, kept.chains, kept.relations) == (work.mentions, work.chains, [])
    assert kept.annotated.ranges == [
        (0, STORY.lines[19][1] if states_ranges else STORY.people[19][1])
    ]


@pytest.mark.parametrize("says_so_of_each", [True, False])
def test_a_chain_that_was_left_open_is_suggested(says_so_of_each):
    work = STORY.marked(STORY.people, 50, lambda m: replace(m, chain_unknown=says_so_of_each))
    work.chains = [[mention.id] for mention in work.mentions]
    work.annotated.chains = says_so_of_each
    result = completed(work)
    assert [m.spans for m in result.mentions] == [m.spans for m in work.mentions]
    assert all(m.chain_suggested and not m.suggested for m in result.mentions)
    assert len(result.chains) < 10


def test_a_blind_document_gets_nothing():
    blind = replace(STORY.people_only(5), source={"blind": {}})
    assert completed(blind, OTHER.people_only(20)) == blind


def test_another_version_of_the_same_text_is_no_example():
    colleagues = replace(STORY.people_only(50), id="colleague", text=STORY.text + "\nFin.")
    assert suggested(completed(STORY.bare, colleagues)) == {*STORY.people, *STORY.things}


def test_the_examples_are_bounded_and_the_same_in_any_order(monkeypatch):
    monkeypatch.setattr(examples, "MOST_WORDS", 40)
    works = [Story(9, seed).people_only(lines) for seed, lines in enumerate([9, 8, 7, 2])]
    works.append(Story(9, 0).people_only(3))
    for order in list(permutations(works))[::7]:
        assert [e.work.id for e in examples.examples_among(order)] == ["story-0", "story-1"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_finished_documents_are_examples_and_come_out_unchanged(maillon, jobs):
    finished = replace(OTHER.people_only(60), annotated=Coverage())
    glozz_io.write(finished, "in/z.json")
    Path("in/a.txt").write_text(STORY.text, encoding="utf-8")
    code, _, said = maillon("annotate", "in", "-o", "out", "--complete", "--jobs", jobs)
    new, old = glozz_io.read("out")
    assert code == 0
    assert len(suggested(new) & set(STORY.things)) <= 5
    assert suggested(new) >= set(STORY.people)
    assert [old] == glozz_io.read("in/z.json")
    assert "nothing was added to 1 document" in said


def test_resuming_does_a_document_again_once_its_examples_have_changed(maillon):
    glozz_io.write(OTHER.people_only(2), "in/z.json")
    Path("in/a.txt").write_text(STORY.text, encoding="utf-8")
    command = "annotate", "in", "-o", "out", "--complete", "--resume"
    maillon(*command)
    assert "already had 2" in maillon(*command)[2]
    glozz_io.write(OTHER.people_only(20), "in/z.json", overwrite=True)
    assert "already had" not in maillon(*command)[2]


def test_it_completes_what_is_piped_in(maillon, monkeypatch):
    glozz_io.write(STORY.people_only(20), "work.json")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("work.json").read_bytes())))
    assert maillon("annotate", "-", "-o", "out.json", "--complete")[0] == 0
    assert suggested(glozz_io.read("out.json")[0]) == set(STORY.people[20:])


def test_plain_annotate_says_that_it_ignores_work(maillon):
    glozz_io.write(STORY.people_only(2), "work.json")
    said = maillon("annotate", "work.json")[2]
    assert "a person's work, which is ignored" in said
    assert "--complete" in said
    assert maillon("annotate", "work.json", "--complete", "--keep-chains")[0] == 2
