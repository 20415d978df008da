"""The gender of common first names, which the networks know poorly: they take Marie for a man."""

from __future__ import annotations

from functools import cache

from glozz_io.text.tokeniser import normalise


def gender_of_first_name(word: str) -> str:
    """M or F. Empty for a word that is no first name, or that both bear, as "Claude"."""
    return _genders().get(_plain(word), "")


def is_first_name(word: str) -> bool:
    return _plain(word) in _genders()


def _plain(name: str) -> str:
    return normalise(name).lower().replace("-", "")


@cache
def _genders() -> dict[str, str]:
    from faker.providers.person import fr_BE, fr_CA, fr_CH, fr_FR

    lists = fr_BE.Provider, fr_CA.Provider, fr_CH.Provider, fr_FR.Provider
    men = {_plain(name) for own in lists for name in own.first_names_male}
    women = {_plain(name) for own in lists for name in own.first_names_female}
    return dict.fromkeys(men, "M") | dict.fromkeys(women, "F") | dict.fromkeys(men & women, "")
