from samples import DIALOGUE, chains_of

from glozz_io import Document, Mention
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft
from model.assisting.completing import with_suggestions

GARE = 19, 26


def test_the_work_is_kept_and_the_rest_is_suggested(shipped):
    draft = Draft(Document("t", DIALOGUE))
    draft.put(Mention("own", [GARE]), "station")
    draft.work_through((GARE[1], len(DIALOGUE)), is_worked=False)
    work = draft.finish().document
    completed = with_suggestions(work, shipped)
    assert persons_work(completed).mentions == work.mentions
    assert all(m.start >= GARE[1] for m in completed.mentions if m.suggested)
    assert ["la gare", "elle", "la gare"] in chains_of(completed)
    assert completed.entity_by_mention()["own"].id == "station"


def test_a_rejected_span_is_not_suggested(shipped):
    draft = Draft(Document("t", DIALOGUE))
    draft.work_through((0, len(DIALOGUE)), is_worked=False)
    assert [GARE] in [m.spans for m in with_suggestions(draft.finish().document, shipped).mentions]
    draft.reject_mention([GARE])
    completed = with_suggestions(draft.finish().document, shipped)
    assert [GARE] not in [mention.spans for mention in completed.mentions]
