"""A mention's main word, category and function, and what else the rules of grammar ask of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from glozz_io.cast.names import Name
from glozz_io.chains.relations import POSSESSIVES, stem_of
from glozz_io.document import Category, Function, Mention
from model.inputs.view import View, WordSpan
from model.syntax.dislocation import is_dislocated
from model.syntax.labels import Role, Tag
from model.syntax.names import gender_of, name_at
from model.syntax.parse import Parse

WORDS_BEFORE, WORDS_AFTER = 6, 9
"""How far around a mention the parse is read."""
OBJECTS = Role.OBJECT, Role.INDIRECT_OBJECT
_UNFITNESS = {
    **dict.fromkeys(Tag, 0.5),
    **dict.fromkeys((Tag.NOUN, Tag.NAME, Tag.PERSONAL, Tag.RELATIVE, Tag.PRONOUN), 0.0),
    **dict.fromkeys((Tag.NUMBER, Tag.ADJECTIVE, Tag.VERB), 0.2),
    **dict.fromkeys((Tag.PREPOSITION, Tag.PUNCTUATION), 1.0),
}
"""To be a main word. It is added to the probability of depending on another word of the span."""
_FUNCTIONS: dict[Role, Function] = {
    Role.SUBJECT: "subject",
    Role.OBJECT: "object",
    Role.INDIRECT_OBJECT: "oblique",
    Role.OBLIQUE: "oblique",
    Role.NOUN_COMPLEMENT: "noun-complement",
}
_BY_TAG: dict[Tag, Category] = {
    Tag.PERSONAL: "personal-pronoun",
    Tag.RELATIVE: "relative-pronoun",
    Tag.PRONOUN: "other-pronoun",
    Tag.POSSESSIVE: "possessive",
    Tag.VERB: "zero-subject",
}
_BY_DETERMINER: dict[Tag, Category] = {
    Tag.DEFINITE: "definite",
    Tag.POSSESSIVE: "definite",
    Tag.DEMONSTRATIVE: "demonstrative",
    Tag.INDEFINITE: "indefinite",
}
_ONLY_PERSONAL = frozenset("je j' me m' tu te t' il elle ils elles on nous vous moi toi se".split())


@dataclass(frozen=True, slots=True)
class Phrase:
    """What the parser makes of a span. Places are those of the view's words."""

    words: WordSpan
    head: int
    form: str
    """Its main word, in lower case."""
    category: Category
    function: Function
    role: Role
    governor: int
    predicate: int
    """Its governor, or for the « le » of « il veut le voir », the verb that has the subject."""
    root: int
    """The word that its other words depend on. Of "Mme Bovary", that is not the main word."""
    modifiers: frozenset[str]
    """Its determiners, adjectives and numbers."""
    name: Name | None
    """Its own, or else the one in apposition to it."""
    is_predicative: bool
    """Whether it may name another mention, as the seeming object of « je m'appelle Anne » does."""
    is_dislocated: bool = False

    @property
    def stem(self) -> str:
        return stem_of(self.form)

    @property
    def gender(self) -> str:
        """M or F, if it is a name that shows it."""
        return self.name.likely_gender if self.name and self.category == "name" else ""


def words_read_for(span: WordSpan) -> range:
    return range(max(0, span[0] - WORDS_BEFORE), span[1] + WORDS_AFTER)


def phrase_of(view: View, parse: Parse, span: WordSpan) -> Phrase:
    first, last = span
    root = head = _root(parse, first, last)
    name, tags = None, parse.tags
    if tags[root] is Tag.NAME or gender_of(view.words[root]):
        start = _start_of_name(view, parse, first, root)
        if found := name_at(view.words, tags, start, last + 1):
            name = found[0]
            # A person goes by a surname. A name that is longer, or has an article, is seldom one's.
            is_personal = name.gender or (start == first and len(name.words) == 2)
            head = found[1] if is_personal else root
        elif nouns := [n for n in range(root + 1, min(last, root + 3) + 1) if tags[n] is Tag.NOUN]:
            head = nouns[0] if gender_of(view.words[root]) else root  # "M. le notaire"
    form = view.words[head].lower().removeprefix("-t-").strip("-") or view.words[head]
    dependents = [
        n for n in range(first, last + 1) if parse.governors[n] in (root, head) and n != root
    ]
    category = "name" if name else _category(parse, span, head, form, dependents)
    role = Role.SUBJECT if category == "zero-subject" else parse.roles[root]
    if any(parse.roles[n] is Role.CONJUNCT for n in range(root + 1, last + 1)):
        name = None  # « Bouvard et Pécuchet » is neither of them
    elif tags[root] is Tag.NOUN:
        name = name or _name_in_apposition(view, parse, span, root)
    modifying = (n for n in dependents if parse.roles[n] in (Role.MODIFIER, Role.DETERMINER))
    return Phrase(
        span,
        head,
        form,
        category,
        _FUNCTIONS.get(role, "other"),
        role,
        root if category == "zero-subject" else parse.governors[root],
        root if category == "zero-subject" else _predicate(parse, root),
        root,
        frozenset(view.words[n].lower() for n in modifying),
        name,
        category == "name" and _follows_a_pronoun_object(parse, first, root),
        is_dislocated(view, parse, span, root),
    )


def add_syntax(
    mentions: Iterable[Mention], view: View, phrases: Callable[[list[WordSpan]], list[Phrase]]
) -> None:
    placed = [(mention, words) for mention in mentions if (words := view.word_span(mention.spans))]
    for (mention, _), phrase in zip(placed, phrases([words for _, words in placed]), strict=True):
        with_syntax(mention, phrase, view)


def with_syntax(mention: Mention, phrase: Phrase, view: View) -> Mention:
    """Fills in what it lacks."""
    if mention.head is None:
        first, last = view.character_span((phrase.head, phrase.head))
        overlaps = ((max(start, first), min(end, last)) for start, end in mention.spans)
        # The parser reads the gaps between pieces too, and may find the main word in one.
        fallback = max(view.starts[phrase.words[1]], mention.spans[-1][0]), mention.end
        mention.head = next(((start, end) for start, end in overlaps if start < end), fallback)
    mention.category = mention.category or phrase.category
    mention.function = mention.function or phrase.function
    if mention.dislocated is None:
        mention.dislocated = phrase.is_dislocated
    return mention


def _root(parse: Parse, first: int, last: int) -> int:
    if first == last:
        return first
    shares = parse.inwardness(first, last)
    # Of two loose words, the earlier is the likelier.
    demerits = [x + _UNFITNESS[parse.tags[first + n]] + n / 100 for n, x in enumerate(shares)]
    return first + demerits.index(min(demerits))


def _predicate(parse: Parse, root: int) -> int:
    verb = parse.governors[root]
    if parse.roles[root] not in OBJECTS or not root < verb < root + WORDS_AFTER:
        return verb
    main = parse.governors[verb]
    is_complement = (
        root - WORDS_BEFORE // 2 <= main < root and parse.roles[verb] is Role.VERB_COMPLEMENT
    )
    # In « il lui dit de le suivre », whoever follows is the object, and not the subject.
    near = range(max(0, root - WORDS_BEFORE), root)
    has_object = any(parse.governors[n] == main and parse.roles[n] in OBJECTS for n in near)
    return main if is_complement and not has_object else verb


def _follows_a_pronoun_object(parse: Parse, first: int, root: int) -> bool:
    verb = parse.governors[root]
    return parse.roles[root] is Role.OBJECT and any(
        parse.governors[n] == verb
        and parse.tags[n] is Tag.PERSONAL
        and parse.roles[n] is not Role.SUBJECT
        for n in range(max(0, first - WORDS_BEFORE), min(first, verb))
    )


def _start_of_name(view: View, parse: Parse, first: int, root: int) -> int:
    """The parser may take any word of a name for its root."""
    titles = (n for n in range(max(first, root - 3), root) if gender_of(view.words[n]))
    start = next(titles, root)
    while start > first and parse.tags[start - 1] is Tag.NAME:
        start -= 1
    return start


def _category(
    parse: Parse, span: WordSpan, head: int, form: str, dependents: list[int]
) -> Category:
    tag = parse.tags[head]
    if span[0] == span[1]:
        if form in _ONLY_PERSONAL:
            return "personal-pronoun"
        if form in POSSESSIVES - {"leur"}:
            return "possessive"
        if tag in (Tag.DEFINITE, Tag.DEMONSTRATIVE, Tag.INDEFINITE, Tag.PREPOSITION):
            return (
                "personal-pronoun" if form in ("le", "la", "l'", "les", "en") else "other-pronoun"
            )
    if tag is Tag.NAME:
        return "name"
    if tag in _BY_TAG and (tag is not Tag.VERB or span[0] == span[1]):
        return _BY_TAG[tag]
    # In "tous les jours", the determiner that counts is the nearer one.
    determiners = [
        parse.tags[n] for n in dependents if n < head and parse.tags[n] in _BY_DETERMINER
    ]
    return _BY_DETERMINER[determiners[-1]] if determiners else "indefinite"


def _name_in_apposition(view: View, parse: Parse, span: WordSpan, root: int) -> Name | None:
    """As in "le père Goriot", or in "la maire de Brest, Anne Keravel,"."""
    words, stop = view.words, min(len(view), span[1] + WORDS_AFTER)
    if root < span[1] and (found := name_at(words, parse.tags, root + 1, span[1] + 1)):
        return found[0]
    for comma in range(root + 1, min(span[1] + 2, stop - 1)):
        if words[comma] in (",", "(") and (found := name_at(words, parse.tags, comma + 1, stop)):
            is_closed = words[found[1] + 1 : found[1] + 2] in ([], [","], [")"], ["."])
            is_apposed = parse.roles[comma + 1] is Role.APPOSITION
            # Inside it, the name may be that of its complement.
            is_its_own = comma > span[1] or parse.governors[comma + 1] == root
            return found[0] if is_closed and is_apposed and is_its_own else None
    return None
