"""The figures of `maillon agree` as tables, each with its legend."""

from __future__ import annotations

from typing import Any

from glozz_io.pages.report import NOT_APPLICABLE, Section
from glozz_io.text.plurals import counted
from maillon.campaign.agreement.figures import KINDS, MEASURES
from maillon.campaign.agreement.links import BOTH, FIRST, SECOND

Figures = dict[str, Any]
_TITLES = ["Mention F1", "CoNLL", "LEA", "CoNLL, no singletons", "LEA, no singletons"]
_PROGRESS = ["documents", "whole", "words", "mentions", "suggested"]
_LEGENDS = {
    "By pair": "From 0 to 100, which is full agreement. In brackets, the 95% interval from "
    "documents drawn again at random. n/a: neither annotator has anything to compare.",
    "Cohen's κ": "1 is full agreement, and 0 is chance. It is on the mentions to which both gave a "
    "value. n/a: there are none, or all have the same value.",
    "Relations": "The links other than coreference that the first annotator drew, the second, and "
    "both. Two links are the same if they have one type, and join the same entities.",
    "Disagreements": "The words that both have worked through. Among them, the mentions that one "
    "lacks, or to which they gave other boundaries, antecedents (link), features or relations.",
    "Blind and assisted documents": "In brackets, the number of documents. Higher agreement with "
    "the model on assisted ones is a sign that it sways the annotators.",
    "Progress": "The documents begun, and those finished (whole). The words worked through, "
    "punctuation included, and the mentions, without expletives. Those that a model only "
    "suggested are not a person's, and are counted apart.",
    "By document, the worst first": "α is Krippendorff's, with MASI. The last columns count "
    "disagreements, as above.",
    "Differences in the text": "Where the annotators have corrected it differently. ¶ begins a "
    "turn. All the figures are on one text, which follows the majority.",
}


def headline_of(result: Figures) -> str:
    headline = (
        f"{counted(len(result['annotators']), 'annotator')}, "
        f"{counted(result['documents'], 'shared document')}. "
        f"Krippendorff's α with MASI: {figure(result, 'alpha', 1)}."
    )
    if models := " and ".join(result["models"]):
        headline += f" This is no agreement between people: only a model annotated for {models}."
    return headline


def sections_of(result: Figures) -> list[Section]:
    pairs = {" and ".join(pair["annotators"]): pair for pair in result["pairs"]}
    bias = [
        _scores(
            f"{name.capitalize()} ({group['documents']}), {side.replace('_', ' ')}", group[side]
        )
        for side in ("between_people", "with_model")
        for name, group in result["model_bias"].items()
    ]
    relations = [
        [f"{kind}, {name}", *(f"{own[k]:,}" for k in (FIRST, SECOND, BOTH)), figure(own, "f1", 100)]
        for name, pair in pairs.items()
        for kind, own in pair["relations"].items()
    ]
    by_document = [
        [*_scores(item["document"], item)[:3], figure(item, "alpha", 1), *_kinds(item)]
        for item in sorted(result["by_document"], key=lambda item: item["conll"] or 0)
    ]
    done = [[name, *(f"{own[k]:,}" for k in _PROGRESS)] for name, own in result["progress"].items()]
    tables = [
        (_TITLES, [_scores(name, pair) for name, pair in pairs.items()]),
        (["κ"], _kappas(result, pairs)),
        ([FIRST, SECOND, BOTH, "F1"], relations),
        (["words", *KINDS], [[k, f"{x['words']:,}", *_kinds(x)] for k, x in pairs.items()]),
        (_TITLES, bias),
        (_PROGRESS, done),
        ([*_TITLES[:2], "α", *KINDS], by_document),
        (
            result["annotators"],
            [_readings(x, result["annotators"]) for x in result["text_differences"]],
        ),
    ]
    return [
        Section(title, legend, ["", *header], rows)
        for (title, legend), (header, rows) in zip(_LEGENDS.items(), tables, strict=True)
    ]


def figure(figures: Figures, name: str, scale: int) -> str:
    def spelt(value: float) -> str:
        return f"{scale * value:.{1 if scale > 1 else 3}f}"

    if figures.get(name) is None:
        return NOT_APPLICABLE
    interval = figures.get("intervals", {}).get(name)
    return spelt(figures[name]) + (f" [{'–'.join(map(spelt, interval))}]" if interval else "")


def _scores(name: str, figures: Figures) -> list[str]:
    return [name, *(figure(figures, measure, 100) for measure in MEASURES)]


def _readings(difference: Figures, annotators: list[str]) -> list[str]:
    place = f"{difference['document']}, line {difference['line']}"
    if difference["kind"] == "speaker":
        place += f": who says « {difference['words']} »"
    return [place, *(difference["readings"].get(name, NOT_APPLICABLE) for name in annotators)]


def _kinds(figures: Figures) -> list[str]:
    return [f"{figures['disagreements'][kind]:,}" for kind in KINDS]


def _kappas(result: Figures, pairs: dict[str, Figures]) -> list[list[str]]:
    """A row for each feature and pair, since a scheme may have too many features for columns."""
    kappas = {name: pair["kappa"] for name, pair in pairs.items()}
    kappas |= {"mean": result["kappa"]} if len(pairs) > 1 else {}
    return [
        [f"{feature}, {name}", figure(own, feature, 1)]
        for feature in result["kappa"]
        for name, own in kappas.items()
    ]
