"""A corpus's scheme, as a form."""

from __future__ import annotations

import csv
import io
from dataclasses import replace
from typing import TYPE_CHECKING

from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from glozz_io import FormatError
from glozz_io.disk.source import Source
from glozz_io.document import RelationTypes, Scheme
from glozz_io.files.document_ids import safe_id
from glozz_io.files.schemes import scheme_in
from glozz_io.messages import _, translated
from glozz_io.scheme.declaration import fault_of, shipped_scheme, to_toml
from maillon.web.served import Served
from maillon.web.site import uploads

if TYPE_CHECKING:
    from werkzeug.datastructures import MultiDict


def pages(served: Served) -> Blueprint:
    blueprint, corpus = Blueprint("scheme", __name__), served.corpus
    blueprint.add_app_template_filter(_with_commas, "with_commas")

    def in_force() -> Scheme:
        return corpus.scheme or served.assistant.scheme

    def form(scheme: Scheme, features: list[tuple[str, list[str]]], fault: str = "") -> str:
        usual = shipped_scheme().relations.coreference
        return render_template(
            "scheme.html",
            scheme=scheme,
            features=features,
            fault=fault,
            coreference=dict.fromkeys(usual + scheme.relations.coreference),
            is_given=served.location.options.scheme is not None,
        )

    def declare(scheme: Scheme) -> ResponseReturnValue:
        served.reopen(scheme=scheme)
        return redirect(url_for(".page", saved=""), 303)

    @blueprint.get("/scheme")
    def page() -> str:
        return form(in_force(), list(in_force().features.items()))

    @blueprint.post("/scheme")
    def save() -> ResponseReturnValue:
        features = _features_in(request.form)
        scheme = _scheme_in(request.form, dict(features), in_force())
        if fault := _fault_of(features) or fault_of(scheme):
            return form(scheme, features, translated(fault)), 400
        return declare(scheme)

    @blueprint.get("/scheme.toml")
    def download() -> Response:
        content = io.BytesIO(to_toml(in_force()).encode())
        return send_file(content, "text/plain", as_attachment=True, download_name="scheme.toml")

    @blueprint.post("/scheme.toml")
    def load() -> ResponseReturnValue:
        try:
            for upload in uploads():
                source = Source(safe_id(upload.name), upload.data, None, served.location.options)
                return declare(scheme_in(source))
            fault = _("Choose the file of a scheme.")
        except FormatError as error:
            fault = translated(error)
        return form(in_force(), list(in_force().features.items()), fault), 400

    return blueprint


def _features_in(form: MultiDict[str, str]) -> list[tuple[str, list[str]]]:
    rows = zip(form.getlist("feature"), form.getlist("values"), strict=False)
    return [(name.strip(), _listed(values)) for name, values in rows if name.strip()]


def _scheme_in(form: MultiDict[str, str], features: dict[str, list[str]], before: Scheme) -> Scheme:
    relations = RelationTypes(
        form.getlist("coreference"),
        form.get("bridging", "").strip(),
        form.get("pronoun_bridging", "").strip(),
        form.get("member", "").strip(),
        _listed(form.get("other", "")),
    )
    return replace(
        before,
        types=_listed(form.get("types", "")),
        chain_speakers="chain_speakers" in form,
        features=features,
        bookkeeping=_listed(form.get("bookkeeping", "")),
        relations=relations,
    )


def _fault_of(features: list[tuple[str, list[str]]]) -> str | None:
    names = [name for name, _values in features]
    twice = next((name for name in names if names.count(name) > 1), None)
    return twice and _("Two features are called “{name}”. Rename one.", name=twice)


def _listed(typed: str) -> list[str]:
    """A value that has a comma of its own stands in quotes."""
    cells = next(csv.reader([" ".join(typed.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def _with_commas(values: list[str]) -> str:
    quoted = ('"' + x.replace('"', '""') + '"' if {",", '"'} & {*x} else x for x in values)
    return ", ".join(quoted)
