"""The paper's word representations: a fastText vector beside a character BiGRU."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor, nn

CHARACTER_SIZE = 50
CHARACTER_HIDDEN = 150
LONGEST_WORD = 30


@dataclass
class Vocabulary:
    """The words and characters that have a vector."""

    tuned: list[str]
    """The words of the training corpus, whose vectors are fine-tuned."""
    fixed: list[str]
    """Further pretrained words. Training never meets them, so they need no optimiser state."""
    characters: str


class WordRepresentations(nn.Module):
    """Turns words into vectors, from a table and from their spelling."""

    def __init__(self, vocabulary: Vocabulary, vector_size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.vocabulary = vocabulary
        self.size = vector_size + CHARACTER_SIZE
        self._words = {word: n for n, word in enumerate(vocabulary.tuned + vocabulary.fixed, 1)}
        self._characters = {character: n for n, character in enumerate(vocabulary.characters, 1)}
        # Row 0 of `tuned` and of `characters` stands for the unknown ones.
        self.tuned = nn.Parameter(torch.zeros(1 + len(vocabulary.tuned), vector_size))
        self.fixed = nn.Parameter(torch.zeros(len(vocabulary.fixed), vector_size), False)
        self.characters = nn.Embedding(1 + len(vocabulary.characters), CHARACTER_SIZE)
        self.gru = nn.GRU(CHARACTER_SIZE, CHARACTER_HIDDEN, bidirectional=True, batch_first=True)
        self.spelling = nn.Sequential(
            nn.Linear(2 * CHARACTER_HIDDEN, CHARACTER_SIZE), nn.LeakyReLU()
        )

    def forward(self, words: list[str]) -> Tensor:
        """(words, size). The empty string is padding, and gets zeros."""
        distinct = {word: n for n, word in enumerate(dict.fromkeys(["", *words]))}
        real = list(distinct)[1:]
        table = torch.cat([self._vectors(real), self._spellings(real).float()], dim=1)
        rows = torch.tensor([distinct[word] for word in words], device=table.device)
        return nn.functional.pad(table, (0, 0, 1, 0)).index_select(0, rows)

    def _vectors(self, words: list[str]) -> Tensor:
        known = self._words
        numbers = [known.get(word) or known.get(word.lower(), 0) for word in words]
        rows = torch.tensor(numbers, device=self.tuned.device)
        is_fixed = rows >= len(self.tuned)
        vectors = self.tuned.index_select(0, rows.masked_fill(is_fixed, 0))
        if is_fixed.any():
            vectors[is_fixed] = self.fixed[rows[is_fixed] - len(self.tuned)]
        return vectors

    def _spellings(self, words: list[str]) -> Tensor:
        spelt = [[self._characters.get(c, 0) for c in word[:LONGEST_WORD]] for word in words]
        lengths = [len(word) for word in spelt]
        longest = max(lengths)
        padded = [word + [0] * (longest - len(word)) for word in spelt]
        packed = nn.utils.rnn.pack_padded_sequence(
            torch.tensor(padded, device=self.tuned.device), lengths, True, enforce_sorted=False
        )
        _, final = self.gru(packed._replace(data=self.dropout(self.characters(packed.data))))
        spellings: Tensor = self.spelling(self.dropout(torch.cat([final[0], final[1]], dim=1)))
        return spellings
