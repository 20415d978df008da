"""What this machine's processor does well."""

from __future__ import annotations

from functools import cache

import torch

from model.errors import ModelError


@cache
def has_fast_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    # Without these instructions bfloat16 is emulated, and slower than float32.
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def reduced_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device.type))


def choose_device(name: str) -> torch.device:
    if name.partition(":")[0] not in ("cpu", "cuda"):
        raise ModelError(f'"{name}" is not a device. Give --device cpu or --device cuda.')
    if name != "cpu" and not torch.cuda.is_available():
        raise ModelError("torch finds no CUDA device on this machine. Give --device cpu.")
    return torch.device(name)
