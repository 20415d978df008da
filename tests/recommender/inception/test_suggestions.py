from dataclasses import replace

import pytest
from inception import (
    ARC,
    MENTION,
    TURN,
    ask,
    labels,
    make_cas,
    predict_request,
    suggestions,
    type_system,
)
from samples import DIALOGUE, span_of

import recommender
from glozz_io.document import Document, crosses
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi
from glozz_io.formats.inception.layers import read_utterances

GARE, ELLE, GARE_2 = (
    span_of(DIALOGUE, "la gare"),
    span_of(DIALOGUE, "elle"),
    span_of(DIALOGUE, "la gare", 1),
)
MUSEE, MUSEE_2, IL = (
    span_of(DIALOGUE, "le musée"),
    span_of(DIALOGUE, "le musée", 1),
    span_of(DIALOGUE, "il"),
)
UNLABELLED = [(span, None) for span in (GARE, ELLE, GARE_2, MUSEE, MUSEE_2)]


def chains(client, marked=(), text=DIALOGUE, **metadata):
    return ask(client, predict_request(make_cas(text, marked), **metadata))


def arcs(client, drawn=(), tags=None, **metadata):
    request = predict_request(make_cas(DIALOGUE, UNLABELLED, drawn), ARC, **metadata)
    found = ask(client, with_tags(request, *tags) if tags else request)
    assert all((arc.begin, arc.end) == (arc.Dependent.begin, arc.Dependent.end) for arc in found)
    return {
        (arc.Governor.begin, arc.Governor.end): (arc.get_covered_text(), arc.nom) for arc in found
    }


def with_tags(request, *tags):
    target = {"type": request["metadata"]["layer"], "feature": request["metadata"]["feature"]}
    other = {"tags": [{"tag": "X"}], "targets": [{"type": "custom.Other", "feature": "value"}]}
    return request | {"tagsets": [other, {"tags": [{"tag": t} for t in tags], "targets": [target]}]}


def test_mentions_are_labelled_with_their_entity(client):
    found = chains(client)
    assert [labels(found)[span] for span in (GARE, ELLE, GARE_2, MUSEE)] == ["gare #5"] * 3 + [
        "musée #17"
    ]
    elle = next(item for item in found if (item.begin, item.end) == ELLE)
    assert "« la gare »" in elle.nom_score_explanation and 0.5 < elle.nom_score <= 1


def test_suggestions_go_a_little_under_the_threshold_of_annotate(shipped, monkeypatch):
    text = shipped.predictor.read(Document("t", DIALOGUE))
    weakest, log_odds = text.detect(text.whole.words)[-1]
    span = text.view.character_span(weakest)
    for margin, is_suggested in ((0.3, True), (0.7, False)):
        stricter = replace(text.calibration, threshold=log_odds + margin)
        monkeypatch.setattr(shipped.predictor, "calibration", stricter)
        client = recommender.create_app(shipped, learning=False).test_client()
        assert (span in labels(chains(client))) == is_suggested
        assert [span] not in [mention.spans for mention in shipped.annotate(DIALOGUE).mentions]


def test_mention_types_and_ancors_features(client):
    request = predict_request(make_cas(DIALOGUE, [(MUSEE, "N")], feature="sorte"), feature="sorte")
    found = labels(ask(client, request, "mentions"), "sorte")
    assert (found[GARE], found[ELLE], MUSEE in found) == ("N", "PR", False)
    tagged = labels(ask(client, with_tags(request, "Pronom", "Verbe"), "mentions"), "sorte")
    assert tagged[ELLE] == "Pronom" and set(tagged.values()) == {"Pronom"}


@pytest.mark.parametrize("form", ["mentions", "chains"])
@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("GENRE", ["F", "F", "F"]),
        ("NEW", ["YES", "NO", "NO"]),
        ("relationType", [None, "ANAPHORE", "DIRECTE"]),
    ],
)
def test_a_feature_of_ancors_scheme_gets_its_values(client, form, feature, expected):
    request = predict_request(make_cas(DIALOGUE), feature=feature)
    found = labels(ask(client, request, form), feature)
    assert [found.get(span) for span in (GARE, ELLE, GARE_2)] == expected
    filled = make_cas(DIALOGUE, [(GARE_2, expected[2]), (ELLE, None)], feature=feature)
    found = labels(ask(client, predict_request(filled, feature=feature), form), feature)
    assert (GARE_2 in found, found[ELLE]) == (False, expected[1])


def test_the_annotators_label_takes_over_and_is_not_suggested_again(client):
    found = labels(chains(client, [(ELLE, "SNCF"), (MUSEE, None)]))
    assert (found[GARE], found[GARE_2], found[MUSEE], ELLE in found) == (
        "SNCF",
        "SNCF",
        "musée #17",
        False,
    )


@pytest.mark.parametrize("accepted", [[GARE], [GARE_2], [IL, ELLE]])
def test_accepting_changes_no_other_label(client, accepted):
    before = labels(chains(client))
    after = labels(chains(client, [(span, before[span]) for span in accepted]))
    assert after == {span: label for span, label in before.items() if span not in accepted}


def test_no_suggestion_crosses_the_annotators_mention(client):
    odd = span_of(DIALOGUE, "gare vous")
    found = labels(chains(client, [(odd, "x")]))
    assert span_of(DIALOGUE, "vous") in found and not any(crosses(span, odd) for span in found)


def test_two_labels_for_one_entity_are_pointed_out(client):
    explanations = " ".join(
        item.nom_score_explanation for item in chains(client, [(MUSEE, "a"), (MUSEE_2, "b")])
    )
    assert "look like one entity" in explanations and "« a »" in explanations


def test_a_span_with_two_labels_is_undecided(client):
    found = labels(chains(client, [(GARE, "a"), (GARE, "b")]))
    assert (GARE in found, found[ELLE]) == (False, "gare #5")


def test_a_range_limits_the_suggestions_and_not_the_context(client):
    text = "😀😀 " + DIALOGUE
    found = labels(chains(client, text=text, range={"begin": ELLE[0] + 5, "end": ELLE[1] + 5}))
    assert found == {(ELLE[0] + 3, ELLE[1] + 3): "gare #7"}


def test_anchoring_on_tokens(client):
    text = "je crois qu'il aime la gare"
    assert span_of(text, "il") in labels(chains(client, text=text))
    for mode, expected in (
        ("tokens", {"je", "qu'il", "la gare"}),
        ("singleToken", {"je", "qu'il"}),
    ):
        assert {
            item.get_covered_text() for item in chains(client, text=text, anchoringMode=mode)
        } == expected


def test_arcs_lead_from_the_annotators_mentions_to_their_antecedents(client):
    found = arcs(client)
    assert set(found) == {ELLE, GARE_2, MUSEE_2}
    assert (found[ELLE], found[MUSEE_2]) == (("la gare", "ANAPHORE"), ("le musée", "DIRECTE"))
    assert set(arcs(client, crossSentence=False)) == {ELLE}
    assert {label for _, label in arcs(client, tags=["bridging", "coref"]).values()} == {"coref"}


@pytest.mark.parametrize("drawn", [(1, 0, "même"), (0, 1, "même")])
def test_a_drawn_arc_is_fact_in_either_direction_and_lends_its_label(client, drawn):
    found = arcs(client, [drawn])
    assert (ELLE in found, found[MUSEE_2]) == (False, ("le musée", "même"))


def test_speakers_come_from_a_layer_or_from_prefixes(client):
    text = "Léa : je pars\nJean : tu pars\nLéa : oui"
    assert {item.get_covered_text() for item in chains(client, text=text)} == {"je", "tu"}
    cas = make_cas("je pars tu pars\nfin")
    for start, end, speaker in ((0, 7, "A"), (8, 15, "B")):
        cas.add(type_system().get_type(TURN)(begin=start, end=end, speaker=speaker))
    turns = [(u.start, u.end, u.speaker) for u in read_utterances(parse_xmi(cas.to_xmi(), "t"))]
    assert turns == [(0, 7, "A"), (8, 15, "B"), (16, 19, None)]


def test_only_declared_companions_are_set(client):
    bare = type_system(companions=False)
    request = predict_request(make_cas(DIALOGUE)) | {"typeSystem": bare.to_xml()}
    xmi = client.post("/chains/predict", json=request).json["document"]
    assert "_score" not in xmi and suggestions(xmi, MENTION, bare)


@pytest.mark.parametrize(
    ("form", "settings", "tags", "advice"),
    [
        ("chains", {"layer": "custom.ChaineLink"}, None, "create a span layer"),
        ("chains", {"layer": "custom.Absent"}, None, "no layer"),
        ("chains", {"feature": "poids"}, None, "Primitive: String"),
        ("chains", {"anchoringMode": "sentences"}, None, "Character-level"),
        ("chains", {}, ["a"], "remove the tagset"),
        ("chains", {"layer": ARC}, ["ASSOC"], "no tag for coreference"),
        ("mentions", {}, ["LIEU"], "none of the labels"),
        ("mentions", {"layer": ARC}, None, "end the remote URL with /chains"),
    ],
)
def test_a_layer_that_cannot_work_is_told_what_to_change(client, form, settings, tags, advice):
    request = predict_request(make_cas(DIALOGUE, UNLABELLED), **settings)
    reply = client.post(f"/{form}/predict", json=with_tags(request, *tags) if tags else request)
    assert (reply.status_code, advice in reply.text) == (400, True)
