"""Starting the default network from a pretrained encoder."""

from __future__ import annotations

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import ByteLevel

from glozz_io.text.tokeniser import normalise
from model.architectures.default.torch_transformer import (
    ForeignTransformer,
    TorchEncoder,
    TorchTransformer,
)
from model.architectures.default.transformer import BERT_NAMES, TransformerSettings
from model.errors import ModelError
from model.inputs.windows import POSITIONS
from model.network.torch_operations import TorchOperations

COMMON_WORDS = 150_000
CAPITALISED_WORDS = 60_000
_BERT_SHAPED = ("bert", "roberta", "xlm-roberta", "camembert")


@dataclass
class Source:
    """A Hugging Face encoder, cut short, with the vocabulary that French needs."""

    config: Any
    settings: TransformerSettings
    tokenizer: Tokenizer
    rows: list[int]
    """For each subword, its number in the whole vocabulary."""
    is_bert: bool

    @property
    def first_position(self) -> int:
        return 0 if self.config.model_type == "bert" else int(self.config.pad_token_id) + 1


def load_encoder(
    ops: TorchOperations, name: str, layers: int, words: Iterable[str]
) -> tuple[TorchEncoder, Tokenizer]:
    import transformers

    source = describe_encoder(name, layers, words)
    with _explaining_failure(name):
        theirs = transformers.AutoModel.from_pretrained(
            name, config=source.config, trust_remote_code=False
        )
    if not source.is_bert:
        return ForeignTransformer(ops, source.settings, theirs), source.tokenizer
    transformer = TorchTransformer(ops, source.settings)
    _copy_weights(theirs, transformer, source.rows, source.first_position)
    return transformer, source.tokenizer


def public_name(name: str) -> str:
    """For a manifest, which must not hold a path of the machine that trained it."""
    return Path(name).name if Path(name).is_dir() else name


def weights_file(name: str) -> Path:
    from transformers.utils import SAFE_WEIGHTS_NAME, cached_file

    with _explaining_failure(name):
        return Path(str(cached_file(name, SAFE_WEIGHTS_NAME)))


def describe_encoder(name: str, layers: int, words: Iterable[str]) -> Source:
    config, wrapper = _download(name, layers)
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if isinstance(tokenizer.pre_tokenizer, ByteLevel):
        tokenizer.pre_tokenizer = ByteLevel(add_prefix_space=True)  # words are spelt one by one
    is_bert = config.model_type in _BERT_SHAPED and config.hidden_act == "gelu"
    rows = list(range(tokenizer.get_vocab_size()))
    if is_bert:
        tokenizer, rows = _prune(tokenizer, words)
    start, separator, unknown = (
        (token and tokenizer.token_to_id(token)) or 0
        for token in (wrapper.cls_token, wrapper.sep_token or wrapper.eos_token, wrapper.unk_token)
    )
    settings = TransformerSettings(
        vocabulary=len(rows),
        positions=POSITIONS,
        width=config.hidden_size,
        heads=config.num_attention_heads,
        inner=getattr(config, "intermediate_size", 0),
        layers=layers,
        epsilon=getattr(config, "layer_norm_eps", 0.0),
        start_token=start,
        separator_token=separator,
        unknown_token=unknown,
    )
    return Source(config, settings, tokenizer, rows, is_bert)


def _download(name: str, layers: int) -> tuple[Any, Any]:
    """The configuration, cut short, and the tokenizer. No code of the model's own is run."""
    import transformers  # slow to import

    transformers.logging.set_verbosity_error()  # or it lists each weight of the layers left out
    with _explaining_failure(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder or not hasattr(config, "num_hidden_layers"):
        raise _unusable(name, f"a model of type {config.model_type} is not an encoder.")
    if getattr(config, "max_position_embeddings", math.inf) < POSITIONS + 2:
        raise _unusable(name, f"it cannot read the {POSITIONS} subwords of a window at once.")
    if not 0 < layers <= config.num_hidden_layers:
        raise ModelError(f'"{name}" has {config.num_hidden_layers} layers. Lower --layers.')
    config.num_hidden_layers = layers
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
    with _explaining_failure(name):
        wrapper = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not hasattr(wrapper, "backend_tokenizer"):
        raise _unusable(name, "it has no tokenizer.json, which Maillon needs.")
    return config, wrapper


@contextmanager
def _explaining_failure(name: str) -> Iterator[None]:
    """The errors by which transformers reports missing files, unknown types and missing extras."""
    try:
        yield
    except (OSError, ValueError, ImportError) as error:
        raise _unusable(name, str(error).strip().partition("\n")[0]) from error


def _unusable(name: str, cause: str) -> ModelError:
    return ModelError(
        f'Cannot use the encoder "{name}": {cause} '
        "Check the name and the network, or give --encoder another name or a local folder."
    )


@torch.no_grad()
def _copy_weights(
    source: Any, ours: TorchTransformer, rows: list[int], first_position: int
) -> None:
    embeddings = source.embeddings
    positions = embeddings.position_embeddings.weight[first_position:][:POSITIONS]
    ours.subwords.copy_(embeddings.word_embeddings.weight[rows])
    ours.positions.copy_(positions + embeddings.token_type_embeddings.weight[0])
    for part, stacked in matching_parts(ours, source):
        part.weight.copy_(torch.cat([theirs.weight for theirs in stacked]))
        part.bias.copy_(torch.cat([theirs.bias for theirs in stacked]))


def matching_parts(ours: TorchTransformer, bert: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each of our projections and norms, with the modules of a `BertModel` that it stacks."""
    yield ours.norm, [bert.embeddings.LayerNorm]
    for layer, theirs in zip(ours.layers, bert.encoder.layer, strict=True):
        for name, paths in BERT_NAMES.items():
            yield getattr(layer, name), [theirs.get_submodule(path) for path in paths]


def _prune(tokenizer: Tokenizer, words: Iterable[str]) -> tuple[Tokenizer, list[int]]:
    """Keep the pieces of common French words and of `words`, and every Latin character.

    Only a unigram vocabulary can lose pieces and still spell the other words as before.
    """
    import wordfreq

    description = json.loads(tokenizer.to_str())
    if description["model"]["type"] != "Unigram":
        return tokenizer, list(range(tokenizer.get_vocab_size()))
    common = [normalise(word) for word in wordfreq.top_n_list("fr", COMMON_WORDS)]
    needed = [*words, *common, *(word.capitalize() for word in common[:CAPITALISED_WORDS])]
    kept = {n for word in set(needed) for n in tokenizer.encode(word).ids}
    kept |= {token["id"] for token in description["added_tokens"]}
    pieces = description["model"]["vocab"]
    kept |= {n for n, (piece, _) in enumerate(pieces) if _is_basic(piece.lstrip("▁"))}
    rows = sorted(n for n in kept if n < len(pieces))
    description["model"]["vocab"] = [pieces[n] for n in rows]
    description["model"]["unk_id"] = rows.index(description["model"]["unk_id"])
    # Without added tokens, a user's "</s>" is only text.
    description["added_tokens"], description["post_processor"] = [], None
    return Tokenizer.from_str(json.dumps(description)), rows


def _is_basic(piece: str) -> bool:
    if len(piece) != 1:
        return not piece or (piece.isascii() and piece.isdigit())
    is_mark = "\u2000" <= piece <= "\u20c0"  # punctuation and currencies
    return piece < "\u0250" or is_mark or "LATIN" in unicodedata.name(piece, "")
