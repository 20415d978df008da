import pytest
import spacy
from samples import DIALOGUE, rich_document

import glozz_io
import maillon

STORY = "😀 Anne ouvrit sa porte. Elle sortit."


def test_offsets_count_characters():
    mentions = maillon.annotate(STORY).mentions
    assert [STORY[mention.start : mention.end] for mention in mentions] == [
        mention.text for mention in mentions
    ]
    assert [mention.text for mention in mentions[-1].entity.mentions][-2:] == ["sa", "Elle"]


def test_a_list_may_mix_kinds_and_each_gets_its_model():
    results = maillon.annotate(iter([DIALOGUE, glozz_io.Document("story", STORY), ""]))
    assert [result.model for result in results[:2]] == ["ancor", "democrat"]
    assert results[2].entities == []


def test_a_given_document_keeps_its_chains_and_is_not_changed():
    document = rich_document()
    result = maillon.annotate(document, keep_chains=True)
    assert [mention.text for mention in result.entities[0].mentions] == [
        "l'école de Léa … primaire",
        "elle",
        "elle",
    ]
    assert document == rich_document()


@pytest.mark.parametrize("wrong", [b"Il dort.", None, [3]])
def test_anything_else_is_refused(wrong):
    with pytest.raises(glozz_io.UsageError, match="strings and documents"):
        maillon.annotate(wrong)


def test_the_limits_hold():
    with pytest.raises(glozz_io.FormatError, match="limit of 3 words"):
        maillon.annotate(STORY, limits=glozz_io.Limits(words=3))


def test_the_spacy_component_replaces_only_its_own_groups():
    nlp = spacy.blank("fr")
    nlp.add_pipe("maillon", config={"singletons": True})
    doc = nlp.make_doc("Marie a un chat. Elle dort.")
    doc.spans["coref_clusters_9"] = doc.spans["mine"] = [doc[0:1]]
    assert {key: [span.text for span in group] for key, group in nlp(doc).spans.items()} == {
        "mine": ["Marie"],
        "coref_clusters_1": ["Marie", "Elle"],
        "coref_clusters_2": ["un chat"],
    }
