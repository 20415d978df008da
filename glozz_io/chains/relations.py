"""ANCOR's typed relations, derived from chains."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import count, takewhile

from glozz_io.document import (
    COREFERENCE_TYPES,
    NOMINAL,
    Document,
    Mention,
    Relation,
    Span,
    set_chains,
)
from glozz_io.text.tokeniser import normalise, tokenise
from glozz_io.text.whole_words import mended

PRONOUNS = frozenset(
    "je j' me m' moi tu te t' toi il elle on nous vous ils elles le la l' les lui leur eux se s' "
    "soi y en ce c' ça ç' cela ceci celui celle ceux celles qui que qu' quoi dont où lequel "
    "laquelle lesquels lesquelles chacun chacune quelqu'un tout tous rien".split()
)
POSSESSIVES = frozenset("mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs".split())
MASCULINE_TITLES = frozenset("m mr monsieur mgr monseigneur".split())
FEMININE_TITLES = frozenset("mme mlle madame mademoiselle miss".split())
TITLES = MASCULINE_TITLES | FEMININE_TITLES | frozenset("mm mmes mlles dr docteur maître".split())
BEFORE_THE_HEAD = POSSESSIVES | frozenset(
    "le la les l' un une des du de d' au aux à ce cet cette ces "
    "euh e tout tous toute toutes quel quelle quels quelles chaque "
    "quelques plusieurs certain certaine certains certaines aucun aucune autre autres même mêmes "
    "petit petite petits petites grand grande grands grandes bon bonne bons bonnes beau belle "
    "gros grosse premier première dernier dernière nouveau nouvel nouvelle vieux vieille très "
    "deux trois quatre cinq six sept huit neuf dix".split()
)


def main_word(words: list[str]) -> int:
    """The position of a mention's main word: the first after determiners and short adjectives."""
    return next(
        (
            position
            for position, word in enumerate(words)
            if word.lower() not in BEFORE_THE_HEAD and re.search(r"\w$", word)
        ),
        len(words) - 1,
    )


def is_full_word(word: str) -> bool:
    """Not a pronoun, a determiner or a number."""
    is_listed = word.lower() in BEFORE_THE_HEAD or looks_like_pronoun(word)
    return word[0].isalpha() and not is_listed


def words_of(text: str) -> list[str]:
    text = mended(text)
    return [normalise(text[start:end]) for start, end in tokenise(text)] or [text]


def stem_of(word: str) -> str:
    """In lower case, and without a plural ending."""
    return normalise(word).lower().rstrip("sx")


def main_stem(document: Document, mention: Mention) -> str:
    """That of the main word that it holds, or else of the likeliest by a list of words."""
    if mention.head and mention.category == "name":
        words = words_of(document.text[mention.head[0] : mention.end])
        return stem_of([words[0], *takewhile(lambda word: word[0].isupper(), words)][-1])
    return stem_of(main_word_of(document, mention))


def main_word_of(document: Document, mention: Mention) -> str:
    if mention.head:
        return document.text[slice(*mention.head)]
    words = words_of(document.text_of(mention))
    return words[main_word(words)]


def looks_like_pronoun(text: str) -> bool:
    return normalise(text).lower().strip("-") in PRONOUNS


def is_pronoun(document: Document, mention: Mention) -> bool:
    """A possessive or a zero subject counts as one, whatever its type."""
    text, kind = document.text_of(mention), mention.type
    if kind == "PR" or text.lower() in POSSESSIVES or mention.category == "zero-subject":
        return True
    if kind == "N":
        return False
    return mention.category not in NOMINAL if mention.category else looks_like_pronoun(text)


def relation_type(document: Document, mention: Mention, antecedent: Mention) -> str:
    """A pronoun is an ANAPHORE; a noun is DIRECTE if it repeats the main word, else INDIRECTE."""
    if is_pronoun(document, mention):
        return "ANAPHORE"
    is_repeated = main_stem(document, mention) == main_stem(document, antecedent)
    return "DIRECTE" if is_repeated else "INDIRECTE"


def consistent_relations(document: Document) -> list[Relation]:
    """The document's relations, less those that a change of mentions or chains has outdated."""
    entities = document.entity_by_mention() if document.relations else {}
    names = {mention.id for mention in document.mentions}
    return [
        relation
        for relation in document.relations
        if relation.source in names
        and relation.target in names
        and (
            relation.type not in COREFERENCE_TYPES
            or len({entities[n] for n in (relation.source, relation.target) if n in entities}) < 2
        )
    ]


def complete_relations(document: Document) -> list[Relation]:
    """Relations that imply exactly the chains. As in ANCOR, new ones go to the first mention."""
    relations = consistent_relations(document)
    implied = replace(document, mentions=list(document.mentions))
    set_chains(implied, [(r.source, r.target) for r in relations if r.type in COREFERENCE_TYPES])
    heads = {group[0] for group in implied.chains}
    mentions: dict[str, Mention] = {mention.id: mention for mention in implied.mentions}
    rank = {name: n for n, name in enumerate(mentions)}
    taken = {relation.id for relation in relations}
    names = (name for n in count(1) if (name := f"r{n}") not in taken)
    for chain in document.chains:
        first, *others = (mentions[name] for name in sorted(chain, key=rank.__getitem__))
        for mention in others:
            if mention.id in heads:
                kind = relation_type(document, mention, first)
                relations.append(Relation(next(names), kind, mention.id, first.id))
    return relations


def with_types(document: Document, relations: list[Relation]) -> list[Relation]:
    """The same relations, where those that only say "coreference" get one of ANCOR's types."""
    mentions = {mention.id: mention for mention in document.mentions}
    typed = []
    for relation in relations:
        if relation.type == "COREFERENCE" and "label" not in relation.features:
            ends = mentions[relation.source], mentions[relation.target]
            earlier, later = sorted(ends, key=lambda mention: mention.start)
            kind = relation_type(document, later, earlier)
            relation = replace(relation, type=kind)
        typed.append(relation)
    return typed


def first_relations(document: Document) -> dict[str, Relation]:
    """For each mention that has one, its first coreference relation."""
    return {r.source: r for r in reversed(document.relations) if r.type in COREFERENCE_TYPES}


def relation_type_by_mention(document: Document) -> dict[str, str]:
    """For each that has an antecedent: that of its relation, or the one that it would be given."""
    drawn = first_relations(document)
    return {
        mention.id: drawn[mention.id].type
        if mention.id in drawn and drawn[mention.id].type != "COREFERENCE"
        else relation_type(document, mention, entity.first)
        for entity in document.entities
        for mention in entity.mentions[1:]
    }


def set_relation_types(document: Document, types: dict[Span, str]) -> None:
    """Type the relation of the mention on each span. If it has none, one goes to its chain."""
    relations, taken = first_relations(document), {relation.id for relation in document.relations}
    entities = document.entity_by_mention()
    names = (name for n in count(1) if (name := f"r{n}") not in taken)
    for mention in document.mentions:
        kind = types.pop(mention.spans[0], None) if len(mention.spans) == 1 else None
        if kind in COREFERENCE_TYPES and mention.id in relations:
            relations[mention.id].type = kind
        elif (
            kind in COREFERENCE_TYPES
            and (entity := entities.get(mention.id))
            and mention is not entity.first
        ):
            document.relations.append(Relation(next(names), kind, mention.id, entity.first.id))
