"""Rules for the dot product of packed values."""

from __future__ import annotations

from ...hooks import rule
from ...ir.types import F32, I16, I32, Type, element_of
from ...problems import Code
from ...syntax.shape import Shape
from .elements import is_float
from .products import first_given, require_same_elements


@rule("amdgpu.dot")
def _dot(op: Shape) -> None:
    require_same_elements(op)
    element, accumulator = element_of(op.type("sourceA")), op.type("destC")
    kind, allowed = _accumulators(element)
    if accumulator not in allowed:
        message = f"expected {' or '.join(map(str, allowed))} accumulator for {kind} sources"
        raise op.error(message, Code.TYPE_MISMATCH, "destC")
    flag = first_given(op, "unsignedA", "unsignedB")
    if flag and is_float(element):
        raise op.error("unsignedA/unsignedB are only valid for integer source types", Code.ATTRIBUTE, flag)
    if element is I16 and op.has("unsignedA") != op.has("unsignedB"):
        raise op.error("mixed-sign dot is not supported for 16-bit integer sources", Code.ATTRIBUTE, flag)
    if op.has("clamp") and (accumulator is element or kind == "fp8"):
        raise op.error("clamp is not supported for this (source, accumulator) combination", Code.ATTRIBUTE, "clamp")


def _accumulators(element: Type) -> tuple[str, tuple[Type, ...]]:
    """What messages call such sources, and the types that their products add up in."""
    if not is_float(element):
        return "integer", (I32,)
    return ("fp8", (F32,)) if is_float(element, 8) else (element.text, (F32, element))
