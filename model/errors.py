"""The errors of loading and training a model."""

from importlib import import_module
from importlib.util import find_spec

from glozz_io.errors import MaillonError


class ModelError(MaillonError):
    """A model cannot be loaded, saved or trained."""


NEEDS_TORCH = (
    "Learning needs torch and transformers, which are not installed. torch has no release for "
    "Intel Macs or for Windows on ARM: there, learn on another machine, and copy the model's "
    "folder back. Anywhere else, run: pip install torch transformers wordfreq"
)


def has_torch() -> bool:
    """Without importing it, which takes seconds."""
    try:
        return find_spec("torch") is not None
    except ImportError:
        return False


def require_torch() -> None:
    try:
        import_module("torch")
    except ImportError as error:
        raise ModelError(NEEDS_TORCH) from error
