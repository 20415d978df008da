"""Percent-escapes for the few characters that a format reserves. Accents stay readable."""

from __future__ import annotations

import re


def percent_escaped(text: str, reserved: re.Pattern[str]) -> str:
    return reserved.sub(lambda match: "".join(f"%{b:02X}" for b in match[0].encode()), text)
