import json
import zipfile
from dataclasses import replace

import pytest
from inception import make_cas
from projects import Project, link, mention_at
from samples import DIALOGUE, chains_of, rich_document, span_of, spans_by_chain, zipped

import glozz_io
from glozz_io import Coverage, FormatError, Limits, Relation
from glozz_io.formats.inception import example, layers


def version(label, name="user.xmi"):
    xmi = make_cas(DIALOGUE, [(span_of(DIALOGUE, "la gare"), label)]).to_xmi()
    return zipped({"TypeSystem.xml": "<x/>", name: xmi})


def export_files(states, curations=()):
    settings = {
        "annotation_documents": [{"name": n, "user": u, "state": state} for n, u, state in states],
        "source_documents": [{"name": name, "state": state} for name, state in curations],
    }
    files = {f"annotation/{name}/{user}.zip": version(user) for name, user, _ in states}
    files |= {f"annotation/{name}/INITIAL_CAS.zip": version("nobody") for name, _, _ in states}
    files |= {f"curation/{name}/CURATION_USER.zip": version("curator") for name, _ in curations}
    return {"exportedproject.json": json.dumps(settings), "source/a.txt": DIALOGUE, **files}


FILES = export_files(
    [
        ("a.txt", "ana", "FINISHED"),
        ("b.txt", "ana", "IN_PROGRESS"),
        ("b.txt", "bob", "FINISHED"),
        ("c.txt", "ana", "IN_PROGRESS"),
        (example.FILE_NAME, "ana", "FINISHED"),
    ],
    [("a.txt", "CURATION_FINISHED"), ("b.txt", "CURATION_IN_PROGRESS")],
)


def authors(documents):
    return [(document.id, document.mentions[0].entity) for document in documents]


def without_labels(document):
    mentions = [replace(mention, entity=None) for mention in document.mentions]
    return replace(document, mentions=mentions, annotated=Coverage())


def test_a_finished_curation_comes_first_and_then_a_finished_version(read_file):
    assert authors(read_file({"p.zip": zipped(FILES)})) == [("a", "curator"), ("b", "bob")]
    for said in ("a.txt: took the curated", "b.txt: its curation is not", "c.txt: left out"):
        assert said in read_file.said


def test_an_annotator_can_be_chosen(read_file):
    documents = read_file({"p.zip": zipped(FILES)}, annotator="ana")
    assert authors(documents) == [("a", "ana"), ("b", "ana"), ("c", "ana")]
    assert [document.annotated.ranges == [] for document in documents] == [False, True, True]
    with pytest.raises(FormatError, match=r'no work of "zoé".*ana, bob'):
        read_file({"p.zip": zipped(FILES)}, annotator="zoé")


def test_an_unzipped_export_reads_like_its_zip(read_file, tmp_path):
    from_zip = read_file({"p.zip": zipped(FILES)})
    zipfile.ZipFile(tmp_path / "p.zip").extractall(tmp_path / "exports/p")
    for folder in ("exports", "exports/p"):
        assert glozz_io.read(tmp_path / folder, on_diagnostic=print) == from_zip


def test_an_older_export_names_the_annotator_inside(read_file):
    files = export_files([("a.txt", "ana", "FINISHED")])
    del files["annotation/a.txt/ana.zip"]
    files["annotation/a.txt/webanno77export.zip"] = version("ana", "ana.xmi")
    assert authors([read_file({"p.zip": zipped(files)})]) == [("a", "ana")]


def test_the_zips_of_single_documents_go_by_their_own_names(read_file, tmp_path):
    read_file({f"d/{name}.zip": version(name, "admin.xmi") for name in ("un", "deux.xmi")})
    (tmp_path / "d/photos.zip").write_bytes(zipped({"a.jpg": "x"}))
    found = glozz_io.read(tmp_path / "d", on_diagnostic=print)
    assert authors(found) == [("deux", "deux.xmi"), ("un", "un")]


def test_an_export_of_curated_documents_alone(read_file):
    files = {"curation/a.txt/CURATION_USER.ser": "", "curation/a.txt/x9.zip": version("curator")}
    assert authors([read_file({"p.zip": zipped(files)})]) == [("a", "curator")]


def test_exports_that_cannot_be_read_say_why(read_file):
    with pytest.raises(FormatError, match=r"only as \.ser files.*as the secondary format"):
        read_file({"p.zip": zipped({"annotation_ser/a.txt/admin.ser": "java"})})
    with pytest.raises(FormatError, match="--max-unpacked-mb"):
        read_file({"p.zip": zipped({"a.xmi": bytes(2 << 20)})}, limits=Limits(unpacked_megabytes=1))


def test_a_curated_document_has_lost_nothing(read_file):
    original = rich_document()
    original.relations.append(Relation("a_10", "ASSOC_PRONOM", "a_5", "a_3"))
    project = Project(original)
    assert len(project.open("école").select(layers.BRIDGING)) == 1  # curation drops stacked arcs
    curated = read_file({"p.zip": project.export("école", {}, project.open("école"))})
    assert without_labels(curated) == original


def test_real_interviews_lose_nothing_in_curation(dev, read_file):
    for original in dev[::6]:
        project = Project(original)
        curated = read_file({"p.zip": project.export(original.id, {}, project.open(original.id))})
        assert without_labels(curated) == original


@pytest.mark.parametrize("said", [layers.SAME_ENTITY, "Même entité"])
def test_an_arc_that_says_same_entity_merges_under_the_earlier_label(read_file, said):
    original = rich_document()
    project = Project(original)
    cas = project.open("école")
    ends = (mention_at(cas, span_of(original.text, words)) for words in ("Léa", "son toit"))
    link(cas, *ends, said)
    merged = read_file({"p.zip": project.export("école", {"ana": cas})})
    assert ["Léa", "son toit"] in chains_of(merged)
    assert [m.entity for m in merged.mentions if m.id in ("a_2", "a_5")] == ["Léa #4"] * 2
    assert merged.relations == original.relations


@pytest.fixture
def recorded(corpora):
    def read(name, **options):
        path = corpora / "samples/inception-41.4" / name
        return glozz_io.read(path, on_diagnostic=print, **options)[0]

    return read


@pytest.mark.parametrize("annotator", [None, "anna", "bruno"])
def test_recorded_exports_agree_in_every_secondary_format(recorded, annotator):
    xmi, *others = (
        recorded(f"exports/export-curated{form}.zip", annotator=annotator)
        for form in ("", "-casjson", "-tsv3")
    )
    assert others == [xmi, xmi]
    assert sum(m.referring for m in xmi.mentions) == (28 if annotator == "anna" else 24)
    assert {utterance.speaker for utterance in xmi.utterances} == {"Anne", "Marc"}


def test_a_recorded_curation_that_was_only_opened_does_not_count(recorded):
    with pytest.raises(FormatError, match=r"anna and bruno.*--annotator.*maillon merge"):
        recorded("exports/export-curation-only-opened.zip")


@pytest.mark.parametrize("origin", ["conll", "xmi"])
def test_the_recorded_chain_layer_reads_alike_from_each_format(recorded, origin):
    xmi, *others = (
        spans_by_chain(recorded(f"chain-layer/from-{origin}.{end}"))
        for end in ("zip", "json", "tsv")
    )
    assert xmi and others == [xmi, xmi]
