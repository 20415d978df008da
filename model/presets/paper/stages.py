"""Training the paper's network: first mention detection, then antecedent scoring."""

from __future__ import annotations

from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from glozz_io.document import Document
from model.architectures.paper.network import PaperNetwork, RecurrentSpanEncoder
from model.architectures.paper.span_lstm import CONTEXT
from model.engines.eager import EagerEngine
from model.inference.prediction import Predictor
from model.inputs.view import MAX_WIDTH, View, WordSpan
from model.network.hardware import reduced_precision
from model.network.torch_operations import torch_ops, trainable
from model.presets.paper.sampling import DETECTION_BATCH, Sample, in_batches, thinned, undersample
from model.scoring.evaluation import run_evaluation
from model.scoring.metrics import Counts
from model.training.chain_memory import ChainMemory, interleave
from model.training.examples import Example
from model.training.stage import Stage

ANTECEDENT_BATCH = 10
CLASS_WEIGHTS = (1.0, 3.0, 3.0)
DETECTION_RATE = 1e-3
DETECTION_WARM_UP = 1000
DETECTION_DECAY = 0.7
DETECTION_WEIGHT_DECAY = 1e-5
ANTECEDENT_RATE = 1e-4
PATIENCE = 5
DEV_SPANS = 15_000


def encode_spans(encoder: RecurrentSpanEncoder, spans: list[tuple[View, WordSpan]]) -> Tensor:
    """Spans from any documents, reading only the words around each."""
    widths = [min(last - first + 1, MAX_WIDTH) for _, (first, last) in spans]
    words = [
        view.words[word] if 0 <= word < min(len(view), first + width + CONTEXT) else ""
        for (view, (first, _)), width in zip(spans, widths, strict=True)
        for word in range(first - CONTEXT, first + max(widths) + CONTEXT)
    ]
    sequences = encoder.words(words).unflatten(0, (len(spans), -1))
    return encoder.encode_sequences(sequences, torch.tensor(widths, device=sequences.device))


class DetectionStage(Stage):
    """Tells mentions from a sample of the other spans."""

    name = "mention detection"
    time_share = 0.6
    patience = PATIENCE

    def __init__(
        self,
        network: PaperNetwork,
        examples: list[Example],
        dev: list[Document],
        epochs: int,
        is_trained: bool = False,
    ) -> None:
        self.network, self.examples, self.epochs = network, examples, epochs
        # A trained detector is only adjusted: a short warm-up, to a lower rate.
        self.warm_up = DETECTION_WARM_UP / (10 if is_trained else 1)
        dev_examples = [example for example in map(Example.of, dev) if example.view]
        self.dev = undersample(dev_examples, Random(0))[:DEV_SPANS] if dev_examples else []
        self.optimizer = torch.optim.AdamW(
            trainable(network.detector_encoder, network.detector),
            lr=DETECTION_RATE / (5 if is_trained else 1),
            weight_decay=DETECTION_WEIGHT_DECAY,
            fused=True,
        )

    def plan(self, random: Random) -> list[list[Sample]]:
        batches = in_batches(thinned(undersample(self.examples, random), random))
        random.shuffle(batches)
        return batches

    def rate(self, step: int, epochs_done: float) -> float:
        return min(1.0, (step + 1) / self.warm_up) * DETECTION_DECAY ** int(epochs_done)

    def loss(self, batch: list[Sample]) -> Tensor:
        logits = self._classes(batch)
        right = torch.tensor([sample.kind for sample in batch], device=logits.device)
        weights = logits.new_tensor([CLASS_WEIGHTS[s.kind] / s.chance for s in batch])
        losses = functional.cross_entropy(logits, right, reduction="none")
        return (losses * weights).sum() / DETECTION_BATCH

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        counts = Counts()
        for batch in in_batches(self.dev):
            with reduced_precision(torch_ops(self.network).device):
                found = (self._classes(batch).argmax(dim=1) > 0).tolist()
            for sample, guess in zip(batch, found, strict=True):
                is_mention = sample.kind > 0
                counts.add(guess and is_mention, is_mention, guess and is_mention, guess)
        return {"mention F1 on undersampled spans": counts.score().f1} if self.dev else {}

    def _classes(self, batch: list[Sample]) -> Tensor:
        spans = [(sample.view, sample.words) for sample in batch]
        vectors = encode_spans(self.network.detector_encoder, spans)
        dropped = self.network.ops.dropout(vectors, self.network.sizes.other_dropout)
        logits: Tensor = self.network.detector(dropped)
        return logits


class AntecedentStage(Stage):
    """Links gold mentions, on a copy of the encoder that the detector has trained."""

    name = "antecedent scoring"
    time_share = 0.4
    patience = PATIENCE

    def __init__(
        self,
        network: PaperNetwork,
        examples: list[Example],
        dev: list[Document],
        epochs: int,
        is_trained: bool = False,
    ) -> None:
        self.network, self.dev, self.epochs = network, dev, epochs
        self.is_trained = is_trained
        self.memories = [ChainMemory(example) for example in examples]
        weights = trainable(network.encoder, network.scorer, network.attributes)
        self.optimizer = torch.optim.AdamW(weights, ANTECEDENT_RATE, weight_decay=0.0, fused=True)

    @torch.no_grad()
    def begin(self) -> None:
        if not self.is_trained:
            learned = self.network.detector_encoder.weights()
            for name, weight in self.network.encoder.weights().items():
                weight.copy_(learned[name])

    def plan(self, random: Random) -> list[tuple[ChainMemory, int]]:
        documents = [
            [(memory, start) for start in range(0, len(memory.targets), ANTECEDENT_BATCH)]
            for memory in self.memories
        ]
        return interleave(documents, random)

    def rate(self, step: int, epochs_done: float) -> float:
        return 1.0

    def loss(self, batch: tuple[ChainMemory, int]) -> Tensor:
        memory, start = batch
        targets = memory.targets[start : start + ANTECEDENT_BATCH]
        vectors = encode_spans(self.network.encoder, [(memory.view, t.words) for t in targets])
        loss = memory.loss(self.network, start, vectors)
        # The paper has no attribute heads: detached, they read its vectors and change nothing.
        loss += self.network.attributes.loss_on(vectors.detach(), targets)
        return loss / ANTECEDENT_BATCH

    def validate(self) -> dict[str, float]:
        if not self.dev:
            return {}
        result = run_evaluation(Predictor(EagerEngine(self.network)), self.dev, end_to_end=False)
        return {"CoNLL with gold mentions": result.gold_mentions.conll}
