from dataclasses import replace

from glozz_io import Document, Mention
from glozz_io.document import Coverage, Rejections, Scheme, set_chains
from model.assisting.evidence import work_of

TEXT = "Marie ouvre la porte. Elle regarde le jardin."
MARIE, PORTE, ELLE, JARDIN = (0, 5), (12, 20), (22, 26), (35, 44)


def document(*mentions, chains=(), text=TEXT, **fields):
    made = Document("t", text, mentions=list(mentions), **fields)
    set_chains(made, chains)
    return made


def test_suggestions_and_suggested_chains_are_no_evidence():
    work = work_of(
        document(
            Mention("a", [MARIE]),
            Mention("b", [ELLE], chain_suggested=True),
            Mention("c", [JARDIN], suggested=True),
            chains=[["a", "b"]],
            annotated=Coverage(ranges=[(0, 21)]),
            rejected=Rejections([[PORTE]]),
        )
    )
    assert [(m.spans, m.entity) for m in work.mentions] == [([MARIE], "a"), ([ELLE], None)]
    assert (work.stretches, work.rejections) == ([(0, 21)], [PORTE])


def test_only_her_own_values_of_closed_features_count():
    scheme = Scheme(["N"], features={"ROLE": ["agent"], "NB": ["SG"], "DEF": ["IND"], "NOTE": []})
    features = {"ROLE": "agent", "NB": "SG", "NOTE": "douteux", "NEW": "YES"}
    predicted = {"type": "N", "NB": "SG", "DEF": "IND"}
    mention = Mention("a", [MARIE], "N", features=features, predicted=predicted)
    (confirmed,) = work_of(document(mention, scheme=scheme)).mentions
    assert confirmed.values == {"ROLE": "agent", "DEF": ""}


def test_without_a_scheme_her_features_count_unless_they_are_free_text():
    features = {"ROLE": "agent", "NOTE": "à revoir avec le groupe", "REF": "Marie"}
    (confirmed,) = work_of(document(Mention("a", [MARIE], features=features))).mentions
    assert confirmed.values == {"ROLE": "agent"}


def test_a_document_without_ranges_is_worked_as_far_as_its_mentions_go():
    begun = document(Mention("a", [MARIE]), Mention("b", [JARDIN]), text=" ".join([TEXT] * 9))
    assert work_of(begun).stretches == [(0, JARDIN[1])]
    assert work_of(replace(begun, text=TEXT)).stretches == [(0, len(TEXT))]
    assert work_of(document()).stretches == []
