"""Words in TEI, and the unit-relation-schema stand-off over them that ANCOR and TXM share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from glozz_io.disk.safe_xml import XML_ID, Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Relation, Span, Utterance, join_touching
from glozz_io.formats.building import AnnotationBuilder, TextBuilder
from glozz_io.formats.speech.transcriber_markup import seconds
from glozz_io.formats.stored_names import TYPE
from glozz_io.messages import N_

NAMESPACE = "http://www.tei-c.org/ns/1.0"
TEI = f"{{{NAMESPACE}}}"
BLOCKS = ("u", "s", "p", "l", "head", "ab")
ID_PREFIX = re.compile(r"(?:u-MENTION-|u-EXPLETIVE-|r-COREFERENCE-|r-ASSOCIATIVE-)(?=.)")
UNTYPED = {"coreference": "COREFERENCE", "associative_anaphora": "ASSOC"}
DOUBTFUL = "doubtful"
Features = dict[str, str]
MADE_UP_ID = "speaker."
"""How Maillon's TEI begins the id of a speaker whose label cannot be one."""
_SECOND_BEST = ("sic", "abbr", "orig", "am", "rdg", "rdgGrp")
_REMARKS = ("note", "wit", "witDetail")
_TRANSCRIBER_ID = re.compile(r"spk\d+")
_PROPER_NAME = re.compile(r"[A-ZÀ-Ý][a-zà-ÿ]|[A-ZÀ-Ý]{4}")


def attribute(element: Element, name: str) -> str | None:
    """ANCOR puts attributes in the TEI namespace, and other producers leave them bare."""
    return element.get(TEI + name) or element.get(name)


def identifier(element: Element) -> str:
    return element.get(XML_ID) or element.get("id") or ""


def pointers(element: Element, name: str) -> list[str]:
    """The ids in an attribute, whether written "#w1" or "text:w1"."""
    value = attribute(element, name) or ""
    return value.replace("#", " ").replace("text:", " ").split()


def word_of(element: Element) -> str:
    if not len(element):
        return (element.text or "").strip()
    form = element.find("{*}form")
    return "".join(_letters(element if form is None else form)).strip()


def _letters(element: Element) -> Iterator[str]:
    element = chosen_form(element)
    yield element.text or ""
    for child in element:
        yield from _letters(child) if local_name(child) else ()
        yield child.tail or ""


def chosen_form(element: Element) -> Element:
    """Of a <choice> or an <app>, the editor's form, or else the first. Any other is itself."""
    if local_name(element) not in ("choice", "app", "rdgGrp"):
        return element
    if (lemma := next(element.iterfind("{*}lem"), element.find("{*}rdgGrp/{*}lem"))) is not None:
        return lemma  # even an empty one: the other witnesses add words
    offers = (form for form in element.iterchildren("*") if local_name(form) not in _REMARKS)
    forms = sorted(offers, key=lambda form: local_name(form) in _SECOND_BEST)
    with_text = (form for form in forms if "".join(form.itertext()).strip())
    return next(map(chosen_form, with_text), element)


def words_in(body: Element) -> list[Element]:
    return [word for word in body.iter("{*}w", "{*}pc") if word_of(word)]


def read_text(
    root: Element, source: Source, spaced_by_form: bool = False
) -> tuple[Document, dict[str, Span]]:
    """The text, and the span of each word by its id."""
    body = root.find("{*}text")
    if body is None:
        raise source.error(root.sourceline, N_("this TEI has no <text>. Is it the whole file?"))
    source.options.limits.check_count(source.name, sum(1 for _ in body.iter("{*}w")))
    turns, builder = Turns(root, body), TextBuilder()
    words: dict[str, Span] = {}
    block = parent = None
    for word in body.iter("{*}w", "{*}pc"):
        if (above := word.getparent()) is not parent:
            parent = above
            owner = next((a for a in word.iterancestors() if local_name(a) in BLOCKS), None)
            if owner is not block:
                turns.describe(builder.end_utterance(), block)
                block = owner
        if not (form := word_of(word)):
            source.warn(
                word.sourceline,
                N_('word "{identifier}" is empty; it is left out', identifier=identifier(word)),
            )
        elif spaced_by_form:
            words[identifier(word)] = builder.add_spaced_by_form(form)
        else:
            join = attribute(word, "join")
            if join in ("left", "both"):
                builder.join_next()
            words[identifier(word)] = builder.add(form, join not in ("right", "both"))
    turns.describe(builder.end_utterance(), block)
    return builder.document(source.stem), words


class Turns:
    """Gives each utterance its speaker, its times and its section."""

    def __init__(self, root: Element, body: Element) -> None:
        self.times = {identifier(when): when for when in body.iter("{*}when")}
        self.sections = {div: n for n, div in enumerate(body.iter("{*}div"))}
        self.names = {code: p.label(code) for p in participants(root) for code in p.codes}
        self.characters = {code: p.name for p in participants(root) for code in p.codes}

    def describe(self, utterance: Utterance | None, block: Element | None) -> None:
        if utterance is None or block is None:
            return
        turn = block if local_name(block) == "u" else next(block.iterancestors("{*}u"), block)
        if not attribute(turn, "who"):
            turn = next(turn.iterancestors("{*}annotationBlock", "{*}sp"), turn)
        who = " ".join(pointers(turn, "who"))
        utterance.speaker = self.names.get(who) or who or None
        if local_name(turn) == "sp":  # a character's name is no secret
            label = " ".join(x for e in turn.iterfind("{*}speaker") for x in e.itertext())
            label = " ".join(label.partition(",")[0].split()).rstrip(" .:")
            utterance.speaker = self.characters.get(who) or who or label or None
        utterance.start_time = self._time(attribute(turn, "start") or attribute(turn, "from"))
        utterance.end_time = self._time(attribute(turn, "end") or attribute(turn, "to"))
        utterance.section = self.sections.get(next(turn.iterancestors("{*}div"), turn))

    def _time(self, pointer: str | None) -> float | None:
        if (when := self.times.get((pointer or "").lstrip("#"))) is None:
            return None
        time = seconds(attribute(when, "interval") or attribute(when, "absolute"))
        in_milliseconds = attribute(next(when.iterancestors(), when), "unit") == "ms"
        return time / 1000 if time and in_milliseconds else time


@dataclass
class Participant:
    """A person of the header."""

    codes: list[str]
    """What @who may say: an id, or in teicorpo's files the type of an <alt>."""
    name: str
    number: str | None
    """TEI's own place for a label, @n."""

    def label(self, code: str) -> str:
        """Never a real name. Transcriber's id says nothing, so a name such as DM 95 replaces it."""
        is_code = any(map(str.isalnum, self.name)) and not _PROPER_NAME.search(self.name)
        if code.startswith(MADE_UP_ID) and self.number:
            return self.number
        return self.name if is_code and _TRANSCRIBER_ID.fullmatch(code) else code


def participants(root: Element) -> list[Participant]:
    found = []
    for person in root.iterfind("{*}teiHeader//{*}person"):
        words = " ".join(x for name in person.iter("{*}persName") for x in name.itertext()).split()
        codes = [identifier(person), *(alt.get("type", "") for alt in person.iter("{*}alt"))]
        found.append(
            Participant(list(filter(None, codes)), " ".join(words), attribute(person, "n"))
        )
    return found


@dataclass
class Standoff:
    """Reads mentions, links and chains, and notes how the file wrote them."""

    builder: AnnotationBuilder
    words: dict[str, Span]
    structures: dict[str, Features] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    """The feature structures that went into the document."""
    names: dict[str, str] = field(default_factory=dict)
    """Our id for each id in the file."""
    listed: list[str] = field(default_factory=list)
    """Continuous mentions that the file gives word by word."""
    chain_ids: dict[str, str] = field(default_factory=dict)

    def read_structures(self, structures: Iterable[Element]) -> None:
        """Features are most of a file, so the usual shape of one takes the shortest path."""
        qualified = (TEI + "name").encode()
        for structure in structures:
            features = self.structures[identifier(structure)] = {}
            for feature in structure:
                if name := feature.get(qualified) or feature.get("n") or feature.get("name"):
                    try:
                        holder = feature[0]
                    except IndexError:
                        holder = feature
                    features[name] = holder.text or attribute(holder, "value") or ""

    def read_mention(self, span: Element, referring: bool = True) -> None:
        warn, line = self.builder.source.warn, span.sourceline
        written = identifier(span) or f"m{len(self.names) + 1}"
        ends = pointers(span, "from") + pointers(span, "to")
        named = ends or pointers(span, "target")
        pieces = [self.words[name] for name in named if name in self.words]
        if not pieces or len(pieces) < len(named):
            missing = next((name for name in named if name not in self.words), "")
            warn(
                line,
                N_(
                    'span "{written}" has a dangling link: no word is "{missing}"; left out',
                    written=written,
                    missing=missing,
                ),
            )
            return
        if ends:
            if pieces[-1] < pieces[0]:
                warn(
                    line,
                    N_(
                        'span "{written}" ends before it starts; its ends are swapped',
                        written=written,
                    ),
                )
            pieces = [(min(pieces)[0], max(pieces)[1])]
        elif all(start >= end for start, end in pieces):  # anchors, two for each piece
            pieces = [(a[0], b[1]) for a, b in zip(pieces[::2], pieces[1::2], strict=False)]
        if not (pieces := join_touching(self.builder.document.text, filter(_is_filled, pieces))):
            warn(line, N_('span "{written}" has no words; left out', written=written))
            return
        features = self._features(span)
        kind = features.pop(TYPE, None)
        mention = Mention(_short(written), pieces, kind, referring, features)
        if re.fullmatch(r"0(\.\d+)?|1(\.0+)?", certainty := span.get("cert", "")):
            mention.score = float(certainty)
        mention.doubtful = span.get("type") == DOUBTFUL
        self.builder.add_mention(mention, line)
        self.names.setdefault(written, mention.id)
        if not ends and len(pieces) == 1:
            self.listed.append(mention.id)

    def read_chain(self, link: Element) -> None:
        members = self._ends(link)
        self.builder.add_chain(members, identifier(link), link.sourceline)
        if members and identifier(link):
            self.chain_ids[min(members)] = identifier(link)

    def read_relation(self, link: Element, kind: str) -> None:
        line, ends = link.sourceline, self._ends(link)
        written = identifier(link) or f"r{len(self.builder.document.relations) + 1}"
        if len(ends) != 2:
            self.builder.source.warn(
                line,
                N_(
                    'link "{written}" has {count} ends, not 2; left out',
                    written=written,
                    count=len(ends),
                ),
            )
            return
        features = self._features(link)
        name = features.pop(TYPE, None) or UNTYPED.get(kind, kind)
        relation = Relation(_short(written), name, ends[1], ends[0], features)
        if self.builder.add_relation(relation, line, joins=kind == "coreference" or None):
            self.names.setdefault(written, relation.id)

    def _ends(self, link: Element) -> list[str]:
        return [self.names.get(end, end) for end in pointers(link, "target")]

    def _features(self, element: Element) -> Features:
        features: Features = {}
        for name in pointers(element, "ana"):
            if name not in self.structures:
                self.builder.source.warn(
                    element.sourceline, N_('dangling link to features "{name}"', name=name)
                )
            self.used.add(name)
            features |= self.structures.get(name, {})
        return features


def _is_filled(span: Span) -> bool:
    return span[0] < span[1]


def _short(written: str) -> str:
    prefix = ID_PREFIX.match(written)
    return written[prefix.end() :] if prefix else written
