"""The figures of `maillon agree` as tables, each with its legend."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any

from glozz_io.messages import FRENCH, _, language, ngettext, pgettext
from glozz_io.pages.report import NOT_APPLICABLE, Section
from maillon.campaign.agreement.disagreements import KINDS, kind_titles, query
from maillon.campaign.agreement.figures import MEASURES
from maillon.campaign.agreement.links import BOTH, FIRST, SECOND

Figures = dict[str, Any]


def headline_of(result: Figures) -> str:
    headline = _(
        "{annotators}, {documents}. Krippendorff's α with MASI: {alpha}.",
        annotators=ngettext("{count} annotator", "{count} annotators", len(result["annotators"])),
        documents=ngettext(
            "{count} shared document", "{count} shared documents", result["documents"]
        ),
        alpha=figure(result, "alpha", 1),
    )
    if result["models"]:
        headline += " " + _(
            "This is no agreement between people: only a model annotated for {names}.",
            names=_listed(result["models"]),
        )
    return headline


def warnings_of(result: Figures) -> list[str]:
    warnings = []
    if not result["documents"]:
        warnings.append(_("no two annotators have worked on the same stretch of a document yet"))
    if accepted := result["accepted"]:
        warning = _(
            "{names} have kept nearly all that the model suggests ({shares} of their mentions). If "
            "they accepted it without checking, their agreement says nothing of the guidelines. "
            "Compare them on blind documents.",
            names=_listed(accepted),
            shares=_listed(f"{share:.0%}" for share in accepted.values()),
        )
        warnings.append(warning)
    return warnings


def sections_of(result: Figures) -> list[Section]:
    pairs = {_listed(pair["annotators"]): pair for pair in result["pairs"]}
    return [
        _by_pair(pairs),
        _kappas(result, pairs),
        _relations(pairs),
        _disagreements(pairs),
        _blind_and_assisted(result["model_bias"]),
        _progress(result["progress"]),
        _by_document(result["by_document"]),
        _text_differences(result["text_differences"], result["annotators"]),
    ]


def figure(figures: Figures, name: str, scale: int) -> str:
    def spelt(value: float) -> str:
        return _in_this_language(f"{scale * value:.{1 if scale > 1 else 3}f}")

    if figures.get(name) is None:
        return NOT_APPLICABLE
    interval = figures.get("intervals", {}).get(name)
    return spelt(figures[name]) + (f" [{'–'.join(map(spelt, interval))}]" if interval else "")


def _by_pair(pairs: dict[str, Figures]) -> Section:
    legend = _(
        "From 0 to 100, which is full agreement. In brackets, the 95% interval from documents "
        "drawn again at random. n/a: neither annotator has anything to compare."
    )
    rows = [_scores(name, pair) for name, pair in pairs.items()]
    return Section(_("By pair"), legend, _score_titles(), rows)


def _kappas(result: Figures, pairs: dict[str, Figures]) -> Section:
    """A row for each feature and pair, since a scheme may have too many features for columns."""
    legend = _(
        "1 is full agreement, and 0 is chance. It is on the mentions to which both gave a value. "
        "n/a: there are none, or all have the same value."
    )
    kappas = {name: pair["kappa"] for name, pair in pairs.items()}
    kappas |= {_("mean"): result["kappa"]} if len(pairs) > 1 else {}
    rows = [
        [f"{feature}, {name}", figure(own, feature, 1)]
        for feature in result["kappa"]
        for name, own in kappas.items()
    ]
    return Section(_("Cohen's κ"), legend, ["", "κ"], rows)


def _relations(pairs: dict[str, Figures]) -> Section:
    legend = _(
        "The links other than coreference that the first annotator drew, the second, and both. "
        "Two links are the same if they have one type, and join the same entities."
    )
    sides = {
        FIRST: pgettext("agreement", "first"),
        SECOND: pgettext("agreement", "second"),
        BOTH: pgettext("agreement", "both"),
    }
    rows = [
        [f"{kind}, {name}", *(_count(own[side]) for side in sides), figure(own, "f1", 100)]
        for name, pair in pairs.items()
        for kind, own in pair["relations"].items()
    ]
    return Section(_("Relations"), legend, ["", *sides.values(), "F1"], rows)


def _disagreements(pairs: dict[str, Figures]) -> Section:
    legend = _(
        "The words that both have worked through. Among them, the mentions that one lacks, or to "
        "which they gave other boundaries, antecedents (link), features or relations."
    )
    section = Section(_("Disagreements"), legend, ["", pgettext("agreement", "words")])
    section.header += kind_titles().values()
    for name, pair in pairs.items():
        _add_counts(section, [name, _count(pair["words"])], pair, pair=tuple(pair["annotators"]))
    return section


def _blind_and_assisted(bias: Figures) -> Section:
    legend = _(
        "In brackets, the number of documents. Higher agreement with the model on assisted ones is "
        "a sign that it sways the annotators."
    )
    section = Section(_("Blind and assisted documents"), legend, _score_titles())
    if bias:
        blind, assisted = bias["blind"], bias["assisted"]
        few, others = blind["documents"], assisted["documents"]
        section.rows = [
            _scores(_("Blind ({count}), between people", count=few), blind["between_people"]),
            _scores(
                _("Assisted ({count}), between people", count=others), assisted["between_people"]
            ),
            _scores(_("Blind ({count}), with model", count=few), blind["with_model"]),
            _scores(_("Assisted ({count}), with model", count=others), assisted["with_model"]),
        ]
    return section


def _progress(by_annotator: Figures) -> Section:
    legend = _(
        "The documents begun, and those finished (whole). The words worked through, punctuation "
        "included, and the mentions, without expletives. Those that a model only suggested are not "
        "a person's, and are counted apart."
    )
    columns = {
        "documents": pgettext("agreement", "documents"),
        "whole": pgettext("agreement", "whole"),
        "words": pgettext("agreement", "words"),
        "mentions": pgettext("agreement", "mentions"),
        "suggested": pgettext("agreement", "suggested"),
    }
    rows = [[name, *(_count(own[key]) for key in columns)] for name, own in by_annotator.items()]
    return Section(_("Progress"), legend, ["", *columns.values()], rows)


def _by_document(documents: list[Figures]) -> Section:
    legend = _("α is Krippendorff's, with MASI. The last columns count disagreements, as above.")
    header = [*_score_titles()[:3], "α", *kind_titles().values()]
    section = Section(_("By document, the worst first"), legend, header)
    for own in sorted(documents, key=lambda own: own["conll"] or 0):
        cells = [*_scores(own["document"], own)[:3], figure(own, "alpha", 1)]
        _add_counts(section, cells, own, document=own["document"])
    return section


def _text_differences(differences: list[Figures], annotators: list[str]) -> Section:
    legend = _(
        "Where the annotators have corrected it differently. ¶ begins a turn. All the figures are "
        "on one text, which follows the majority."
    )
    section = Section(_("Differences in the text"), legend, ["", *annotators])
    for own in differences:
        place = _("{document}, line {line}", document=own["document"], line=own["line"])
        if own["kind"] == "speaker":
            place = _("{place}: who says « {words} »", place=place, words=own["words"])
        section.rows.append([place, *(own["readings"].get(x, NOT_APPLICABLE) for x in annotators)])
    return section


def _add_counts(section: Section, cells: list[str], figures: Figures, **filters: Any) -> None:
    """A row that ends with the counts of disagreements, each of which leads to them."""
    for kind in KINDS:
        if count := figures["disagreements"][kind]:
            section.links[len(section.rows), len(cells)] = query(kind, **filters)
        cells.append(_count(count))
    section.rows.append(cells)


def _score_titles() -> list[str]:
    return ["", _("Mention F1"), "CoNLL", "LEA", _("CoNLL, no singletons"), _("LEA, no singletons")]


def _scores(name: str, figures: Figures) -> list[str]:
    return [name, *(figure(figures, measure, 100) for measure in MEASURES)]


def _count(number: int) -> str:
    return _in_this_language(f"{number:,}")


def _in_this_language(number: str) -> str:
    return number.translate({ord(","): "\u202f", ord("."): ","}) if language() == FRENCH else number


def _listed(names: Iterable[str]) -> str:
    return reduce(lambda a, b: _("{first} and {second}", first=a, second=b), names)
