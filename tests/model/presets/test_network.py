import numpy as np
import torch
from samples import DIALOGUE, rich_document
from tokenizers import Tokenizer, models, pre_tokenizers

from glozz_io import Document
from model.architectures.default.pretrained import load_encoder
from model.architectures.paper.network import PaperNetwork, PaperSettings
from model.architectures.paper.span_lstm import SpanLSTM
from model.architectures.paper.words import Vocabulary
from model.inputs.pair_features import bucket
from model.inputs.view import View
from model.inputs.windows import POSITIONS, Window
from model.network.torch_operations import TorchOperations


def test_our_transformer_computes_what_transformers_does(tiny_encoder):
    import transformers

    ours, _ = load_encoder(TorchOperations(), tiny_encoder, 3, [])
    theirs = transformers.AutoModel.from_pretrained(tiny_encoder).eval()
    windows = []
    for subwords in ([1, 5, 9, 4, 2], [1, 7, 2]):
        words = range(len(subwords))
        windows.append(Window(words, words, subwords, [0] * len(words), list(words), list(words)))
    expected = [theirs(torch.tensor([w.subwords])).last_hidden_state[0] for w in windows]
    torch.testing.assert_close(ours.read(windows), torch.cat(expected), atol=1e-5, rtol=1e-4)


def test_the_vocabulary_keeps_what_french_needs_and_spells_it_as_before(tiny_encoder, tmp_path):
    import transformers

    pieces = ["<unk>", "▁", "▁gare", "▁Xyl", "ophonik", "▁вокзал", "駅", *"abcdeghiklnoprxyX"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="<unk>"
    ).save_pretrained(tmp_path)
    source = transformers.AutoModel.from_pretrained(tiny_encoder)
    source.save_pretrained(tmp_path)
    ours, pruned = load_encoder(TorchOperations(), str(tmp_path), 1, ["Xylophonik"])
    assert set(pieces) - set(pruned.get_vocab()) == {"▁вокзал", "駅"}
    for word in ("gare", "Xylophonik", "abc"):
        before = source.embeddings.word_embeddings.weight[tokenizer.encode(word).ids]
        assert torch.equal(ours.subwords[pruned.encode(word).ids], before)


def test_padding_changes_nothing_in_the_bilstm():
    torch.manual_seed(0)
    lstm, sequences = SpanLSTM(5, 4, 0.0), torch.randn(2, 7, 5)
    padded, alone = (
        lstm(sequences, torch.tensor([7, 4])),
        lstm(sequences[1:, :4], torch.tensor([4])),
    )
    torch.testing.assert_close(padded[1, :4], alone[0])


@torch.no_grad()
def test_sharing_between_spans_is_exact():
    view = View.of(Document("t", DIALOGUE))
    sizes = PaperSettings(vector_size=8, hidden=6, span_size=10)
    encoder = PaperNetwork(TorchOperations(), Vocabulary(["gare"], [], "aeiou"), sizes, {}).encoder
    states, spans = encoder.word_states(view), view.candidates(0, len(view))
    torch.testing.assert_close(
        encoder.encode_every_span(states, torch.from_numpy(spans)),
        encoder(states, spans),
        atol=1e-4,
        rtol=1e-4,
    )


def test_the_paper_network_has_the_papers_sizes():
    network = PaperNetwork(TorchOperations(), Vocabulary([], [], ""), PaperSettings(), {})
    encoder, scorer = network.encoder, network.scorer
    assert (encoder.words.size, encoder.words.gru.hidden_size, encoder.size) == (350, 150, 500)
    # r, two heads over [w, h], c, and the length feature
    assert encoder.out.parts[1].parts[0].weight.shape[1] == 1200 + 2 * (350 + 600) + 600 + 20
    assert (scorer.settings.reach, scorer.settings.keep, scorer.gate.weight.shape[1]) == (
        100,
        25,
        1000,
    )


def test_distances_fall_into_lees_buckets():
    distances = np.array([0, 4, 5, 7, 8, 15, 16, 32, 63, 64, 9999])
    assert bucket(distances, 10).tolist() == [0, 4, 5, 5, 6, 6, 7, 8, 8, 9, 9]


def test_windows_cover_any_text_once(shipped):
    view = View.of(Document("t", "a" * 500 + " oui\n" * 300 + "anticonstitutionnellement " * 300))
    windows = shipped.predictor.engine.network.encoder.windows(view)
    assert [word for window in windows for word in window.core] == list(range(len(view)))
    assert max(len(window.subwords) for window in windows) <= POSITIONS


def test_the_view_holds_no_annotation():
    document = rich_document()
    bare = Document("other", document.text, document.utterances, document.tokens)
    assert View.of(document) == View.of(bare)


def test_the_view_parts_elisions_and_skips_noises():
    document = Document("t", "qu’il # [pi] dort", tokens=[(0, 5), (6, 7), (8, 12), (13, 17)])
    assert View.of(document).words == ["qu'", "il", "dort"]
