"""The parser on `ud/dev`, how seldom the corpora break each rule, and learning a new feature."""

from __future__ import annotations

import sys
import tempfile
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random

from common import corpus, first_words, read

import model
from glozz_io import Coverage, Document, Mention
from glozz_io.chains.relations import main_word, words_of
from glozz_io.document import set_chains
from model.engines.parsing import fill_in_syntax
from model.syntax.labels import Tag
from model.training.examples import Example
from model.training.overruling import RuleCounts

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from treebank import Treebank, Word, laid_out, sentences_of

SAMPLE_WORDS, WORDS_OF_A_DOCUMENT = 50_000, 4_000
OWN_WORDS = 3_000
FUNCTIONS = {
    "nsubj": "subject",
    "obj": "object",
    "iobj": "oblique",
    "obl": "oblique",
    "nmod": "noun-complement",
}
OF_THE_CLAUSE = "case cc mark punct cop aux nsubj csubj expl discourse dislocated parataxis".split()
NOUNS = Tag.NOUN, Tag.NAME, Tag.PRONOUN
NO_MENTIONS = "discourse", "fixed", "reparandum"
TRAINING = {
    "ancor": "ancor-tei/train",
    "democrat": "democrat-txm/train",
    "characters": "litbank-train",
}


def phrases(
    bank: Treebank, shortest: int = 3, heads: tuple[Tag, ...] = NOUNS
) -> Iterator[tuple[int, int, int]]:
    """Each noun, name or pronoun with what depends on it: its first, last and main word."""
    children = defaultdict(list)
    for word, governor in enumerate(bank.governors):
        children[governor] += [word] * (word != bank.governors[governor])  # not a root, nor a loop

    def below(word: int) -> list[int]:
        return [word, *(n for child in children[word] for n in below(child))]

    for head, word in enumerate(bank.words):
        if word.tag in heads and not word.relation.startswith("flat"):
            own = (
                n
                for n in children[head]
                if bank.words[n].relation.split(":")[0] not in OF_THE_CLAUSE
            )
            words = sorted([head, *(n for child in own for n in below(child))])
            if shortest <= len(words) == words[-1] - words[0] + 1 <= 25:
                yield words[0], words[-1], head


def parser() -> None:
    counts = Counter[str]()
    for path in sorted(corpus("ud/dev").glob("*.conllu")):
        bank = laid_out(list(sentences_of(path)))
        document, found = bank.document, list(phrases(bank))
        document.mentions = [
            Mention("", [(bank.spans[a][0], bank.spans[b][1])]) for a, b, _ in found
        ]
        fill_in_syntax(document)
        for mention, (_, last, head) in zip(document.mentions, found, strict=True):
            (start, end), words = bank.spans[head], words_of(document.text_of(mention))
            parts = (n for n in range(head, last + 1) if bank.words[n].relation.startswith("flat"))
            name = [head, *(n for n in parts if bank.governors[n] == head)]
            function = FUNCTIONS.get(bank.words[head].relation.partition(":")[0], "other")
            counts["phrases"] += 1
            counts["main word"] += start <= mention.head[0] < end
            counts["or a word of the same name"] += (
                start <= mention.head[0] < bank.spans[name[-1]][1]
            )
            counts["by the word list"] += words[main_word(words)] in words_of(
                document.text[start:end]
            )
            counts["function"] += mention.function == function
    total = counts.pop("phrases")
    shares = ", ".join(f"{name} {100 * n / total:.1f}" for name, n in counts.items())
    print(f"{total} phrases of three words or more: {shares}", flush=True)


def dislocation() -> None:
    """Fillers, parts of set phrases and false starts are no mentions, and are left out."""
    counts = Counter[tuple[bool, bool]]()
    for path in sorted(corpus("ud/dev").glob("*.conllu")):
        bank = laid_out(list(sentences_of(path)))
        found = [
            (Mention("", [(bank.spans[first][0], bank.spans[last][1])]), relation)
            for first, last, head in phrases(bank, 1, (*NOUNS, Tag.PERSONAL, Tag.RELATIVE))
            if (relation := bank.words[head].relation.partition(":")[0]) not in NO_MENTIONS
        ]
        fill_in_syntax(replace(bank.document, mentions=[mention for mention, _ in found]))
        counts.update((bool(m.dislocated), relation == "dislocated") for m, relation in found)
    right = counts[True, True]
    print(
        f"{counts.total()} phrases. Dislocated: {right} right, of {right + counts[True, False]} "
        f"found, and of {right + counts[False, True]} in the treebanks",
        flush=True,
    )


def sample_of(documents: list[Document]) -> Iterator[Document]:
    """The beginnings of documents that are drawn at random."""
    left = SAMPLE_WORDS
    for document in Random(0).sample(documents, len(documents)):
        if left > 0:
            yield (cut := first_words(document, WORDS_OF_A_DOCUMENT))
            left -= len(cut.tokens)


def rules() -> None:
    for name, folder in TRAINING.items():
        predictor, counts = model.load().predictor, RuleCounts()
        for document in sample_of(read(folder)):
            scored_text = predictor.read(document)
            counts.add(scored_text, Example.of(document, scored_text.view))
        print(f"{folder}, where {name} does without {counts.overruled(())}")
        for rule, pairs in counts.pairs.items():
            print(f"  {rule}: broken by {pairs[True]} of {pairs.total()}")


def with_functions(sentences: list[list[Word]], name: str) -> Document:
    """Its phrases are mentions, and their function is a feature of its own."""
    bank = laid_out(sentences)
    document = replace(bank.document, id=name, annotated=Coverage(chains=False))
    for number, (first, last, head) in enumerate(phrases(bank, shortest=1)):
        function = FUNCTIONS.get(bank.words[head].relation.partition(":")[0], "other")
        span = bank.spans[first][0], bank.spans[last][1]
        document.mentions.append(Mention(f"m{number}", [span], features={"FONCTION": function}))
    set_chains(document, [])
    return document


def own_feature() -> None:
    """`retrain` with no option, on 3,000 words in all: the beginning of each treebank."""
    files, learned = sorted(corpus("ud/train").glob("*.conllu")), []
    for path in files:
        sentences = list(sentences_of(path))
        count = bisect_right(list(accumulate(map(len, sentences))), OWN_WORDS / len(files))
        halves = sentences[: count // 2], sentences[count // 2 : count]
        learned += [with_functions(half, f"{path.stem}-{n}") for n, half in enumerate(halves)]
    values, right = Counter[str](), 0
    with tempfile.TemporaryDirectory() as folder:
        result = model.retrain(learned, folder, quiet=True)
        print(result.learned_words, result.held_out_words, result.reason, result.features)
        retrained = model.load(folder)
        for path in sorted(corpus("ud/dev").glob("*.conllu")):
            gold = with_functions(list(sentences_of(path)), path.stem)
            bare = replace(gold, mentions=[replace(m, features={}) for m in gold.mentions])
            filled = {m.id: m for m in retrained.annotate(bare, keep_chains=True).mentions}
            values.update(mention.features["FONCTION"] for mention in gold.mentions)
            right += sum(m.features.items() <= filled[m.id].features.items() for m in gold.mentions)
    commonest, count = values.most_common(1)[0]
    print(f"{right / values.total():.1%} right; always {commonest}: {count / values.total():.1%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (parser, dislocation, rules, own_feature)}
    for name in sys.argv[1:] or parts:
        parts[name]()
