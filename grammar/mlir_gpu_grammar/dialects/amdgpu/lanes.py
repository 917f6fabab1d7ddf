"""Rules for moving values between lanes."""

from __future__ import annotations

from ...hooks import rule
from ...ir.attributes import UNIT, ArrayAttr, IntegerAttr
from ...ir.types import element_of
from ...problems import Code
from ...syntax.shape import Shape
from .elements import element_width


@rule("amdgpu.dpp")
def _permutation(op: Shape) -> None:
    source = op.type("src")
    if element_of(source) is source and element_width(source) > 64 and not op.since("2026-08"):
        raise op.error("integer and floating point types larger than 64 bits are not supported", Code.OPERAND, "src")
    kind, argument = op.value("kind"), op.attributes.get("permArgument")
    at = "permArgument" if argument else "kind"
    if kind == "quad_perm":
        if not isinstance(argument, ArrayAttr) or len(argument.value) != 4:
            raise op.error("quad_perm attribute must have exactly 4 elements", Code.ATTRIBUTE, at)
        if not all(isinstance(lane, IntegerAttr) and 0 <= lane.value <= 3 for lane in argument.value):
            raise op.error("Each element of quad_perm must be in the range [0, 3]", Code.ATTRIBUTE, at)
    elif kind in ("row_shl", "row_shr", "row_ror"):
        if argument is None:
            raise op.error(f"Attribute '{kind}' value not specified", Code.ATTRIBUTE, at)
        if isinstance(argument, IntegerAttr) and not 1 <= argument.value <= 15:
            raise op.error("Attribute value must be between 1 and 15", Code.ATTRIBUTE, at)
    elif argument not in (None, UNIT):
        raise op.error("Expected unit attribute for permArgument, but found non-trivial argument", Code.ATTRIBUTE, at)


@rule("amdgpu.permlane_swap")
def _row_length(op: Shape) -> None:
    if op.value("row_length") not in (16, 32):
        raise op.error("row_length attribute must either be 16 or 32.", Code.ATTRIBUTE, "row_length")
