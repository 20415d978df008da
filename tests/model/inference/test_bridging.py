import pytest
from projects import Project, draw, link
from samples import CHILDREN, span_of

import glozz_io
import recommender
from glozz_io.formats.inception import layers
from glozz_io.text.segmentation import segmented
from recommender.learning.stored_projects import project_documents


def bridges(document):
    words = {mention.id: document.text_of(mention) for mention in document.mentions}
    links = [r for r in document.relations if r.type.startswith("ASSOC")]
    return [(words[r.source], words[r.target], r.doubtful) for r in links]


def test_annotate_adds_the_surest_links_as_doubtful_if_asked(maillon, tmp_path):
    (tmp_path / "t.txt").write_text(CHILDREN, "utf-8")
    assert maillon("annotate", "t.txt", "--bridging", "-o", "with.json")[0] == 0
    assert maillon("annotate", "t.txt", "-o", "without.json")[0] == 0
    assert ("l'aîné", "trois enfants", True) in bridges(glozz_io.read(tmp_path / "with.json")[0])
    assert bridges(glozz_io.read(tmp_path / "without.json")[0]) == []


def test_the_link_layer_is_offered_a_link_between_marked_mentions_once(shipped, tmp_path):
    project = Project(segmented("t", CHILDREN))
    client = recommender.create_app(shipped, tmp_path, learning=False).test_client()
    cas = project.open("t")
    anchor, source = (draw(cas, span_of(CHILDREN, x), x) for x in ("trois enfants", "l'aîné"))

    def offered():
        arcs = project.suggested(client, cas, layers.BRIDGING, "label")
        return [[a.label, a[layers.SOURCE].begin, a[layers.TARGET].begin] for a in arcs]

    assert offered() == [["ASSOC", source.begin, anchor.begin]]
    link(cas, source, anchor, "ASSOC")
    assert offered() == []


def test_the_link_layer_stores_no_second_copy(shipped, tmp_path):
    project = Project(segmented("t", CHILDREN))
    app = recommender.create_app(shipped, tmp_path, learn_after=1e9)
    draw(cas := project.open("t"), span_of(CHILDREN, "Paris"), "Paris")
    request = project.request(cas, layer=layers.BRIDGING, feature="label")
    assert app.test_client().post("/chains/train", json=request).status_code == 204
    with pytest.raises(recommender.StoreError, match="holds no corrections"):
        project_documents(tmp_path, None, print)
    app.extensions["maillon"].close()
