import json
from dataclasses import replace

import pytest
from own_scheme import SCHEME, annotated, content_of
from projects import Project, mention_at
from samples import campaign, rich_document, through

import glozz_io
from glozz_io import FormatError
from glozz_io.files.schemes import read_scheme
from glozz_io.formats.inception import layers
from glozz_io.scheme.bookkeeping import learned_features
from glozz_io.scheme.declaration import from_toml, shipped_scheme, to_toml
from glozz_io.scheme.usage import scheme_of


def test_documents_give_their_own_scheme_and_nothing_of_ancors():
    scheme = scheme_of([annotated()])
    assert scheme.types == ["LIEU", "PER"]
    assert list(scheme.features) == ["FONCTION", "degré d'animation"]
    assert (scheme.relations.links, scheme.relations.member) == (["MEMBRE"], "MEMBRE")
    assert from_toml(to_toml(scheme), "s.toml") == scheme


def test_documents_that_use_part_of_a_models_scheme_get_all_of_it():
    assert scheme_of([rich_document()]) == scheme_of([]) == shipped_scheme()


def test_a_feature_that_repeats_the_chains_or_the_words_is_not_learned():
    documents = campaign(3)
    for document in documents:
        for entity in document.entities:
            for mention in entity.mentions:
                mention.features = {
                    "REF": "x",
                    "QUI": f"e{entity.number}",
                    "STATUT": "neuf" if mention is entity.first else "connu",
                    "LEMME": document.text_of(mention),
                    "LONG": str(len(document.text_of(mention)) > 4),
                }
    scheme = scheme_of(documents)
    assert (learned_features(scheme), scheme.bookkeeping) == (["LONG"], ["QUI", "STATUT"])
    assert scheme.features["LEMME"] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("types = [PER]", " .*line 1.*straight quotes"),
        ("types = [“PER”]", " .*straight quotes"),
        ('type = ["PER"]', '1: "type" means nothing in that place. Write types'),
        ('\n[feature]\nCAS = ["a"]', '2: "feature" means nothing in that place. Write features'),
        ('[relations]\nbriding = "A"', '2: "briding" means nothing in that place. Write bridging'),
        ('member = "MEMBRE"', r"1: .*Move it under \[relations\]"),
        ('[relations]\ntypes = ["A"]', "2: .*Move it to the top"),
        ('[features]\nCAS = [\n"a",\n]\n\ntypes = ["A"]', '6: "types" would be a feature'),
        ('[features]\nbookkeeping = ["CAS"]', '2: "bookkeeping" would be a feature'),
        ('[features]\nbookeeping = ["CAS"]', '2: "bookkeeping" would be a feature'),
        ('[features]\nother = ["PARTIE"]', r"2: .*Move it under \[relations\]"),
        ("[relation_features]\nchain_speakers = true", "2: .*Move it to the top"),
        ('chain_speakers = "true"', "1: .*Expected `bool`"),
        ('[features]\nCAS = "objet"', "2: .*Expected `array`"),
        ('[features]\ntype = ["a"]', "2: .*needs the name"),
        ('[relations]\nother = ["identité"]', "2: .*would join two chains"),
        ('[relations]\ncoreference = ["PARTIE"]', "2: .*move it to other"),
        ('types = ["A", "A"]', "1: .*repeated"),
    ],
)
def test_a_wrong_scheme_says_where_and_why(text, message):
    with pytest.raises(FormatError, match=f"^s.toml:{message}"):
        from_toml(text, "s.toml")


def test_a_mistyped_key_is_refused_in_a_documents_scheme_too(read_file):
    values = {"format": "maillon/1", "text": "oui", "scheme": {"type": ["PER"]}}
    with pytest.raises(FormatError, match=r'scheme.type: "type" means nothing in that place'):
        read_file({"d.json": json.dumps(values)})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scheme_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "s.toml").write_text(SCHEME, encoding, newline="\r\n")
    assert read_scheme(tmp_path / "s.toml") == from_toml(SCHEME, "")


def test_glozz_gets_the_scheme_and_gives_it_back(tmp_path):
    document = replace(annotated(), scheme=from_toml(SCHEME, ""))
    assert content_of(through(document, tmp_path, "glozz")) == content_of(document)
    (model,) = tmp_path.rglob("*.aam")
    found = read_scheme(model)
    assert (found.types, found.features) == (["PER", "LIEU"], document.scheme.features)
    assert found.relations.links == ["MEMBRE"]


@pytest.mark.parametrize("is_curated", [False, True])
def test_a_project_has_the_schemes_fields_and_its_export_loses_nothing(read_file, is_curated):
    document = annotated(name="d")
    for mention in document.mentions:
        mention.features |= {"genre": "x", "begin": "y"}
    project = Project(document)
    titles = [feature["uiName"] for feature in project.layers[layers.MENTION]["features"]]
    assert titles == ["Entity", "Type", "Relation", *document.mentions[0].features]
    assert "GEN_REF" not in json.dumps(project.settings)
    cas = project.open("d")
    mention_at(cas, document.mentions[0].spans[0]).FONCTION = "autre"
    mention_at(cas, document.mentions[1].spans[0]).FONCTION = None
    export = project.export("d", {"anna": cas}, cas if is_curated else None)
    document.mentions[0].features["FONCTION"] = "autre"
    del document.mentions[1].features["FONCTION"]
    assert content_of(read_file({"e.zip": export})) == content_of(document)


@pytest.mark.parametrize(("members", "key"), [(("m0", "m1"), "SplitAnte="), (("m0",), "Bridge=")])
def test_a_group_needs_two_members_to_be_a_split_antecedent(tmp_path, members, key):
    glozz_io.write(annotated(members), tmp_path / "d.conllu")
    (line,) = [x for x in (tmp_path / "d.conllu").read_text("utf-8").splitlines() if "<e" in x]
    assert "\tils\t" in line and key in line and line.count("<") == len(members)
