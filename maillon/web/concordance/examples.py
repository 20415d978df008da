"""The page of examples, to copy into a paper."""

from __future__ import annotations

from flask import Blueprint, render_template, request
from markupsafe import Markup

from maillon.concordance.examples import as_html, as_latex, as_text, example_of, html_of
from maillon.web.concordance.address import Address
from maillon.web.concordance.edits import ticks_in_form
from maillon.web.concordance.searchable import Searchable
from maillon.web.concordance.shown import ready

MOST_EXAMPLES = 200


def pages(searchable: Searchable) -> Blueprint:
    blueprint = Blueprint("examples", __name__, url_prefix="/examples")

    @blueprint.route("/", methods=["GET", "POST"])
    def page() -> str:
        """It changes nothing. A form posts to it, since many ticks fit in no address."""
        address = Address.of(request.values)
        hits = ready(searchable, address.columns)[0].find(address.query)
        ticks = ticks_in_form(searchable, address)
        wanted = [(tick.document, tick.target.span) for tick in ticks[:MOST_EXAMPLES]]
        by_place = {(hit.document.id, hit.span): hit for hit in hits}
        with_every_chain = "every" in request.values
        first = max(1, request.values.get("first", 1, type=int))
        examples = [example_of(by_place[at], with_every_chain) for at in wanted if at in by_place]
        options = "first", "every"
        return render_template(
            "concordance/examples.html",
            address=address,
            sent=[field for field in request.values.items(multi=True) if field[0] not in options],
            first=first,
            with_every_chain=with_every_chain,
            shown=[(Markup(html_of(own)), own.has_suggestions) for own in examples],
            asked=len(ticks),
            html=as_html(examples, first),
            text=as_text(examples, first),
            latex=as_latex(examples),
        )

    return blueprint
