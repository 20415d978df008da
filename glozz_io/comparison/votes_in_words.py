"""Votes as sentences, for people to read: in a report, and in the files of other tools."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from textwrap import shorten

from glozz_io.document import TEXT_VOTES, VOTES, Document, Mention, Span, Vote
from glozz_io.text.readings import shown

_LONGEST_QUOTATION = 60
_SENTENCES = {
    "marked": "marked by {by}",
    "not-marked": "not marked by {by}",
    "bounded": "marked as {target} by {by}",
    "left-out": "left out {subject}, marked by {by}",
    "doubted": "doubted by {by}",
    "joined": "{by} links it to {target}",
    "apart": "{by} keeps it apart from {target}",
    "alone": "{by} leaves it alone",
    "opened": "{by} opens a chain with it",
    "value": "{feature}: {values}",
    "name": "entity name: {values}",
    "link": "{link} to {target}: only {by}",
    "remark": "{text}",
    "wording": "the text: {values}",
    "speaker": "who says {subject}: {values}",
}


def votes_in_words(document: Document) -> dict[str, str]:
    """By the id of each mention that has any."""
    text = document.text
    is_unique = cache(lambda words: text.find(words, text.find(words) + 1) < 0)

    def quote(spans: list[Span]) -> str:
        words = " … ".join(text[start:end] for start, end in spans)
        is_plain = len(spans) < 2 and is_unique(words)
        return f"« {words} »" + ("" if is_plain or not spans else f" at {spans[0][0]}")

    sentences = defaultdict[str, list[str]](list)
    for vote in document.votes:
        sentences[vote.mention].append(_sentence(vote, quote))
    return {mention: "; ".join(own) for mention, own in sentences.items()}


def open_disputes(document: Document) -> list[Mention]:
    """The doubts of a merge that nobody has settled."""
    disputed = {vote.mention for vote in document.votes}
    return [mention for mention in document.mentions if mention.doubtful and mention.id in disputed]


def with_votes_in_words(document: Document) -> Document:
    """Each mention has them in its metadata."""
    said = votes_in_words(document)
    mentions = [
        replace(m, metadata=m.metadata | {VOTES: said[m.id]}) if m.id in said else m
        for m in document.mentions
    ]
    return replace(document, mentions=mentions, votes=[])


def with_notes_as_disputes(document: Document) -> Document:
    """For an adjudicator in INCEpTION: each note makes a doubt of the nearest mention."""
    hosts = [m for m in document.mentions if m.referring and len(m.spans) == 1]
    votes = list(document.votes)
    for note in document.notes if hosts else ():
        start, end = note.span
        host = min(hosts, key=lambda mention: (abs(mention.start - start), abs(mention.end - end)))
        words = shorten(document.text[start:end], _LONGEST_QUOTATION, placeholder="…")
        said = f"{note.by} notes on « {words} »: {note.text or 'come back to this'}"
        votes.append(Vote(host.id, "remark", text=said))
    noted = {vote.mention for vote in votes[len(document.votes) :]}
    mentions = [replace(m, doubtful=True) if m.id in noted else m for m in document.mentions]
    return replace(document, mentions=mentions, votes=votes)


def _sentence(vote: Vote, quote: Callable[[list[Span]], str]) -> str:
    subject, target = quote(vote.spans), quote(vote.target)
    spelt = {n: f"« {shown(x)} »" if vote.kind == "wording" else x for n, x in vote.values.items()}
    values = ", ".join(f"{value or 'nothing'} ({name})" for name, value in spelt.items())
    sentence = _SENTENCES[vote.kind].format(
        by=", ".join(vote.by),
        subject=shown(subject),
        target=target,
        link=vote.link,
        feature=vote.feature,
        values=values,
        text=vote.text,
    )
    if vote.kind == "value" and vote.link:
        sentence = f"{vote.link} to {target}, {sentence}"
    is_on_another = vote.spans and vote.kind not in ("left-out", *TEXT_VOTES)
    return f"on {subject}, {sentence}" if is_on_another else sentence
