"""The kinds of model. Each is one object that builds its network and lists its stages."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from model.errors import require_torch

if TYPE_CHECKING:
    from model.presets.preset import Preset


def find_preset(name: str) -> Preset[Any]:
    """Presets are imported on demand, since they bring torch."""
    require_torch()
    preset: Preset[Any] = import_module(f"{__name__}.{name}.preset").PRESET
    return preset
