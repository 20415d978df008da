import numpy as np
import pytest
import torch
from samples import DIALOGUE, rich_document

from glozz_io import Document
from model.inputs.pair_features import bucket
from model.network.dropout import Dropout
from model.presets.paper.network import PaperNetwork, PaperSettings
from model.presets.paper.span_lstm import SpanLSTM
from model.presets.paper.words import Vocabulary
from model.presets.default.pretrained import load_encoder
from model.inputs.view import View
from model.inputs.windows import POSITIONS, cut_windows


def test_our_transformer_computes_what_transformers_does(tiny_encoder):
    import transformers

    ours, _ = load_encoder(tiny_encoder, 3, [])
    theirs = transformers.AutoModel.from_pretrained(tiny_encoder).eval()
    windows = [torch.tensor([1, 5, 9, 4, 2]), torch.tensor([1, 7, 2])]
    hidden = ours.eval().trunk(torch.cat(windows), torch.zeros(8, dtype=torch.long), [5, 3])
    expected = torch.cat([theirs(window[None]).last_hidden_state[0] for window in windows])
    torch.testing.assert_close(ours.top(hidden, [5, 3]), expected, atol=1e-5, rtol=1e-4)


def test_our_bilstm_has_the_values_and_gradients_of_torchs():
    torch.manual_seed(0)
    ours = SpanLSTM(5, 4, 0.0).double()
    theirs = torch.nn.LSTM(5, 4, 2, batch_first=True, bidirectional=True).double()
    weights = {}
    for suffix, layers in (("", ours.rightward), ("_reverse", ours.leftward)):
        for n, layer in enumerate(layers):
            values = layer.inputs.weight, layer.recurrent, layer.inputs.bias, 0 * layer.inputs.bias
            names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            weights |= {f"{k}_l{n}{suffix}": v for k, v in zip(names, values, strict=True)}
    theirs.load_state_dict(weights)
    sequences = torch.randn(2, 7, 5, dtype=torch.double)
    found, expected = ours(sequences, torch.tensor([7, 4]))[1, :4], theirs(sequences[1:, :4])[0][0]
    torch.testing.assert_close(found, expected)
    for output in (found, expected):
        output.pow(2).sum().backward()
    torch.testing.assert_close(ours.leftward[0].recurrent.grad, theirs.weight_hh_l0_reverse.grad)
    torch.testing.assert_close(ours.rightward[0].inputs.weight.grad, theirs.weight_ih_l0.grad)


@torch.no_grad()
def test_sharing_between_spans_is_exact():
    view = View.of(Document("t", DIALOGUE))
    sizes = PaperSettings(vector_size=8, hidden=6, span_size=10)
    encoder = PaperNetwork(Vocabulary(["gare"], [], "aeiou"), sizes, {}).encoder.eval()
    states, spans = encoder.word_states(view), torch.from_numpy(view.candidates(0, len(view)))
    torch.testing.assert_close(
        encoder.encode_every_span(states, spans), encoder(states, spans), atol=1e-4, rtol=1e-4
    )


def test_the_paper_network_has_the_papers_sizes():
    network = PaperNetwork(Vocabulary([], [], ""), PaperSettings(), {})
    encoder, scorer = network.encoder, network.scorer
    assert (encoder.words.size, encoder.words.gru.hidden_size, encoder.size) == (350, 150, 500)
    # r, two heads over [w, h], c, and the length feature
    assert encoder.out[1][0].in_features == 1200 + 2 * (350 + 600) + 600 + 20
    assert (scorer.settings.reach, scorer.settings.keep, scorer.gate.in_features) == (100, 25, 1000)


def test_distances_fall_into_lees_buckets():
    distances = np.array([0, 4, 5, 7, 8, 15, 16, 32, 63, 64, 9999])
    assert bucket(distances, 10).tolist() == [0, 4, 5, 5, 6, 6, 7, 8, 8, 9, 9]


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    values = Dropout(0.6)(torch.ones(50_001))
    assert (values == 0).float().mean() == pytest.approx(0.6, abs=0.01)
    assert values.mean() == pytest.approx(1, abs=0.02)


def test_windows_cover_any_text_once(shipped):
    view = View.of(Document("t", "a" * 500 + " oui\n" * 300 + "anticonstitutionnellement " * 300))
    engine = shipped.predictor.engine
    windows = cut_windows(view, engine.tokenizer, engine.transformer.settings)
    assert [word for window in windows for word in window.core] == list(range(len(view)))
    assert max(len(window.subwords) for window in windows) <= POSITIONS


def test_the_view_holds_no_annotation():
    document = rich_document()
    bare = Document("other", document.text, document.utterances, document.tokens)
    assert View.of(document) == View.of(bare)


def test_the_view_parts_elisions_and_skips_noises():
    document = Document("t", "qu’il # [pi] dort", tokens=[(0, 5), (6, 7), (8, 12), (13, 17)])
    assert View.of(document).words == ["qu'", "il", "dort"]
