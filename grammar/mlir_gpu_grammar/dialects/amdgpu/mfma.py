"""Rules for CDNA's matrix products, dense and sparse."""

from __future__ import annotations

from ...hooks import rule
from ...ir.types import F64, I8, I16, I32, VectorType, element_of
from ...problems import Code
from ...syntax.shape import Shape
from .elements import element_width, is_float, length
from .products import first_given, require_half_as_long, require_lane_shares, require_same_elements, unsigned

_WAVE = 64
_SMALL = (4, 6, 8)
_BYTE_INDICES, _SHORT_INDICES = VectorType((4,), I8), VectorType((2,), I16)


@rule("amdgpu.mfma")
def _dense_operands(op: Shape) -> None:
    a, b = op.type("sourceA"), op.type("sourceB")
    if not is_float(a, *_SMALL):
        problem = a is not b and "non-small-float source operand types to match exactly"
    elif not is_float(b, *_SMALL):
        problem = "source operands to have small-float elements if one does"
    else:
        problem = length(a) != length(b) and "small-float source vectors to have the same length"
    if problem:
        raise op.error(f"expected both {problem}", Code.TYPE_MISMATCH, "sourceB")
    require_lane_shares(op, "sourceA", _WAVE, op.value("blocks"))


@rule("amdgpu.mfma")
def _dense_modifiers(op: Shape) -> None:
    double, cbsz = element_of(op.type("destC")) is F64, unsigned(op, "cbsz")
    if double and op.value("blgp") != "none":
        raise op.error("double-precision ops do not support permuting lanes of B", Code.ATTRIBUTE, "blgp")
    if double and cbsz:
        raise op.error("double-precision ops do not support permuting lanes of A", Code.ATTRIBUTE, "cbsz")
    if unsigned(op, "abid").bit_length() > cbsz:
        raise op.error("block ID for permuting A (abid) must be below 2 ** cbsz", Code.ATTRIBUTE, "abid")
    if not double and (flag := first_given(op, "negateA", "negateB", "negateC")):
        raise op.error("negation flags only available for double-precision operations", Code.ATTRIBUTE, flag)


@rule("amdgpu.sparse_mfma")
def _sparse(op: Shape) -> None:
    require_half_as_long(op)
    require_same_elements(op)
    width = element_width(op.type("sourceA"))
    (_indices_by_variant if op.since("2026-08") else _indices_by_width)(op, width)
    require_lane_shares(op, "sourceB", _WAVE)


def _indices_by_width(op: Shape, width: int) -> None:
    wanted, choices = (_SHORT_INDICES, "0 or 1") if width == 8 else (_BYTE_INDICES, "between 0 and 3")
    if _selects_beyond(op, wanted):
        raise op.error(f"ABID must be {choices} for {width}-bit source data", Code.ATTRIBUTE, "abid")
    _require_index_type(op, wanted, f"{width}-bit source data")


def _indices_by_variant(op: Shape, width: int) -> None:
    """The 32 index bits hold four sets, two, or one, as the matrix grows."""
    size = op.value("m") * op.value("k")
    if width == 8 and size == 2048:
        for name in ("cbsz", "abid"):
            if op.value(name):
                message = f"{name.upper()} must be 0 for this variant (field is ignored by hardware)"
                raise op.error(message, Code.ATTRIBUTE, name)
        if (found := op.type("sparseIdx")) is not I32:
            message = f"expected i32 sparse indices for this variant (no internal set structure), but got '{found}'"
            raise op.error(message, Code.OPERAND, "sparseIdx")
        return
    wanted = _BYTE_INDICES if width != 8 and size == 512 else _SHORT_INDICES
    if _selects_beyond(op, wanted):
        raise op.error(f"ABID must be in [0, {length(wanted) - 1}] for this variant", Code.ATTRIBUTE, "abid")
    _require_index_type(op, wanted, "this variant")


def _selects_beyond(op: Shape, sets: VectorType) -> bool:
    """`abid` picks a set of indices, unless `cbsz` is set."""
    return not op.value("cbsz") and unsigned(op, "abid") >= length(sets)


def _require_index_type(op: Shape, wanted: VectorType, purpose: str) -> None:
    if element_of(found := op.type("sparseIdx")) is not wanted.element:
        raise op.error(f"expected {wanted} sparse indices for {purpose}, but got '{found}'", Code.OPERAND, "sparseIdx")
