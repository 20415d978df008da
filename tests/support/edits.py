"""Random edits of a document, as a person and a model would make them."""

from dataclasses import replace
from random import Random

from glozz_io import Mention, Relation
from glozz_io.document import crosses
from glozz_io.editing.draft import Draft
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange

WORDS = ["elle", "lui", "le", "chat", "Zoé", "dort", "ici", "😀"]


def blank_document(random: Random):
    lines = (" ".join(random.choices(WORDS, k=random.randint(4, 9))) for _ in range(5))
    document = segmented("essai", "\n".join(lines))
    document.annotated.ranges = []
    return document


def random_edits(seed, count=12, changes_text=False):
    """Yields each document before, and what a draft made of it."""
    random = Random(seed)
    document = blank_document(random)
    gestures = [_mark, _mark, _suggest, _suggest, _suggest_chain, _confirm, _assign, _remove]
    gestures += [_rename, _link, _hint, _work_through, _work_through, _reopen]
    for number in range(count):
        draft = Draft(document)
        for rank in range(random.randint(1, 3)):
            random.choice(gestures)(random, document, draft, f"m{number}x{rank}")
        if changes_text and random.random() < 0.3:
            _reword(random, document, draft)
        edited = draft.finish(with_relations=random.random() < 0.3)
        yield document, edited
        document = edited.document


def _free_span(random, document, draft):
    turn = random.choice(document.utterances)
    tokens = [token for token in document.tokens if turn.start <= token[0] < turn.end]
    if not tokens:
        return None
    first = random.randrange(len(tokens))
    span = tokens[first][0], tokens[min(first + random.choice([0, 0, 1]), len(tokens) - 1)][1]
    taken = [mention.spans[0] for mention in draft.mentions.values()]
    return None if any(span == other or crosses(span, other) for other in taken) else span


def _entity(random, draft):
    chosen = [
        key for name, key in draft.entity_of.items() if not draft.mentions[name].chain_unknown
    ]
    return random.choice([None, *chosen])


def _some(random, draft, is_wanted=lambda mention: True):
    return random.choice([m for m in draft.mentions.values() if is_wanted(m)] or [None])


def _mark(random, document, draft, name):
    if span := _free_span(random, document, draft):
        draft.reject_mention([span], is_rejected=False)
        mention = Mention(name, [span], random.choice(["N", "PR"]), features={"GENRE": "F"})
        draft.put(mention, _entity(random, draft))


def _suggest(random, document, draft, name):
    if span := _free_span(random, document, draft):
        mention = Mention(name, [span], "N", features={"GENRE": "M"}, score=0.9, suggested=True)
        draft.put(mention, _entity(random, draft))
        draft.set(model="ancor")


def _suggest_chain(random, document, draft, name):
    if span := _free_span(random, document, draft):
        draft.put(Mention(name, [span], "PR", chain_suggested=True), _entity(random, draft))
        draft.set(model="ancor")


def _confirm(random, document, draft, name):
    if mention := _some(random, draft):
        draft.confirm(mention.id)


def _assign(random, document, draft, name):
    if mention := _some(random, draft):
        draft.assign(mention.id, _entity(random, draft))


def _remove(random, document, draft, name):
    if mention := _some(random, draft):
        draft.remove(mention.id)
        draft.reject_mention(mention.spans)


def _rename(random, document, draft, name):
    if entity := _entity(random, draft):
        draft.rename(entity, random.choice([f"la voisine {name}", None]))


def _link(random, document, draft, name):
    source, target = _some(random, draft), _some(random, draft)
    taken = {(link.source, link.target) for link in draft.relations.values()}
    if source is not target and (source.id, target.id) not in taken:
        link = Relation(f"b{name}", "ASSOC", source.id, target.id)
        is_suggested = source.suggested or target.suggested or random.random() < 0.3
        draft.link(replace(link, suggested=is_suggested, doubtful=is_suggested))


def _hint(random, document, draft, name):
    span, entity = _free_span(random, document, draft), _entity(random, draft)
    if span and entity:
        draft.hint([span], entity)


def _work_through(random, document, draft, name):
    turn = random.choice(document.utterances)
    for mention in list(draft.mentions.values()):
        if turn.start <= mention.start < turn.end:
            draft.confirm(mention.id)
    draft.work_through((turn.start, turn.end))


def _reopen(random, document, draft, name):
    turn = random.choice(document.utterances)
    draft.work_through((turn.start, turn.end), is_worked=False)


def _reword(random, document, draft):
    tokens = sorted(random.sample(document.tokens, 2))
    words = ["", "Anne", "la dame"]
    draft.replace_text(TextChange(Replacement(*token, random.choice(words)) for token in tokens))
