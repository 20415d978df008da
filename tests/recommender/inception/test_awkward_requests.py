"""Inputs that have broken other recommenders."""

import json
import re

import cassis
import pytest
from inception import ARC, ask, labels, make_cas, predict_request, suggestions, train_request
from samples import DIALOGUE, span_of

import recommender

TEXT = "voici la gare elle est belle"


def covered(found):
    return [item.get_covered_text() for item in found]


@pytest.mark.parametrize("spelling", ["😀", "&#128512;", "&#55357;&#56832;"])
def test_an_emoji_before_a_mention(client, spelling):
    xmi = make_cas(f"😀 {TEXT}").to_xmi().replace("😀", spelling)
    assert covered(ask(client, predict_request(xmi))) == ["la gare", "elle"]


@pytest.mark.parametrize("spelling", ["\x01\x14", "&#1;&#x14;"])
def test_control_characters(client, spelling):
    xmi = make_cas(f"§§ {TEXT}").to_xmi().replace("§§", spelling)
    xmi = re.sub(r"version=(['\"])1\.0", r"version=\g<1>1.1", xmi, count=1)
    assert sorted(labels(ask(client, predict_request(xmi)))) == [(9, 16), (17, 21)]


@pytest.mark.parametrize(
    "body", [b"", b"\xff\xfe\xfd", b'{"typeSystem": "\xe9"}', b'{"a": ' + b"[" * 100_000], ids=len
)
def test_a_body_that_is_no_json(client, body):
    reply = client.post("/chains/train", data=body, content_length=len(body))
    assert (reply.status_code, "not valid JSON" in reply.text) == (400, True)


@pytest.mark.parametrize("is_escaped", [True, False])
def test_crlf_and_tabs(client, is_escaped):
    text = "bonjour\r\n\tvoici la gare\r\nelle\test belle"
    xmi = make_cas(text).to_xmi()
    if not is_escaped:
        xmi = re.sub(r"&#(\d+);", lambda found: chr(int(found[1])), xmi)
    found = ask(client, predict_request(xmi))
    assert covered(found) == ["la gare", "elle"] and found[0].sofa.sofaString == text


@pytest.mark.parametrize("form", ["chains", "mentions"])
@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_document(client, form, text):
    assert ask(client, predict_request(make_cas(text)), form) == []


def test_a_cas_without_tokens_or_sentences(client):
    request = predict_request(
        make_cas(TEXT, segment=False), anchoringMode="tokens", crossSentence=False
    )
    assert covered(ask(client, request)) == ["la gare", "elle"]


def test_stacked_and_zero_width_annotations(client):
    gare = span_of(TEXT, "la gare")
    marked = [(gare, "g"), (gare, "g"), (gare, None), ((3, 3), "vide"), ((5, 6), None)]
    assert labels(ask(client, predict_request(make_cas(TEXT, marked)))) == {
        span_of(TEXT, "elle"): "g"
    }


def test_a_relation_whose_end_is_not_indexed_or_is_missing(client):
    spans = [
        span_of(DIALOGUE, *words)
        for words in (["la gare"], ["elle"], ["le musée"], ["le musée", 1])
    ]
    cas = make_cas(DIALOGUE, [(span, None) for span in spans], [(1, 0, "coref")])
    cas.remove(cas.select(ARC)[0].Dependent)
    for xmi in (cas.to_xmi(), re.sub(r'Dependent="\d+"', 'Dependent="9999"', cas.to_xmi())):
        assert "le musée" in covered(ask(client, predict_request(xmi, ARC)))


def test_an_xmi_over_ten_megabytes(client):
    xmi = (
        make_cas(TEXT, [((0, 5), "x")])
        .to_xmi()
        .replace('nom="x"', f'nom="x" sorte="{"z" * 11_000_000}"')
    )
    assert covered(ask(client, predict_request(xmi))) == ["la gare", "elle"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda r: b"{", "not valid JSON"),
        (lambda r: b"[]", "Expected `object`, got `array`"),
        (lambda r: r | {"document": {"xmi": 3}}, "$.document.xmi"),
        (lambda r: r | {"typeSystem": "<oops"}, "typeSystem:1: not well-formed"),
        (lambda r: r | {"document": {"xmi": r["document"]["xmi"][:300]}}, "not well-formed"),
        (lambda r: r | {"document": {"xmi": "<a/>"}}, "no cas:Sofa"),
        (lambda r: r | {"metadata": r["metadata"] | {"range": {"begin": "x"}}}, "range.begin"),
        (
            lambda r: json.dumps(r).replace('end=\\"13\\"', 'end=\\"999\\"').encode(),
            "the text has 28",
        ),
    ],
)
def test_a_malformed_request_gets_its_cause(client, change, said):
    body = change(predict_request(make_cas(TEXT, [((6, 13), "g")])))
    reply = client.post(
        "/chains/predict", data=body if isinstance(body, bytes) else json.dumps(body)
    )
    assert (reply.status_code, said in reply.text) == (400, True), reply.text


def test_limits_name_their_option(shipped):
    from glozz_io import Limits

    client = recommender.create_app(shipped, learning=False, limits=Limits(5, 1)).test_client()
    assert (
        "--max-words" in client.post("/chains/predict", json=predict_request(make_cas(TEXT))).text
    )
    reply = client.post("/chains/train", data=bytes(2**20 + 1))
    assert (reply.status_code, "--max-mb" in reply.text) == (413, True)


def test_a_page_of_another_site_cannot_send_corrections(client):
    headers = {"Origin": "http://elsewhere.invalid"}
    assert client.post("/chains/train", json=train_request([]), headers=headers).status_code == 403


def test_the_real_requests(corpora, shipped, tmp_path):
    app = recommender.create_app(shipped, tmp_path, learn_after=1e9)
    client, folder = app.test_client(), corpora / "samples/inception/requests"
    request = json.loads((folder / "predict_wikigold_ner.json").read_text("utf-8"))
    types = cassis.load_typesystem(request["typeSystem"])
    training = (folder / "training_sentence_sentiment.json").read_bytes()
    for form in ("chains", "mentions"):
        reply = client.post(f"/{form}/predict", json=request)
        assert suggestions(reply.json["document"], request["metadata"]["layer"], types)
        assert client.post(f"/{form}/train", data=training).status_code == 204
    app.extensions["maillon"].close()
