"""The network of Grobol (2019): span embeddings, and a detector and a scorer on them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from model.architectures.interface import Network, SpanEncoder
from model.architectures.paper.span_lstm import CONTEXT, SpanLSTM
from model.architectures.paper.words import Vocabulary, WordRepresentations
from model.arrays import IMPOSSIBLE, Integers
from model.heads.antecedents import FEATURE_SIZE, AntecedentScorer, ScorerSettings
from model.heads.attributes import AttributeHeads
from model.inputs import pair_features
from model.inputs.view import MAX_WIDTH, View
from model.network.parts import Dropout, Embedding, LayerNorm, Sequential, feedforward
from model.network.torch_operations import TorchOperations
from model.storage import Size

LEE_BUCKETS = 10
CLASSES = ("None", "N", "PR")
SPANS_AT_ONCE = 128
PAPER_SCORER = ScorerSettings(
    reach=100,
    keep=25,
    hidden=150,
    dropout=0.4,
    buckets=LEE_BUCKETS,
    flags=pair_features.SPEAKER_AND_OVERLAP_FLAGS,
    coarse_features=False,
    second_order=True,
)


@dataclass(frozen=True)
class PaperSettings:
    """The sizes and dropout rates of the paper's supplement."""

    vector_size: Size = 300
    hidden: Size = 300
    span_size: Size = 500
    attention_heads: Size = 2
    detector_hidden: Size = 150
    word_dropout: float = 0.6
    span_dropout: float = 0.3
    other_dropout: float = 0.2


class RecurrentSpanEncoder(SpanEncoder):
    """Span embeddings: s = FFNN_out(r, a, c, f)."""

    def __init__(
        self, ops: TorchOperations, vocabulary: Vocabulary, settings: PaperSettings
    ) -> None:
        super().__init__(ops)
        self.size = settings.span_size
        hidden, dropout, heads = settings.hidden, settings.span_dropout, settings.attention_heads
        self.words = ops.adopt(
            WordRepresentations(vocabulary, settings.vector_size, settings.other_dropout)
        )
        self.word_dropout = Dropout(ops, settings.word_dropout)
        self.lstm = ops.adopt(SpanLSTM(self.words.size, hidden, dropout))
        attended = self.words.size + 2 * hidden
        self.soft_heads = feedforward(ops, attended, hidden, heads, dropout)
        self.lengths = Embedding(ops, LEE_BUCKETS, FEATURE_SIZE)
        joined = 4 * hidden + heads * attended + 2 * hidden + FEATURE_SIZE
        self.out = Sequential(
            ops,
            Dropout(ops, dropout),
            feedforward(ops, joined, hidden, self.size, dropout),
            LayerNorm(ops, self.size),
        )

    def word_states(self, view: View) -> Tensor:
        states: Tensor = self.words(view.words)
        return states

    def __call__(self, states: Tensor, bounds: Integers) -> Tensor:
        spans = self.ops.array(bounds)
        widths = (spans[:, 1] - spans[:, 0] + 1).clamp(max=MAX_WIDTH)
        order = widths.argsort()  # like widths together, so that little is padded
        vectors = []
        for batch in order.split(SPANS_AT_ONCE):
            steps = torch.arange(-CONTEXT, int(widths[batch].max()) + CONTEXT, device=states.device)
            words = spans[batch, :1] + steps
            exists = (words >= 0) & (words < len(states))
            sequences = states[words.clamp(0, len(states) - 1)] * exists[..., None]
            vectors.append(self.encode_sequences(sequences, widths[batch]))
        return torch.cat(vectors)[order.argsort()]

    def encode_sequences(self, sequences: Tensor, widths: Tensor) -> Tensor:
        """`sequences` is (spans, steps, word): ten words, the span, ten words, then padding."""
        sequences = self.word_dropout(sequences)
        hidden = self.lstm(sequences, widths + 2 * CONTEXT)
        return self._summarise(sequences[:, CONTEXT:-CONTEXT], hidden, widths)

    def encode_every_span(self, states: Tensor, spans: Tensor) -> Tensor:
        """Equal to calling it without dropout, and cheaper when spans share their ends."""
        low = int(spans.min()) - CONTEXT
        stretch = states[max(low, 0) : int(spans.max()) + CONTEXT + 1]
        stretch = functional.pad(stretch, (0, 0, max(-low, 0), CONTEXT + MAX_WIDTH))
        spans = spans - low
        vectors = states.new_empty(len(spans), self.size)
        for chosen, width, hidden in self.lstm.by_width(stretch, spans):
            words = stretch[spans[chosen, :1] + torch.arange(width, device=states.device)]
            vectors[chosen] = self._summarise(words, hidden, torch.full_like(chosen, width))
        return vectors

    def _summarise(self, words: Tensor, hidden: Tensor, widths: Tensor) -> Tensor:
        rows = torch.arange(len(widths), device=widths.device)
        inside = hidden[:, CONTEXT:-CONTEXT]  # (spans, width, 2 * hidden)
        recurrent = [inside[:, 0], inside[rows, widths - 1]]
        attended = torch.cat([words.to(inside.dtype), inside], dim=2)
        beyond = torch.arange(inside.shape[1], device=widths.device) >= widths[:, None]
        weights = self.soft_heads(attended).masked_fill(beyond[..., None], IMPOSSIBLE).softmax(1)
        attentional = (weights.transpose(1, 2) @ attended.float()).flatten(1)
        half = hidden.shape[2] // 2
        context = [hidden[rows, widths + 2 * CONTEXT - 1, :half], hidden[:, 0, half:]]
        length = self.lengths(pair_features.bucket(widths.cpu().numpy(), LEE_BUCKETS))
        vectors: Tensor = self.out(torch.cat([*recurrent, attentional, *context, length], dim=1))
        return vectors


class PaperNetwork(Network):
    """Antecedent training moves the encoder, so the detector keeps the one that it learned with."""

    preset = "paper"
    encoder: RecurrentSpanEncoder

    def __init__(
        self,
        ops: TorchOperations,
        vocabulary: Vocabulary,
        sizes: PaperSettings,
        labels: dict[str, list[str]],
    ) -> None:
        super().__init__(ops)
        self.sizes = sizes
        self.detector_encoder = RecurrentSpanEncoder(ops, vocabulary, sizes)
        self.detector = feedforward(
            ops, sizes.span_size, sizes.detector_hidden, len(CLASSES), sizes.other_dropout
        )
        self.encoder = RecurrentSpanEncoder(ops, vocabulary, sizes)
        self.scorer = AntecedentScorer(ops, sizes.span_size, PAPER_SCORER)
        self.attributes = AttributeHeads(ops, sizes.span_size, labels)

    def settings(self) -> dict[str, Any]:
        return asdict(self.sizes)

    def vocabulary(self) -> str:
        return json.dumps(asdict(self.encoder.words.vocabulary), ensure_ascii=False)

    def detection_states(self, view: View) -> Tensor:
        return self.detector_encoder.word_states(view)

    def detect(self, states: Tensor, spans: Integers) -> Tensor:
        vectors = self.detector_encoder.encode_every_span(states, self.ops.array(spans))
        classes: Tensor = self.detector(vectors)
        return classes[:, 1:].logsumexp(dim=1) - classes[:, 0]
