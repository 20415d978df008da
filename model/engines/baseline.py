"""The plain way to run a model: float32, through transformers, one window at a time.

Tests and benchmarks compare the fast engine with it.
"""

from __future__ import annotations

from typing import Any

import torch
import transformers
from torch import Tensor

from model.engines.eager import EagerEngine
from model.presets.default.network import DefaultNetwork
from model.network.packing import unpack
from model.presets.default.transformer import BERT_NAMES, Transformer
from model.storage import Stored
from model.inputs.view import View


def baseline_engine(model: Stored) -> EagerEngine:
    network = unpack(model)
    if isinstance(network, DefaultNetwork) and isinstance(network.encoder.transformer, Transformer):
        return _TransformersEngine(network, _as_bert(network.encoder.transformer))
    return EagerEngine(network, float32=True)


class _TransformersEngine(EagerEngine):
    def __init__(self, network: DefaultNetwork, bert: Any) -> None:
        super().__init__(network, float32=True)
        self.encoder, self.bert = network.encoder, bert

    def word_states(self, view: View) -> Tensor:
        states = []
        for window in self.encoder.windows(view):
            output = self.bert(
                input_ids=torch.tensor([window.subwords]),
                token_type_ids=torch.tensor([window.speakers]),
            ).last_hidden_state[0]
            states.append(((output[window.firsts] + output[window.lasts]) / 2)[window.own])
        return torch.cat(states)


def _as_bert(transformer: Transformer) -> Any:
    """Speakers take the place of BERT's token types."""
    settings, ours = transformer.settings, transformer.state_dict()
    config = transformers.BertConfig(
        vocab_size=settings.vocabulary,
        hidden_size=settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        intermediate_size=settings.inner,
        max_position_embeddings=settings.positions,
        type_vocab_size=len(transformer.speakers),
        layer_norm_eps=settings.epsilon,
    )
    weights = {
        "embeddings.word_embeddings.weight": ours["subwords"],
        "embeddings.position_embeddings.weight": ours["positions"],
        "embeddings.token_type_embeddings.weight": ours["speakers"],
    }
    for kind in ("weight", "bias"):
        weights[f"embeddings.LayerNorm.{kind}"] = ours[f"norm.{kind}"]
        for n in range(settings.layers):
            for name, theirs in BERT_NAMES.items():
                parts = ours[f"layers.{n}.{name}.{kind}"].chunk(len(theirs))
                for their_name, part in zip(theirs, parts, strict=True):
                    weights[f"encoder.layer.{n}.{their_name}.{kind}"] = part
    bert = transformers.BertModel(config, add_pooling_layer=False)
    bert.load_state_dict(weights, assign=True)
    return bert.eval()
