import json
from random import Random

import pytest
from projects import Project
from samples import campaign

import model
import recommender
from glozz_io import Limits
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.feature_names import on_layer
from recommender.inception.address import Address
from recommender.inception.annotator_state import read_state
from recommender.inception.layer_check import usable_layer
from recommender.inception.protocol import parse_request
from recommender.inception.type_system import parse_types
from recommender.server.intake import parse_sent


def with_features(documents):
    random = Random(0)
    for document in documents:
        for entity in document.entities:
            for mention in entity.mentions:
                words = document.text_of(mention)
                mention.features = {
                    "RÔLE": "objet"
                    if mention.type == "OBJET"
                    else "poss"
                    if words == "son"
                    else "sujet",
                    "DÉ": random.choice("ab"),
                    "REF": str(entity.number),
                }
    return documents


@pytest.fixture(scope="module")
def retrained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "model"
    return folder, model.retrain(with_features(campaign(4)), folder, model="ancor", quiet=True)


def test_only_a_feature_that_beats_its_commonest_value_is_suggested(retrained):
    folder, result = retrained
    assert result.saved and list(result.features) == ["RÔLE", "DÉ"]
    assert result.features["RÔLE"].accuracy > 0.9 > 0.6 > result.features["RÔLE"].baseline
    assert not result.features["DÉ"].suggested
    (gold,) = with_features(campaign(1, seed=5))
    expected = {m.spans[0]: {"RÔLE": m.features["RÔLE"]} for m in gold.mentions}
    found = model.load(folder).annotate(gold.text).mentions
    assert sum(m.features == expected.get(m.spans[0]) for m in found) > 0.9 * len(expected)


def test_a_project_teaches_its_features_and_is_offered_them(retrained, tmp_path):
    (gold,) = with_features(campaign(1, seed=5))
    project = Project(gold)
    cas, field = project.open(gold.id), on_layer("RÔLE")
    sent = parse_request(json.dumps(project.request(cas)).encode(), "chains", True, Address())
    learned = read_state(
        parse_sent(sent.documents[0], Limits()),
        sent.task,
        usable_layer(sent.task, parse_types(sent.type_system)),
    ).document
    assert [m.values() | {"REF": ""} for m in learned.mentions] == [
        m.values() | {"REF": ""} for m in gold.mentions
    ]
    first = cas.select(layers.MENTION)[0]
    setattr(first, field, None)
    client = recommender.create_app(retrained[0], learning=False, data_dir=tmp_path).test_client()
    offers = project.suggested(client, cas, feature=field)
    assert [getattr(s, field) for s in offers if (s.begin, s.end) == (first.begin, first.end)] == [
        "sujet"
    ]
