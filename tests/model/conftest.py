import pytest
import torch
from samples import campaign

import model
from model.heads.antecedents import ScorerSettings


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A random BERT in a local folder, as `--encoder` takes one."""
    import transformers
    from tokenizers import Tokenizer, models

    words = sorted({word for document in campaign(8) for word in document.text.split()})
    vocabulary = {word: n for n, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *words])}
    folder = tmp_path_factory.mktemp("encoder")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]")),
        unk_token="[UNK]",
        cls_token="[CLS]",
        sep_token="[SEP]",
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder, tmp_path_factory):
    """Three small layers that have seen too little, and so have much to learn."""
    folder = tmp_path_factory.mktemp("tiny")
    options = {"encoder": tiny_encoder, "layers": 3, "epochs": 1, "quiet": True}
    model.train(campaign(10, seed=7), campaign(1, seed=8), folder, **options)
    return folder


@pytest.fixture
def quick_training(monkeypatch):
    """A small scorer and high rates, without bfloat16, which only slows small products."""
    scorer = ScorerSettings(keep=8, hidden=32, cues=True)
    monkeypatch.setattr("model.presets.default.related.NEW_SCORER", scorer)
    monkeypatch.setattr("model.presets.default.joint_stage.WARM_UP", 10)
    monkeypatch.setattr("model.presets.default.joint_stage.HEAD_RATE", 3e-3)
    monkeypatch.setattr("model.network.hardware.has_fast_bfloat16", lambda _: False)
