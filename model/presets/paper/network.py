"""The `paper` preset: the network of Grobol (2019). docs/paper.md maps it to the text."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.inputs import pair_features as features
from model.arrays import IMPOSSIBLE
from model.network.interface import AttributeHeads, Network, SpanEncoder
from model.network.dropout import Dropout
from model.network.scorer import FEATURE_SIZE, AntecedentScorer
from model.presets.paper.span_lstm import CONTEXT, SpanLSTM
from model.presets.paper.words import Vocabulary, WordRepresentations
from model.settings import ScorerSettings
from model.inputs.view import MAX_WIDTH, View

LEE_BUCKETS = 10
CLASSES = ("None", "N", "PR")
SPANS_AT_ONCE = 128
PAPER_SCORER = ScorerSettings(
    reach=100,
    keep=25,
    hidden=150,
    dropout=0.4,
    buckets=LEE_BUCKETS,
    flags=features.SPEAKER_AND_OVERLAP_FLAGS,
    coarse_features=False,
    second_order=True,
)


@dataclass(frozen=True)
class PaperSettings:
    vector_size: int = 300
    hidden: int = 300
    span_size: int = 500
    attention_heads: int = 2
    detector_hidden: int = 150
    word_dropout: float = 0.6
    span_dropout: float = 0.3
    other_dropout: float = 0.2


def feedforward(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.LeakyReLU(), Dropout(dropout), nn.Linear(hidden, outputs)
    )


class RecurrentSpanEncoder(SpanEncoder):
    """Span embeddings: s = FFNN_out(r, a, c, f)."""

    def __init__(self, vocabulary: Vocabulary, settings: PaperSettings) -> None:
        super().__init__()
        self.size = settings.span_size
        hidden, dropout, heads = settings.hidden, settings.span_dropout, settings.attention_heads
        self.words = WordRepresentations(vocabulary, settings.vector_size)
        self.word_dropout = Dropout(settings.word_dropout)
        self.lstm = SpanLSTM(self.words.size, hidden, dropout)
        attended = self.words.size + 2 * hidden
        self.soft_heads = feedforward(attended, hidden, heads, dropout)
        self.lengths = nn.Embedding(LEE_BUCKETS, FEATURE_SIZE)
        joined = 4 * hidden + heads * attended + 2 * hidden + FEATURE_SIZE
        self.out = nn.Sequential(
            Dropout(dropout),
            feedforward(joined, hidden, self.size, dropout),
            nn.LayerNorm(self.size),
        )

    def word_states(self, view: View) -> Tensor:
        states: Tensor = self.words(view.words)
        return states

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        spans = spans.to(states.device)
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
        """Equal to `forward` without dropout, and cheaper when spans share their ends."""
        low = int(spans.min()) - CONTEXT
        stretch = states[max(low, 0) : int(spans.max()) + CONTEXT + 1]
        stretch = functional.pad(stretch, (0, 0, max(-low, 0), CONTEXT + MAX_WIDTH))
        spans = spans.to(states.device) - low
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
        attentional = (weights.transpose(1, 2) @ attended).flatten(1)
        half = hidden.shape[2] // 2
        context = [hidden[rows, widths + 2 * CONTEXT - 1, :half], hidden[:, 0, half:]]
        buckets = torch.from_numpy(features.bucket(widths.cpu().numpy(), LEE_BUCKETS))
        length = self.lengths(buckets.to(widths.device))
        vectors: Tensor = self.out(torch.cat([*recurrent, attentional, *context, length], dim=1))
        return vectors.float()


class PaperNetwork(Network):
    """Antecedent training moves the encoder, so the detector keeps the one that it learned with."""

    preset = "paper"
    encoder: RecurrentSpanEncoder

    def __init__(
        self, vocabulary: Vocabulary, sizes: PaperSettings, labels: dict[str, list[str]]
    ) -> None:
        super().__init__()
        self.sizes = sizes
        self.detector_encoder = RecurrentSpanEncoder(vocabulary, sizes)
        self.detector = feedforward(
            sizes.span_size, sizes.detector_hidden, len(CLASSES), sizes.other_dropout
        )
        self.encoder = RecurrentSpanEncoder(vocabulary, sizes)
        self.scorer = AntecedentScorer(sizes.span_size, PAPER_SCORER)
        self.attributes = AttributeHeads(sizes.span_size, labels)

    @classmethod
    def rebuild(
        cls, settings: dict[str, Any], vocabulary: str, labels: dict[str, list[str]]
    ) -> PaperNetwork:
        return cls(Vocabulary(**json.loads(vocabulary)), PaperSettings(**settings), labels)

    def settings(self) -> dict[str, Any]:
        return asdict(self.sizes)

    def vocabulary(self) -> str:
        return json.dumps(asdict(self.encoder.words.vocabulary), ensure_ascii=False)

    def detection_states(self, view: View) -> Tensor:
        return self.detector_encoder.word_states(view)

    def detect(self, states: Tensor, spans: Tensor) -> Tensor:
        vectors = self.detector_encoder.encode_every_span(states, spans)
        classes: Tensor = self.detector(vectors).float()
        return classes[:, 1:].logsumexp(dim=1) - classes[:, 0]
