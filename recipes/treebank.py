"""Universal Dependencies files, as documents whose words have the parser's labels."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from glozz_io import Document, Utterance
from glozz_io.document import Span
from model.inputs.view import View
from model.syntax.labels import Role, Tag

_TAGS = {
    "NOUN": Tag.NOUN,
    "SYM": Tag.NOUN,
    "PROPN": Tag.NAME,
    "NUM": Tag.NUMBER,
    "ADJ": Tag.ADJECTIVE,
    "VERB": Tag.VERB,
    "AUX": Tag.VERB,
    "ADP": Tag.PREPOSITION,
    "PUNCT": Tag.PUNCTUATION,
}
_ROLES = {
    "nsubj": Role.SUBJECT,
    "obj": Role.OBJECT,
    "iobj": Role.INDIRECT_OBJECT,
    "obl": Role.OBLIQUE,
    "nmod": Role.NOUN_COMPLEMENT,
    "appos": Role.APPOSITION,
    "flat": Role.NAME_PART,
    "det": Role.DETERMINER,
    "amod": Role.MODIFIER,
    "nummod": Role.MODIFIER,
    "conj": Role.CONJUNCT,
    "xcomp": Role.VERB_COMPLEMENT,
}


@dataclass
class Word:
    """A word as it is written: "du" is one."""

    form: str
    tag: Tag
    relation: str
    governor: int
    """Its place in the sentence. A root has its own."""
    has_space: bool

    @property
    def role(self) -> Role:
        return _ROLES.get(self.relation.partition(":")[0], Role.OTHER)


@dataclass
class Treebank:
    """A text, and for each word of its treebank, its span and its governor's rank in the text."""

    document: Document
    words: list[Word]
    spans: list[Span]
    governors: list[int]

    def on(self, view: View) -> list[tuple[Tag, Role, int]]:
        """For each of our words. Where we cut one in several, the longest piece stands for it."""
        starts = [start for start, _ in self.spans]
        owners = [bisect_right(starts, end - 1) - 1 for end in view.ends]
        standing: dict[int, int] = {}
        for place in sorted(range(len(view)), key=lambda n: -len(view.words[n])):
            standing.setdefault(owners[place], place)
        return [
            (self.words[own].tag, self.words[own].role, standing.get(self.governors[own], place))
            if standing[own] == place
            else (Tag.OTHER, Role.OTHER, standing[own])
            for place, own in enumerate(owners)
        ]


def sentences_of(path: Path) -> Iterator[list[Word]]:
    for block in path.read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line[:1].isdigit()]
        if rows:
            yield _written_words([row for row in rows if "." not in row[0]])


def laid_out(sentences: list[list[Word]], in_a_line: int = 1, as_speech: bool = False) -> Treebank:
    """Transcripts of speech have speakers, no punctuation, and no capital to begin with."""
    text, bank = "", Treebank(Document("treebank", ""), [], [], [])
    for number, sentence in enumerate(sentences):
        kept = [n for n, w in enumerate(sentence) if not (as_speech and w.tag is Tag.PUNCTUATION)]
        ranks = {place: len(bank.words) + rank for rank, place in enumerate(kept)}
        for place in kept:
            word = sentence[place]
            is_lowered = as_speech and place == kept[0] and word.tag is not Tag.NAME
            bank.spans.append((len(text), len(text) + len(word.form)))
            bank.words.append(word)
            bank.governors.append(ranks.get(word.governor, ranks[place]))
            text += word.form[0].lower()[0] + word.form[1:] if is_lowered else word.form
            text += " " * (word.has_space or place + 1 not in ranks)
        text += "\n" * ((number + 1) % in_a_line == 0)
    bank.document.text, start = text, 0
    for number, line in enumerate(text.split("\n")):
        speaker = f"spk{number // 3 % 2}" if as_speech else None
        bank.document.utterances += [Utterance(start, start + len(line), speaker)] * bool(line)
        start += len(line) + 1
    return bank


def _written_words(rows: list[list[str]]) -> list[Word]:
    by_id = {row[0]: row for row in rows}
    places: dict[str, int] = {}
    written: list[tuple[list[str], list[str]]] = []
    for row in rows:
        if row[0] not in places:
            first, _, last = row[0].partition("-")
            parts = [str(n) for n in range(int(first), int(last or first) + 1)]
            places |= dict.fromkeys(parts, len(written))
            written.append((row, by_id[parts[-1]]))
    return [
        Word(row[1], _tag(main), main[7], places.get(main[6], place), "SpaceAfter=No" not in row[9])
        for place, (row, main) in enumerate(written)
    ]


def _tag(row: list[str]) -> Tag:
    lemma, tag, features = row[2], row[3], row[5]
    if tag == "PRON":
        is_personal = "PronType=Prs" in features or lemma in ("on", "en", "y")
        return Tag.PERSONAL if is_personal else Tag.RELATIVE if "=Rel" in features else Tag.PRONOUN
    if tag == "DET":
        kinds = {"Poss=Yes": Tag.POSSESSIVE, "=Dem": Tag.DEMONSTRATIVE, "=Def": Tag.DEFINITE}
        return next((kind for sign, kind in kinds.items() if sign in features), Tag.INDEFINITE)
    return _TAGS.get(tag, Tag.OTHER)
