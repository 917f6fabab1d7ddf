"""Rules for RDNA's and gfx1250's matrix products: dense, scaled and sparse."""

from __future__ import annotations

from ...hooks import rule
from ...ir.types import FloatType, IntegerType, element_of
from ...problems import Code
from ...syntax.shape import Shape
from .elements import is_float, length
from .products import first_given, require_half_as_long, require_lane_shares, require_same_elements

_E8M0 = FloatType("f8E8M0FNU")


@rule("amdgpu.wmma")
def _dense(op: Shape) -> None:
    a, b, floats = op.type("sourceA"), op.type("sourceB"), is_float(op.type("destC"))
    if length(a) != length(b):
        raise op.error(f"source vectors have different lengths: '{a}' vs. '{b}'", Code.TYPE_MISMATCH, "sourceB")
    if is_float(a) != floats:
        kind = "float" if floats else "int"
        raise op.error(f"expected {kind} sources with {kind} destination", Code.TYPE_MISMATCH, "sourceA")
    if not is_float(a, 8) and element_of(a) is not element_of(b):
        message = f"source element types must match (except for fp8/bf8) but have '{a}' and '{b}'"
        raise op.error(message, Code.TYPE_MISMATCH, "sourceB")
    if floats and op.has("clamp"):
        raise op.error("clamp flag is not supported for float types", Code.ATTRIBUTE, "clamp")
    if floats and (flag := first_given(op, "unsignedA", "unsignedB")):
        raise op.error("unsigned flags are not supported for float types", Code.ATTRIBUTE, flag)


@rule("amdgpu.scaled_wmma")
def _scaled_shape(op: Shape) -> None:
    m = op.value("m")
    if (found := length(op.type("destC"))) != m // 2:
        raise op.error(f"expected output vector of length {m // 2} but got {found}", Code.OPERAND, "destC")
    if m == 32 and not is_float(op.type("sourceA"), 4) and not is_float(op.type("sourceB"), 4):
        raise op.error("32x16x128 only supports fp4 element types", Code.OPERAND, "sourceA")
    for name, wanted in (("sourceA", 4 * m), ("sourceB", 64)):
        if (found := length(op.type(name))) != wanted:
            raise op.error(f"for {m}x16x128, {name} must have {wanted} elements but got {found}", Code.OPERAND, name)
    if m == 32 and op.value("a_first_scale_lane"):
        raise op.error("for 32x16x128, a_first_scale_lane must be 0", Code.ATTRIBUTE, "a_first_scale_lane")


@rule("amdgpu.scaled_wmma")
def _scales(op: Shape) -> None:
    """Only 4-bit matrices take scales other than E8M0, and two such matrices take the same kind."""
    elements = {name: element_of(op.type(name)) for name in ("sourceA", "scaleA", "sourceB", "scaleB")}
    four_bit = [side for side in "AB" if is_float(elements[f"source{side}"], 4)]
    fractional = [side for side in "AB" if elements[f"scale{side}"] is not _E8M0]
    if fractional and fractional != four_bit:
        types = ", ".join(f"{name}='{element}'" for name, element in elements.items())
        message = f"invalid combination of matrix and scale types: {types}"
        raise op.error(message, Code.TYPE_MISMATCH, f"scale{fractional[0]}")


@rule("amdgpu.sparse_wmma")
def _sparse(op: Shape) -> None:
    a, b, wave = op.type("sourceA"), op.type("sourceB"), 64 if op.has("wave64") else 32
    padded = wave == 64 and op.value("k") == 32 and element_of(a) is element_of(b) is IntegerType(4)
    if not padded:
        require_half_as_long(op)
    elif length(a) != length(b):
        message = "expected dense source operand to have exactly the same the number of elements"
        raise op.error(message, Code.OPERAND, "sourceB")
    if not is_float(a) == is_float(b) == is_float(op.type("destC")):
        message = "source operand and destination operands must all be either integer or float types"
        raise op.error(message, Code.TYPE_MISMATCH, "destC")
    require_same_elements(op)
    require_lane_shares(op, "sourceB", wave)
