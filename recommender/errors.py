"""The errors of serving."""

from glozz_io import MaillonError


class RequestError(MaillonError):
    """A request is malformed, or names a layer that cannot take suggestions."""


class StoreError(MaillonError):
    """The server's data folder cannot be read or written."""


class BusyError(MaillonError):
    """Too many requests are waiting."""
