from types import SimpleNamespace

from inception import ARC, MENTION, cas_of, labels, make_cas
from processes import wait_for
from samples import DIALOGUE, campaign, people_only, span_of, spans_by_chain

from recommender import CoreferenceClassifier
from recommender.learning.stored_projects import project_documents


def predicted(cas, layer):
    return [item for item in cas.select(layer) if item.inception_internal_predicted]


def test_predict_adds_suggestions_in_place(shipped):
    text = f"😀\x01 {DIALOGUE}"
    cas = make_cas(text, [(span_of(text, "la gare"), "SNCF"), (span_of(text, "elle"), None)])
    classifier = CoreferenceClassifier(shipped, learning=False)
    ids = {"project_id": 1, "document_id": 7, "user_id": "anna"}
    classifier.on_prediction_request(SimpleNamespace(cas=cas, layer=ARC, feature="nom", **ids))
    (arc,) = predicted(cas, ARC)
    assert (arc.Governor.get_covered_text(), arc.Dependent.nom) == ("elle", "SNCF")
    classifier.predict(cas, MENTION, "nom", **ids)
    assert labels(predicted(cas, MENTION))[span_of(text, "la gare", 1)] == "SNCF"
    assert classifier.name == "CoreferenceClassifier"
    assert CoreferenceClassifier(shipped, learning=False, form="mentions").name != classifier.name


def test_fit_stores_the_documents(shipped, tmp_path):
    (story,) = campaign(1)
    classifier = CoreferenceClassifier(shipped, tmp_path)
    classifier.fit(
        [SimpleNamespace(cas=cas_of(story), document_id=3, user_id="anna")],
        MENTION,
        "nom",
        1,
        "anna",
    )
    classifier.close()
    (stored,) = project_documents(tmp_path, "1", print)
    assert (stored.id, spans_by_chain(stored)) == ("3-anna", spans_by_chain(story))


def test_one_document_teaches_its_annotators_next(shipped, tmp_path):
    finished, (unseen,) = people_only(campaign(1, sentences=72)[0]), campaign(1, seed=1)
    classifier = CoreferenceClassifier(shipped, tmp_path)
    sent = SimpleNamespace(cas=cas_of(finished), document_id=3, user_id="anna")
    classifier.fit([sent], MENTION, "nom", 1, "anna")

    def things(user):
        classifier.predict(cas := make_cas(unseen.text), MENTION, "nom", 1, 4, user)
        return sum(unseen.text.startswith("son ", s) for s, _ in labels(predicted(cas, MENTION)))

    wait_for(lambda: things("anna") < 6, 20)
    assert things("bob") == 12
    classifier.close()
