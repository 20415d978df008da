"""The Jinja templates. Each page carries its stylesheet and script, so it is a single file."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from glozz_io.disk.safe_xml import xml_safe

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: object) -> str:
    return xml_safe(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("glozz_io.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    return environment
