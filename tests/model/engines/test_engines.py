import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from samples import DIALOGUE, chains_of

import model
from glozz_io import Document
from model import storage
from model.architectures.packing import pack
from model.architectures.unpacking import unpack
from model.calibration import Calibration
from model.inference.link_scores import LinkScores
from model.inputs import pair_features
from model.inputs.view import View
from model.presets.default.frozen_trunk import FrozenTrunk
from model.presets.default.passages import cut_passages
from model.quantisation import quantise
from model.training.examples import Example

LONG = Document("t", "\n".join([DIALOGUE] * 12))


@pytest.fixture(scope="module")
def baseline():
    return model.load(baseline=True)


def test_the_fast_engine_annotates_as_the_baseline_does(shipped, baseline):
    assert chains_of(shipped.annotate(DIALOGUE)) == chains_of(baseline.annotate(DIALOGUE))


def test_a_spans_score_does_not_depend_on_the_spans_asked_with_it(shipped, baseline):
    view = View.of(LONG)
    spans = view.candidates(0, len(view))
    for loaded in (shipped, baseline):
        encoding = loaded.predictor.engine.open(view)
        encoding.prepare([range(len(view))])
        alone = [encoding.detect(span[None])[0] for span in spans[::23]]
        np.testing.assert_allclose(alone, encoding.detect(spans)[::23], atol=2e-3)


def test_the_frozen_trunk_gives_the_top_what_the_network_does():
    stored = storage.load(storage.SHIPPED)[0]
    network = unpack(stored)
    frozen = FrozenTrunk(network, stored)
    passages = cut_passages(network, Example.of(LONG, View.of(LONG)))[:2]
    expected = network.encoder.transformer.trunk([passage.window for passage in passages])
    with torch.autocast("cpu", torch.bfloat16):  # as in tuning, on a processor that has it
        found = frozen.states(passages)
    assert (found - expected).norm() < 0.05 * expected.norm()


def test_attention_in_bfloat16_is_the_same_with_gradients_and_without():
    network = unpack(storage.load(storage.SHIPPED)[0])
    windows = network.encoder.windows(View.of(Document("t", DIALOGUE)))
    with torch.autocast("cpu", torch.bfloat16):
        learning = network.encoder.transformer.read(windows)
        with torch.no_grad():
            fused = network.encoder.transformer.read(windows)
    assert (learning - fused).norm() < 0.02 * fused.norm()


def test_new_surroundings_change_no_score():
    network, view = unpack(storage.load(storage.SHIPPED)[0]), View.of(Document("t", DIALOGUE))
    spans, states = view.candidates(0, len(view)), torch.randn(len(view), 768)
    network.detector.surroundings = None
    before = network.detect(states, spans)
    network.detector.add_surroundings()
    assert torch.equal(network.detect(states, spans), before)


def test_the_two_engines_agree_on_every_score(shipped, baseline):
    view = View.of(LONG)
    spans = view.candidates(0, len(view))
    fast, plain = (loaded.predictor.engine.open(view) for loaded in (shipped, baseline))
    fast.prepare([range(len(view))])
    assert np.corrcoef(fast.detect(spans), plain.detect(spans))[0, 1] > 0.99
    # On the very same word states, the heads differ by rounding alone.
    fast._states = plain._states.numpy()
    np.testing.assert_allclose(fast.detect(spans), plain.detect(spans), atol=1e-3)
    for ours, theirs in zip(fast.describe(spans), plain.describe(spans), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
    vectors, pair_inputs = (
        plain.describe(spans[::7])[0],
        pair_features.describe(view, list(map(tuple, spans[::7].tolist()))),
    )
    ours, theirs = (x.predictor.engine.link(vectors, pair_inputs, 50) for x in (shipped, baseline))
    for row in range(50):
        fast, plain = (dict(zip([None, *c[row]], s[row], strict=True)) for c, s in (ours, theirs))
        assert fast == pytest.approx(plain, abs=1e-3)


def test_speed_costs_little_on_real_interviews(remembering, baseline, dev):
    fast, plain = (model.evaluate(dev[:3], loaded) for loaded in (remembering, baseline))
    assert fast.mentions.f1 == pytest.approx(plain.mentions.f1, abs=0.01)
    assert fast.end_to_end.conll == pytest.approx(plain.end_to_end.conll, abs=0.015)


@given(arrays(np.float32, (3, 7), elements=st.floats(-9, 9, width=32)), st.booleans())
def test_no_pair_of_quantised_weights_can_saturate(matrix, dithered):
    whole, scale = quantise(matrix, np.random.default_rng(0) if dithered else None)
    pairs = whole[:, :-1:2].astype(int) + whole[:, 1::2]
    assert 255 * np.abs(pairs).max() < 2**15
    assert (np.abs(whole * scale - matrix) <= scale).all()


def test_dithering_keeps_a_change_that_rounding_would_lose():
    matrix = np.array([[127, 0] + [0.2] * 4000], dtype=np.float32)
    assert quantise(matrix)[0][0, 2:].mean() == 0
    assert quantise(matrix, np.random.default_rng(0))[0][0, 2:].mean() == pytest.approx(0.2, 0.2)


def test_untuned_weights_survive_being_stored_again():
    stored, _ = storage.load(storage.SHIPPED)
    again = pack(unpack(stored), stored)
    for name, values in stored.tensors.items():
        if values.dtype == np.int8 and name.endswith(".weight"):
            assert (values == again.tensors[name]).mean() > 0.999, name


@given(st.lists(st.sets(st.integers(0, 39)), min_size=2, max_size=3))
def test_kept_links_equal_fresh_ones_after_any_change(near_sighted, changes):
    kept = LinkScores(near_sighted, Calibration())
    for dropped in changes:
        spans = [(n, n) for n in range(40) if n not in sorted(dropped)[:3]]
        for old, new in zip(
            kept.links(spans), LinkScores(near_sighted, Calibration()).links(spans), strict=True
        ):
            assert old.new == pytest.approx(new.new, abs=1e-4)
            assert dict(old.antecedents) == pytest.approx(dict(new.antecedents), abs=1e-4)


@pytest.fixture(scope="module")
def near_sighted():
    """A reading whose mentions look five mentions back."""
    from model.engines import start
    from model.inference.span_scores import SpanScores

    stored, _ = storage.load(storage.SHIPPED)
    stored.settings["scorer"]["reach"] = 5
    return SpanScores(start(stored), View.of(LONG))
