"""The plain way to run a model: float32, through transformers, one window at a time.

Tests and benchmarks compare the fast engine with it.
"""

from __future__ import annotations

from typing import Any

import torch
import transformers
from torch import Tensor

from model.architectures.default.network import DefaultNetwork
from model.architectures.default.pretrained import matching_parts
from model.architectures.default.torch_transformer import TorchTransformer
from model.architectures.interface import Network
from model.engines.eager import EagerEngine
from model.inputs.view import View


def baseline_engine(network: Network) -> EagerEngine:
    if isinstance(network, DefaultNetwork) and isinstance(
        network.encoder.transformer, TorchTransformer
    ):
        return _TransformersEngine(network)
    return EagerEngine(network, float32=True)


class _TransformersEngine(EagerEngine):
    """Our weights in the transformers library's own BERT."""

    def __init__(self, network: DefaultNetwork[TorchTransformer]) -> None:
        super().__init__(network, float32=True)
        self.encoder, self.bert = network.encoder, _as_bert(network.encoder.transformer)

    def word_states(self, view: View) -> Tensor:
        states = []
        for window in self.encoder.windows(view):
            output = self.bert(
                input_ids=torch.tensor([window.subwords]),
                token_type_ids=torch.tensor([window.speakers]),
            ).last_hidden_state[0]
            states.append(((output[window.firsts] + output[window.lasts]) / 2)[window.own])
        return torch.cat(states)


@torch.no_grad()
def _as_bert(transformer: TorchTransformer) -> Any:
    """Speakers take the place of BERT's token types."""
    settings = transformer.settings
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
    bert = transformers.BertModel(config, add_pooling_layer=False)
    bert.embeddings.word_embeddings.weight.copy_(transformer.subwords)
    bert.embeddings.position_embeddings.weight.copy_(transformer.positions)
    bert.embeddings.token_type_embeddings.weight.copy_(transformer.speakers)
    for ours, stacked in matching_parts(transformer, bert):
        pieces = ours.weight.chunk(len(stacked)), ours.bias.chunk(len(stacked))
        for theirs, weight, bias in zip(stacked, *pieces, strict=True):
            theirs.weight.copy_(weight)
            theirs.bias.copy_(bias)
    return bert.eval()
