from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from glozz_io.document import crosses
from glozz_io.text.coverage import worked_ranges
from model.inference.decoding import Links, choose_spans, decode_chains

NEW = Links(1.0, [])


def entities(decoded):
    return [choices[0].entity for choices in decoded.choices]


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted).map(tuple), unique=True)
)
def test_exactly_the_spans_that_cross_a_better_one_are_left_out(spans):
    expected = [(3, 5)]
    for first, last in spans:
        if (first, last) != (3, 5) and not any(
            crosses((first, last + 1), (a, b + 1)) for a, b in expected
        ):
            expected.append((first, last))
    assert [span for span, _ in choose_spans([(s, 0.0) for s in spans], [(3, 5)])] == expected[1:]


def test_antecedents_of_one_entity_add_up():
    links = [NEW, Links(0.0, [(0, 1.0)]), Links(0.4, [(1, 0.3), (0, 0.3)])]
    assert entities(decode_chains(links, {})) == [0, 0, 0]


def test_a_long_chain_gains_nothing_by_its_length():
    links = [NEW, *(Links(0.0, [(0, 1.0)]),) * 7, NEW, Links(0.1, [(8, 0.5), (7, 0.4)])]
    choices = decode_chains(links, {}).choices[-1]
    assert [(choice.entity, choice.probability) for choice in choices] == [
        (8, 0.5),
        (0, 0.4),
        (9, 0.1),
    ]


def test_one_correction_repairs_what_follows():
    links = [NEW, NEW, Links(0.1, [(0, 0.9)]), Links(0.1, [(2, 0.9)])]
    assert entities(decode_chains(links, {0: "a", 1: "b"})) == ["a", "b", "a", "a"]
    assert entities(decode_chains(links, {0: "a", 1: "b", 2: "b"})) == ["a", "b", "b", "b"]


def test_a_label_reaches_back_and_two_labels_never_merge():
    decoded = decode_chains([NEW, Links(0.1, [(0, 0.9)]), Links(0.1, [(1, 0.9)])], {1: "a", 2: "b"})
    assert entities(decoded) == ["a", "a", "b"]
    assert decoded.look_alikes == {"a": "b", "b": "a"}


def test_nothing_links_to_a_suggestion_that_was_passed_over():
    links = [NEW, NEW, Links(0.1, [(1, 0.6), (0, 0.3)])]
    assert entities(decode_chains(links, {0: "a"}, passed_over={1}))[2] == "a"


@given(st.data())
def test_labels_and_arcs_always_hold(data):
    weights = st.floats(0.01, 1)
    links = [
        Links(data.draw(weights), [(a, data.draw(weights)) for a in range(n)]) for n in range(6)
    ]
    labels = data.draw(st.dictionaries(st.integers(0, 4), st.sampled_from("ab")))
    found = entities(decode_chains(links, labels, follows={5: 2}))
    assert found[5] == found[2]
    assert all(
        (found[a] == found[b]) == (labels[a] == labels[b]) for a, b in combinations(labels, 2)
    )


def test_one_accepted_suggestion_far_ahead_is_no_worked_stretch():
    text = "mot " * 400
    spans = [(4 * n, 4 * n + 3) for n in (*range(2, 80, 4), 300)]
    assert worked_ranges(text, spans) == [(0, 4 * 78 + 3)]
    assert worked_ranges(text, []) == []
