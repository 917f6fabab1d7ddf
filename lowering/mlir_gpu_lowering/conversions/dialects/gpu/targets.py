"""What the conversions ask about the chip."""

from __future__ import annotations

import re

from ...converter import Converter
from ..amdgpu.chips import targets

WARP_SIZE = 32  # on NVIDIA chips; an AMD wave has as many lanes, or twice as many


def on_amd(converter: Converter) -> bool:
    return converter.module.vendor == "amd"


def most_lanes(converter: Converter) -> int:
    return 2 * WARP_SIZE if on_amd(converter) else WARP_SIZE


def is_known_to_be(converter: Converter, amd_chips: str) -> bool:
    """Without a target it is not, so that the IR suits every chip."""
    return on_amd(converter) and converter.module.chip is not None and targets(converter, amd_chips)


def has_redux(converter: Converter) -> bool:
    """It came with Ampere. Without a target, the back end picks a chip that has it."""
    number = re.match(r"sm_(\d+)", converter.module.chip or "")
    return not on_amd(converter) and (not number or int(number[1]) >= 80)
