import cassis
import pytest
from inception import make_cas
from samples import DIALOGUE, chains_of, rich_document, span_of, spans_by_chain

import glozz_io
from glozz_io import Document, Mention, Relation
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.project import project_xmi

STATION = [span_of(DIALOGUE, "la gare"), span_of(DIALOGUE, "elle"), span_of(DIALOGUE, "le musée")]


def test_cassis_reads_the_chain_layer(tmp_path):
    document = rich_document()
    glozz_io.write(document, tmp_path / "t.xmi")
    cas = cassis.load_cas_from_xmi(tmp_path / "t.xmi", cassis.load_dkpro_core_typesystem())
    first = cas.select(layers.CHAIN)[0].first
    assert (cas.sofa_string, first.referenceType) == (document.text, None)  # N and PR would be red
    assert [first.get_covered_text(), first.next.get_covered_text()] == ["elle", "elle"]
    assert len(cas.select(layers.TOKEN)) == len(document.tokens)


def test_chains_come_back_from_entity_labels(read_file):
    marked = [*zip(STATION, ["la", "la", None], strict=True), (span_of(DIALOGUE, "je"), "moi")]
    document = read_file({"t.xmi": make_cas(DIALOGUE, marked).to_xmi()})
    assert chains_of(document) == [["je"], ["la gare", "elle"], ["le musée"]]
    assert [m.chain_unknown for m in document.mentions] == [False, False, False, True]


def test_chains_come_back_from_arcs_but_not_from_bridging(read_file):
    cas = make_cas(DIALOGUE, [(span, None) for span in STATION], [(1, 0, "coref"), (2, 0, "ASSOC")])
    assert chains_of(read_file({"t.xmi": cas.to_xmi()})) == [["la gare", "elle"], ["le musée"]]


def test_a_mention_layer_says_nothing_about_chains(read_file):
    cas = make_cas(DIALOGUE, zip(STATION, ["N", "PR", "N"], strict=True))
    document = read_file({"t.xmi": cas.to_xmi()})
    assert [mention.type for mention in document.mentions] == ["N", "PR", "N"]
    assert not document.annotated.chains
    assert len(read_file({"t.xmi": cas.to_xmi()}, layer="Maillon:nom").chains) == 2


def test_a_project_document_comes_back_whole_with_its_corrections(read_file):
    original = rich_document()
    xmi = project_xmi(original).decode()
    again = read_file({"t.xmi": xmi})
    for mention in again.mentions:
        mention.entity = None
    assert again == original
    corrected = read_file({"t.xmi": xmi.replace('entity="toit #14"', 'entity="Léa #4"')})
    assert ["Léa", "son toit"] in chains_of(corrected)
    assert corrected.utterances == original.utterances


def test_ancors_features_are_filled_in_and_come_back_corrected(read_file):
    mentions = [Mention(f"m{n}", [STATION[n]], features={"GENRE": "M", "NB": "SG"}) for n in (0, 1)]
    link = Relation("r1", "DIRECTE", "m1", "m0")
    xmi = project_xmi(Document("t", DIALOGUE, [], [], mentions, [["m0", "m1"]], [link])).decode()
    assert 'GENRE="M" NB="SG" relationType="DIRECTE"' in xmi
    xmi = xmi.replace('GENRE="M" NB="SG"', 'GENRE="F"').replace("DIRECTE", "ANAPHORE")
    corrected = read_file({"t.xmi": xmi})
    assert [mention.features for mention in corrected.mentions] == [{"GENRE": "F"}] * 2
    assert corrected.relations == [Relation("r1", "ANAPHORE", "m1", "m0")]


def test_tsv_chains_with_an_emoji_a_part_of_a_token_and_a_stack(read_file):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Pos|value\n"
        "#T_CH=custom.Link|referenceRelation|referenceType\n\n\n#Text=😀 le chat\n"
        "1-1\t0-2\t😀\t_\t_\t_\t\n1-2\t3-5\tle\tD\t*->1-1\tN[1]\t\n1-3\t6-10\tchat\t_\t*->1-1\tN[1]\t\n\n"
        "#Text=qu'il\n2-1\t11-16\tqu'il\t_\t_\t_\t\n2-1.1\t14-16\til\t_\t*->1-2|*->2-1\t*[1]|*[2]\t\n"
    )
    document = read_file({"t.tsv": content})
    assert chains_of(document) == [["le chat", "il"], ["il"]]
    assert [mention.type for mention in document.mentions] == ["N", None, None]


@pytest.mark.parametrize("name", ["MultiToken", "Simple", "Stacked", "Subtoken"])
def test_real_tsv_and_xmi_agree(corpora, name):
    tsv, xmi = (
        glozz_io.read(
            corpora / f"samples/inception/tsv3/test{name}Chain.{end}", on_diagnostic=print
        )[0]
        for end in ("tsv", "xmi")
    )
    assert tsv.mentions and (tsv.text, spans_by_chain(tsv)) == (xmi.text, spans_by_chain(xmi))
