import pytest
import udapi
from samples import chains_of, rich_document, spans_by_chain, through

import glozz_io
from glozz_io import FormatError

CONLLU = """# newdoc id = pain
# global.Entity = eid-etype-head-other
# sent_id = 1
1\tLe\tle\tDET\t_\t_\t2\tdet\t_\tEntity=(e1[1/2]-object-2
2\tgoût\tgoût\tNOUN\t_\t_\t0\troot\t_\tEntity=e1[1/2])
3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_
3\tde\tde\tADP\t_\t_\t5\tcase\t_\t_
4\tle\tle\tDET\t_\t_\t5\tdet\t_\tBridge=e1<e2:part|Entity=(e2--2
5\tpain\tpain\tNOUN\t_\t_\t2\tnmod\t_\tEntity=e2)|SpaceAfter=No
6\t,\t,\tPUNCT\t_\t_\t2\tpunct\t_\t_
7\tamer\tamer\tADJ\t_\t_\t2\tamod\t_\tEntity=(e1[2/2]-object-2)

# sent_id = 2
1\tIl\til\tPRON\t_\t_\t0\troot\t_\tEntity=(e1-object-1)

"""


@pytest.mark.parametrize(
    "row",
    [
        "{word}\t{cell}",
        "{n}\t{word}\tX\t{cell}",
        "doc {n} {word} {cell}",
        "d\t0\t{n}\t{word}\t{cell}",
    ],
)
def test_the_word_column_is_found_and_mentions_may_cross_sentences_or_repeat(read_file, row):
    def lines(*cells):
        return "".join(row.format(n=n, word=w, cell=c) + "\n" for n, (w, c) in enumerate(cells))

    first = lines(("le", "(1"), ("chat", "_")) + "\n" + lines(("noir", "1)"), ("il", "(1)|(2)"))
    content = (
        f"#begin document (a/b); part 000\n{first}#end document a/b\n\n"
        f"#begin document (a/b); part 001\n{lines(('oui', '-'))}#end document\n"
    )
    one, two = read_file({"t.conll": content})
    assert (one.id, two.id) == ("a_b", "a_b_001")
    assert chains_of(one) == [["le chat\nnoir", "il"], ["il"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("le\t(1\nchat\t-\n", r':1: "\(1" is never closed'),
        ("le\t-\nchat\t1)\n", r':2: "1\)" closes no mention'),
        ("le\tDET\n", ':1: "DET" is not coreference'),
        ("#begin document (a);\nle\t-\n", ':1: this document has no "#end document"'),
    ],
)
def test_errors_give_the_line(read_file, content, message):
    with pytest.raises(FormatError, match=message):
        read_file({"t.conll": content})


def test_what_conll_cannot_hold_is_counted_or_refused(tmp_path):
    losses = glozz_io.write(rich_document(), tmp_path / "t.conll")
    assert (losses["expletives"], losses["discontinuous mentions"]) == (1, 1)
    with pytest.raises(FormatError, match="conll cannot hold"):
        glozz_io.write(rich_document(), tmp_path / "u.conll", strict=True)
    assert not (tmp_path / "u.conll").exists()


def test_corefud_has_amalgams_parts_and_bridging(read_file):
    document = read_file({"t.conllu": CONLLU})
    assert document.text == "Le goût du pain, amer\nIl"
    assert chains_of(document) == [["Le goût … amer", "Il"], ["du pain"]]
    assert [(r.type, r.source, r.target) for r in document.relations] == [("ASSOC", "m2", "m1")]


def test_corefud_is_written_back_into_its_own_trees(read_file, tmp_path):
    glozz_io.write(
        through(read_file({"t.conllu": CONLLU}), tmp_path, "json"), tmp_path / "out.conllu"
    )
    lines = (tmp_path / "out.conllu").read_text("utf-8").splitlines(keepends=True)
    assert "".join(line for line in lines if not line.startswith("# text = ")) == CONLLU


def test_udapi_reads_the_same_entities(tmp_path):
    other = rich_document()
    other.id = "autre"
    glozz_io.write([rich_document(), other], tmp_path / "t.conllu")
    entities = udapi.Document(str(tmp_path / "t.conllu")).coref_entities
    found = [[" ".join(word.form for word in m.words) for m in e.mentions] for e in entities]
    assert sorted(found) == sorted(
        2 * [["l' école de Léa primaire", "elle", "elle"], ["Léa"], ["son toit"]]
    )
    assert spans_by_chain(through(other, tmp_path, "conllu")) == spans_by_chain(other)
