"""Running the shipped parser, beside a model on the same trunk or by itself."""

from __future__ import annotations

from functools import cache, partial

from tokenizers import Tokenizer

from glozz_io import Document
from model import storage
from model.engines import threads
from model.engines.int8_transformer import Int8Trunk, shared_trunk
from model.engines.numpy_network import load_network
from model.engines.numpy_operations import NumpyOperations
from model.engines.state_cache import KeptStates
from model.heads.bridging import BridgingNetwork
from model.inputs.view import View, WordSpan
from model.inputs.windows import Window, cut_windows
from model.shipped import BRIDGING, PARSER
from model.syntax.labels import Tag
from model.syntax.network import SyntaxNetwork
from model.syntax.parse import Parse
from model.syntax.phrases import Phrase, add_syntax, phrase_of, words_read_for


@cache
def shipped_trunk() -> tuple[Int8Trunk, Tokenizer]:
    encoder = load_network(storage.load(storage.SHIPPED)[0]).encoder
    return shared_trunk(encoder.transformer), encoder.tokenizer


def parse_beside(trunk: Int8Trunk, windows: list[Window], kept: KeptStates | None) -> Parse | None:
    """None unless this is the trunk that the parser learned on."""
    return _parse(trunk, windows, kept) if trunk.key == _parser()[1] else None


def parse_alone(view: View, kept: KeptStates | None = None) -> Parse:
    """It runs the shipped trunk, which takes about as long as a model does."""
    trunk, tokenizer = shipped_trunk()
    windows = cut_windows(view, tokenizer, trunk.weights.settings.special_tokens)
    return _parse(trunk, windows, kept)


def _parse(trunk: Int8Trunk, windows: list[Window], kept: KeptStates | None) -> Parse:
    keep = partial(kept.get, trunk.key + _weights_key()) if kept else None
    return Parse(_parser()[0], windows, partial(trunk, kept=kept), bridging_network()[0], keep)


@cache
def _weights_key() -> str:
    return "".join(map(storage.weights_sha256, (PARSER, BRIDGING)))


def fill_in_syntax(document: Document) -> None:
    """Gives a main word, a category and a function to the mentions that lack them."""
    if bare := [m for m in document.mentions if not m.is_parsed]:
        view = View.of(document)
        parse = parse_alone(view)

        def phrases(spans: list[WordSpan]) -> list[Phrase]:
            list(threads.pool().map(parse.read, parse.missing(map(words_read_for, spans))))
            return [phrase_of(view, parse, span) for span in spans]

        add_syntax(bare, view, phrases)


def proper_names(view: View) -> set[int]:
    """The places of the words that the parser takes for names."""
    parse = parse_alone(view)
    list(threads.pool().map(parse.read, parse.missing([range(len(view))] if len(view) else [])))
    return {place for place, tag in enumerate(parse.tags) if tag is Tag.NAME}


@cache
def bridging_network() -> tuple[BridgingNetwork, str]:
    """With the key of the mention vectors that it can read."""
    stored = storage.load(BRIDGING)[0]
    network = BridgingNetwork(NumpyOperations(), stored.settings["width"], stored.settings["size"])
    network.load(stored)
    return network, stored.settings["vectors"]


@cache
def _parser() -> tuple[SyntaxNetwork, str]:
    stored = storage.load(PARSER)[0]
    network = SyntaxNetwork(NumpyOperations(), stored.settings["width"])
    network.load(stored)
    return network, stored.settings["trunk"]
