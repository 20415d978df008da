import re
import zipfile

import pytest
from inception import ask, labels, make_cas, predict_request
from samples import chains_of, span_of

import glozz_io
import recommender
from glozz_io.text.segmentation import segmented
from model.inference.decoding import Links, decode_chains
from model.inference.speaker_chains import speaker_links
from model.inputs.view import View

TALK = (
    "Léa : bonjour je cherche la gare vous pouvez m'aider\n"
    "Agent : oui je vais vous donner un plan\n"
    "Léa : merci moi je me perds toujours\n"
    "Agent : vous la verrez de loin\n"
)


def tied(text, given=None):
    """The chains of the words that have a star, each as its rank among those."""
    view = View.of(segmented("t", text.replace("*", "")))
    starts = [found.start() - n for n, found in enumerate(re.finditer(r"\*", text))]
    spans = [(view.starts.index(start),) * 2 for start in starts]
    links = speaker_links(view, spans, ())
    alone = Links(1.0, [])
    choices = decode_chains([links.get(n, alone) for n in range(len(spans))], given or {}).choices
    return [ranked[0].entity for ranked in choices]


@pytest.mark.parametrize(
    ("text", "entities"),
    [
        ("A : *je vois *mon chat\nB : *tu *te trompes *moi non\nA : *toi", [0, 0, 0, 0, 4, 4]),
        ("A : *J'arrive\nB : venez-*vous avec *votre chat\nA : oui", [0, 0, 0]),
        ("A : *je viens\nB : *vous deux\nA : oui", [0, 1]),
        ("A : *je viens\nB : *tu sais et toi *vous êtes fous\nA : oui", [0, 0, 2]),
        ("A : *je viens\nB : *tu sais\nC : *je sais\nA : *moi aussi", [0, 1, 2, 0]),
        ("A : *je ris il dit « *je pars » et *je reste\nB : oui\nA : si", [0, 1, 0]),
        ("*je viens\n*je pars", [0, 1]),
    ],
    ids=["tu", "polite", "several", "vous beside tu", "three", "quoted", "no speakers"],
)
def test_pronouns_go_to_whom_they_mean(text, entities):
    assert tied(text) == entities


def test_a_bystanders_few_words_leave_a_dialogue_of_two():
    text = f"A : *je viens\nB : *tu sais {'oui ' * 200}\nC : *tu as fini\nA : *toi\nB : *moi"
    assert tied(text) == [0, 0, 2, 3, 3]


def test_a_label_names_the_chain_and_one_exception_does_not_divert_it():
    text = "A : *je dis *je vois *je pars *je reste\nB : oui\nA : si"
    assert tied(text, {1: "Anne", 2: "Paul"}) == ["Anne", "Anne", "Paul", "Anne"]


def speakers_chains(document):
    chains = ([x for x in chain if x in ("je", "vous", "moi")] for chain in chains_of(document))
    return [chain for chain in chains if chain[1:]]


def test_annotate_chains_the_speakers_only_when_asked(maillon, tmp_path):
    (tmp_path / "talk.txt").write_text(TALK, "utf-8")
    assert maillon("annotate", "talk.txt", "-o", "a.json", "--chain-speakers")[0] == 0
    assert maillon("annotate", "talk.txt", "-o", "b.json")[0] == 0
    (chained,), (plain,) = (glozz_io.read(tmp_path / name) for name in ("a.json", "b.json"))
    assert [m.spans for m in chained.mentions] == [m.spans for m in plain.mentions]
    found = speakers_chains(chained)
    assert found == [["je", "vous", "moi", "je", "vous"], ["vous", "je"]]
    assert speakers_chains(plain) != found


def test_the_flag_says_when_it_can_do_nothing(maillon, tmp_path):
    (tmp_path / "talk.txt").write_text("je pars\nje reste", "utf-8")
    assert "names no speakers" in maillon("annotate", "talk.txt", "--chain-speakers")[2]
    code, _, err = maillon("annotate", "talk.txt", "--chain-speakers", "--keep-chains")
    assert code == 2 and "Choose one" in err


def test_a_project_is_pre_annotated_so_and_tells_the_server(maillon, tmp_path):
    (tmp_path / "talk.txt").write_text(TALK, "utf-8")
    code, _, _ = maillon("project", "talk.txt", "-o", "p.zip", "--pre-annotate", "--chain-speakers")
    assert code == 0
    with zipfile.ZipFile(tmp_path / "p.zip") as archive:
        assert b"+speakers/chains" in archive.read("exportedproject.json")
        (tmp_path / "talk.xmi").write_bytes(archive.read("source/talk.xmi"))
    assert ["vous", "je"] in chains_of(glozz_io.read(tmp_path / "talk.xmi")[0])


def test_the_server_gives_a_speakers_pronouns_the_annotators_label(shipped):
    client = recommender.create_app(shipped, learning=False, chain_speakers=True).test_client()
    found = labels(ask(client, predict_request(make_cas(TALK, [(span_of(TALK, "je"), "Léa")]))))
    assert [found[span_of(TALK, *place)] for place in (("vous", 1), ("moi",), ("vous", 2))] == [
        "Léa"
    ] * 3
    assert found[span_of(TALK, "vous")] == found[span_of(TALK, "je", 1)] != "Léa"
