"""A stand-in for INCEpTION's side of the protocol, built on cassis and not on our own XMI code."""

import re
from functools import cache

import cassis

MENTION, ARC, TURN = "custom.Maillon", "custom.Lien", "custom.Tour"
TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"
SENTENCE = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Sentence"


@cache
def type_system(companions=True):
    types = cassis.TypeSystem()
    for name in (TOKEN, SENTENCE):
        types.create_type(name)
    types.create_feature(types.create_type(TURN), "speaker", "uima.cas.String")
    mention, arc = types.create_type(MENTION), types.create_type(ARC)
    for layer, features in (
        (mention, ("nom", "sorte", "GENRE", "NEW", "relationType")),
        (arc, ("nom",)),
    ):
        types.create_feature(layer, "inception_internal_predicted", "uima.cas.Boolean")
        for feature in features:
            types.create_feature(layer, feature, "uima.cas.String")
            if companions:
                types.create_feature(layer, f"{feature}_score", "uima.cas.Double")
                types.create_feature(layer, f"{feature}_score_explanation", "uima.cas.String")
    types.create_feature(mention, "poids", "uima.cas.Integer")
    for end in ("Governor", "Dependent"):
        types.create_feature(arc, end, mention)
    types.create_feature(link := types.create_type("custom.ChaineLink"), "next", link)
    return types


def make_cas(text, marked=(), arcs=(), feature="nom", segment=True):
    """`marked` holds (span, label); `arcs` holds (source, target, label), by position."""
    types = type_system()
    cas = cassis.Cas(types, sofa_string=text)
    for name, pattern in ((TOKEN, r"\S+"), (SENTENCE, r"\S[^\n]*")) if segment else ():
        for found in re.finditer(pattern, text):
            cas.add(types.get_type(name)(begin=found.start(), end=found.end()))
    mentions = [
        types.get_type(MENTION)(begin=start, end=end, **{feature: label})
        for (start, end), label in marked
    ]
    cas.add_all(mentions)
    for source, target, label in arcs:
        ends = {"Governor": mentions[source], "Dependent": mentions[target]}
        span = {"begin": mentions[target].begin, "end": mentions[target].end}
        cas.add(types.get_type(ARC)(**span, **ends, nom=label))
    return cas


def cas_of(document):
    chain_of = {name: f"e{n}" for n, chain in enumerate(document.chains) for name in chain}
    return make_cas(document.text, [(m.spans[0], chain_of[m.id]) for m in document.mentions])


def _envelope(layer, feature, metadata):
    defaults = {"projectId": 1, "anchoringMode": "characters", "crossSentence": True}
    return {
        "metadata": {"layer": layer, "feature": feature, **defaults, **metadata},
        "typeSystem": type_system().to_xml(),
    }


def predict_request(cas, layer=MENTION, feature="nom", user="anna", number=70, **metadata):
    xmi = cas if isinstance(cas, str) else cas.to_xmi()
    return _envelope(layer, feature, metadata) | {
        "document": {"xmi": xmi, "documentId": number, "userId": user}
    }


def train_request(cases, layer=MENTION, feature="nom", user="anna", **metadata):
    documents = [
        {"xmi": cas.to_xmi(), "documentId": number, "userId": user}
        for number, cas in enumerate(cases)
    ]
    return _envelope(layer, feature, metadata) | {"documents": documents}


def suggestions(xmi, layer=MENTION, types=None):
    cas = cassis.load_cas_from_xmi(xmi, types or type_system())
    return [item for item in cas.select(layer) if item.inception_internal_predicted]


def ask(client, request, form="chains"):
    reply = client.post(f"/{form}/predict", json=request)
    assert reply.status_code == 200, reply.text
    return suggestions(reply.json["document"], request["metadata"]["layer"])


def labels(found, feature="nom"):
    """The best label on each span."""
    ranked = sorted(found, key=lambda item: item.get(f"{feature}_score"))
    return {(item.begin, item.end): item.get(feature) for item in ranked}
