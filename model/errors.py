"""The errors of loading and training a model."""

from glozz_io.errors import MaillonError


class ModelError(MaillonError):
    """A model cannot be loaded, saved or trained."""
