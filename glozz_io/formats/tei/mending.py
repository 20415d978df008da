"""Giving a TEI transcript's own tree the words, speakers and turns that its document now has."""

from __future__ import annotations

from itertools import count, pairwise

from glozz_io.disk.safe_xml import XML_ID, Element, local_name, xml_safe
from glozz_io.document import Document, Span, Utterance
from glozz_io.formats.old_words import OldWords
from glozz_io.formats.payloads import Unmendable
from glozz_io.formats.tei.elements import add, add_person, set_attributes, spelt_seconds
from glozz_io.formats.tei.urs import (
    BLOCKS,
    TEI,
    Turns,
    attribute,
    identifier,
    participants,
    words_in,
)
from glozz_io.text.revision import Revision, Turn
from glozz_io.text.segmentation import WordIndex

STRUCTURAL = {"interval", "absolute", "unit", "join", "type", "subtype", "lang", "version"}


def mend(root: Element, stored: Document, document: Document) -> None:
    body = root.findall("{*}text")[0]
    (old, old_places), (new, places) = tokenised_turns(stored), tokenised_turns(document)
    revision, tree = Revision(old, new), _Tree(root, body)
    in_order = iter(words_in(body))
    elements = [[next(in_order) for _ in own] for own in old_places]
    aliases = {p.label(code): [p.name, code] for p in participants(root) for code in p.codes}
    old_words = OldWords(revision, document, aliases)
    for rank in dict.fromkeys(turn for turn, _, _ in revision.rewordings):
        for aside in _block_of(elements[rank][0]).iterdescendants("{*}desc", "{*}note"):
            aside.text = aside.text and old_words.scrubbed(aside.text, [rank])
    words = tree.mend_words(revision, elements)
    for own, spans in zip(words, places, strict=True):
        _mend_spacing(own, spans)
    tree.mend_turns(words, new)
    tree.forget(set(old_words.successors))
    old_words.scrub(root, STRUCTURAL)


def tokenised_turns(document: Document) -> tuple[list[Turn], list[list[Span]]]:
    """With the places of their words. A turn that has none is left out."""
    index, turns, places = WordIndex(document.tokens), [], []
    for said in document.utterances:
        if own := [document.tokens[rank] for rank in index.touched((said.start, said.end))]:
            words = [document.text[start:end] for start, end in own]
            turns.append(Turn(words, said.speaker, said.start_time, said.end_time))
            places.append(own)
    return turns, places


def _mend_spacing(words: list[Element], spans: list[Span]) -> None:
    for (word, following), (span, next_span) in zip(pairwise(words), pairwise(spans), strict=True):
        right, left = attribute(word, "join"), attribute(following, "join")
        is_joined = right in ("right", "both") or left in ("left", "both")
        if is_joined and span[1] < next_span[0]:
            _set(word, "join", "left" if right in ("left", "both") else None)
            _set(following, "join", "right" if left in ("right", "both") else None)
        elif not is_joined and span[1] == next_span[0]:
            _set(word, "join", "both" if right == "left" else "right")


class _Tree:
    def __init__(self, root: Element, body: Element) -> None:
        self._root, self._body = root, body
        self._taken = set(root.xpath("//@xml:id"))
        self._numbers = count(1)
        self._turns = Turns(root, body)
        self._removed: set[str] = set()
        """The ids of what has gone, or no longer is what other layers say of it."""

    def mend_words(self, revision: Revision, elements: list[list[Element]]) -> list[list[Element]]:
        """Returns the words of each new turn."""
        words: list[list[Element]] = []
        for rank, turn in enumerate(revision.new):
            origins = [revision.origins.get((rank, n)) for n in range(len(turn.words))]
            first = next(filter(None, origins), None)
            words.append(own := [])
            for form, origin in zip(turn.words, origins, strict=True):
                if origin and revision.old[origin[0]].words[origin[1]] == form:
                    own.append(elements[origin[0]][origin[1]])
                    continue
                own.append(word := self._new_word(form, elements[0][0]))
                if origin or (first and len(own) == 1):
                    turn_rank, number = origin or first or (0, 0)
                    elements[turn_rank][number].addprevious(word)
                elif before := own[:-1] or (words[-2] if rank else []):
                    before[-1].addnext(word)
                else:
                    elements[0][0].addprevious(word)
        kept = {word for own in words for word in own}
        for word in (word for own in elements for word in own if word not in kept):
            self._remove(word)
        return words

    def mend_turns(self, words: list[list[Element]], turns: list[Turn]) -> None:
        for before, own in pairwise([[], *words]):
            if before and _block_of(before[-1]) is _block_of(own[0]):
                self._split(_block_of(own[0]), own[0])
        for own in words:
            block = _block_of(own[0])
            for other in dict.fromkeys(map(_block_of, own)):
                if other is not block:
                    block.extend(list(other))
                    self._remove(other)
        for rank, turn in enumerate(turns):
            self._turns.describe(said := Utterance(0, 0), _block_of(words[rank][0]))
            if (said.speaker, said.start_time, said.end_time) != (
                turn.speaker,
                turn.start,
                turn.end,
            ):
                self._describe(self._alone(words, rank), said, turn)

    def forget(self, speakers: set[str]) -> None:
        """The header's account of those who have gone, and whatever points at what has gone."""
        people = list(self._root.iterfind("{*}teiHeader//{*}person"))
        for element, person in zip(people, participants(self._root), strict=True):
            if not speakers.isdisjoint(map(person.label, person.codes)):
                self._remove(element)
        while self._removed:
            pointers, self._removed = {f"#{name}" for name in self._removed}, set()
            for holder in self._root.iterfind("{*}standOff"):
                for element in list(holder.iterdescendants("*")):
                    if any(not pointers.isdisjoint(value.split()) for value in element.values()):
                        self._remove(element)

    def _new_word(self, form: str, model: Element) -> Element:
        """What described the old word, such as its lemma or its sounds, is not true of this one."""
        space = str(model.tag).removesuffix(local_name(model))
        word = model.makeelement(space + ("w" if any(map(str.isalnum, form)) else "pc"))
        word.text = xml_safe(form)
        word.set(XML_ID, self._free("w"))
        return word

    def _split(self, element: Element, first: Element) -> Element:
        """From this descendant on, its content goes into a new one like it, which is returned."""
        while first is not element:
            parent = next(first.iterancestors())
            copy = parent.makeelement(parent.tag, dict(parent.items()))
            if identifier(parent):
                copy.attrib.pop("id", "")
                copy.set(XML_ID, self._free(local_name(parent)))
            parent.addnext(copy)
            copy.extend([first, *first.itersiblings()])
            if parent is element:
                return copy
            first = copy
            if not len(parent):
                self._remove(parent)
        return element

    def _alone(self, words: list[list[Element]], rank: int) -> Element:
        """The element that says who speaks this turn, once it holds no other."""
        turn = _turn_of(words[rank][0])
        if rank and _turn_of(words[rank - 1][-1]) is turn:
            turn = self._split(turn, words[rank][0])
        if words[rank + 1 :] and _turn_of(words[rank + 1][0]) is turn:
            self._split(turn, words[rank + 1][0])
        return turn

    def _describe(self, element: Element, said: Utterance, turn: Turn) -> None:
        if said.speaker != turn.speaker or not attribute(element, "who"):
            _set(element, "who", turn.speaker and self._person(turn.speaker))
        if (said.start_time, said.end_time) != (turn.start, turn.end) or not attribute(
            element, "start"
        ):
            for edge, other, time in (("start", "from", turn.start), ("end", "to", turn.end)):
                _set(element, other, None)
                _set(element, edge, None if time is None else self._moment(element, time))

    def _person(self, speaker: str) -> str:
        codes = (code for code, label in self._turns.names.items() if label == speaker)
        if (code := next(codes, None)) is None:
            people = list(self._root.iterfind("{*}teiHeader//{*}person"))
            group = next(people[-1].iterancestors()) if people else self._group_of_people()
            code = add_person(group, speaker, self._taken)
            self._turns.names[code] = speaker
        return f"#{code}"

    def _group_of_people(self) -> Element:
        if (header := self._root.find("{*}teiHeader")) is None:
            raise Unmendable
        profile = header.find("{*}profileDesc")
        return add(add(header, "profileDesc") if profile is None else profile, "particDesc")

    def _moment(self, turn: Element, time: float) -> str:
        """In the nearest timeline before the turn."""
        lines = (own for above in turn.iterancestors() for own in above.iterfind("{*}timeline"))
        if (line := next(lines, None)) is None:
            self._body.insert(0, line := add(self._body, "timeline", unit="s"))
        value = spelt_seconds(time * 1000 if attribute(line, "unit") == "ms" else time)
        since = attribute(line[-1], "since") if len(line) else None
        when = add(line, "when", interval=value, since=since, id=self._free("t"))
        self._turns.times[identifier(when)] = when
        return f"#{identifier(when)}"

    def _free(self, stem: str) -> str:
        name = next(x for x in (f"{stem}.c{n}" for n in self._numbers) if x not in self._taken)
        self._taken.add(name)
        return name

    def _remove(self, element: Element) -> None:
        self._removed.update(filter(None, map(identifier, element.iter("*"))))
        if (parent := element.getparent()) is not None:
            parent.remove(element)


def _set(element: Element, name: str, value: str | None) -> None:
    for spelling in (name, TEI + name):
        element.attrib.pop(spelling, "")
    set_attributes(element, **{name: value})


def _block_of(word: Element) -> Element:
    for ancestor in word.iterancestors():
        if local_name(ancestor) in BLOCKS:
            return ancestor
    raise Unmendable


def _turn_of(word: Element) -> Element:
    return next(word.iterancestors("{*}u"), _block_of(word))
