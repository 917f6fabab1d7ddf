"""What AMD calls the floats of 8 bits or fewer."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import Type, element_of

from ....ir import LoweringError
from ...converter import Converter
from .chips import require, require_target

# The Open Compute formats, in the order of their numbers in the instructions that take any of them.
OPEN_FORMATS = {"f8E4M3FN": "fp8", "f8E5M2": "bf8", "f6E2M3FN": "fp6", "f6E3M2FN": "bf6", "f4E2M1FN": "fp4"}
_GFX942_FORMATS = {"f8E4M3FNUZ": "fp8", "f8E5M2FNUZ": "bf8"}


def format_name(type_: Type) -> str:
    if (element := element_of(type_).text) not in OPEN_FORMATS:
        raise LoweringError(f"no chip has this instruction for '{element}'")
    return OPEN_FORMATS[element]


def format_number(type_: Type) -> int:
    return list(OPEN_FORMATS.values()).index(format_name(type_))


def native_name(converter: Converter, type_: Type) -> str:
    """For the instructions that came with gfx942, whose 8-bit floats are not those of later chips."""
    if (element := element_of(type_).text) in _GFX942_FORMATS:
        require(converter, "942", f"'{element}'")
        return _GFX942_FORMATS[element]
    require_target(converter, "the format of 8-bit floats", "gfx950")
    require(converter, "950 1200-", f"'{element}'")
    return format_name(type_)
