"""A head that no other module knows of is trained, stored and served."""

from typing import ClassVar

import numpy as np
from samples import DIALOGUE, campaign

import model
from glozz_io import Document
from model.architectures.default.network import DefaultNetwork
from model.heads.head import MentionHead
from model.network.parts import Linear


class AlwaysThree(MentionHead):
    columns = 1
    losses: ClassVar = []

    def __init__(self, ops, size):
        super().__init__(ops)
        self.layer = Linear(ops, size, 1)

    def scores(self, mentions):
        return self.layer(mentions.vectors)

    def loss(self, mentions, targets):
        errors = (self.scores(mentions) - 3) ** 2
        self.losses.append(errors.mean().item())
        return errors.sum()

    def outputs(self, scores):
        return scores[:, 0].tolist()


def test_one_class_and_one_line_in_the_network_add_a_head(tiny_encoder, tmp_path, monkeypatch):
    build = DefaultNetwork.__init__

    def with_head(network, *arguments):
        build(network, *arguments)
        network.three = AlwaysThree(network.ops, network.encoder.size)

    monkeypatch.setattr(DefaultNetwork, "__init__", with_head)
    options = {"encoder": tiny_encoder, "layers": 3, "epochs": 2, "quiet": True}
    trained = model.train(campaign(10, seed=7), campaign(1, seed=8), tmp_path, **options)
    text = trained.predictor.read(Document("t", DIALOGUE))
    profiles = text.span_scores.describe([(0, 0), (3, 4)])
    assert np.mean(AlwaysThree.losses[-3:]) < np.mean(AlwaysThree.losses[:3])
    assert [type(profile.outputs["three"]) for profile in profiles] == [float, float]
