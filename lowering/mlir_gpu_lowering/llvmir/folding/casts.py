"""Folds conversions between types."""

from __future__ import annotations

import math

from mlir_gpu_grammar.ir.llvm_types import ByteType
from mlir_gpu_grammar.ir.types import FloatType, IntegerType, Type, VectorType, element_of

from ..layout import DataLayout
from ..types import members
from ..values import (
    Constant,
    Expression,
    Number,
    Undefined,
    aggregate,
    elements_of,
    is_zero,
    lane_of,
    poison,
    signed,
    splat,
    unsigned,
    zero,
)
from .lanes import by_lane, is_nan, operand_of, quiet, real_of, rounded, width_of

_Bits = IntegerType | FloatType | ByteType
# Those that LLVM has constant expressions for.
_CONSTANT_CASTS = ("trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast")


def cast(layout: DataLayout, name: str, operand: Constant, type_: Type) -> Constant | None:
    if operand.type is type_:
        return operand
    if isinstance(operand, Undefined):
        defined = operand.text == "undef" and name in ("zext", "sext", "uitofp", "sitofp")
        return zero(type_) if defined else Undefined(type_, operand.text)
    if is_zero(operand) and name != "addrspacecast":
        return zero(type_)
    if name == "bitcast":
        folded = _bitcast(layout, operand, type_)
    elif isinstance(type_, VectorType):
        folded = by_lane(type_, lambda element, lane: cast(layout, name, lane, element), operand)
    else:
        folded = (
            _convert(name, operand, type_) if isinstance(operand, Number) else _recast(layout, name, operand, type_)
        )
    return folded or (Expression(type_, name, operand) if name in _CONSTANT_CASTS else None)


def resized(layout: DataLayout, integer: Constant, type_: Type) -> Constant | None:
    return cast(layout, "trunc" if width_of(type_) < width_of(integer.type) else "zext", integer, type_)


def _convert(name: str, operand: Number, type_: Type) -> Constant | None:
    if not isinstance(type_, IntegerType | FloatType):
        return None
    if isinstance(operand.type, IntegerType):
        return rounded(type_, signed(operand) if name[0] == "s" else unsigned(operand))
    real = real_of(operand)
    if isinstance(type_, FloatType):
        return quiet(operand, type_) if is_nan(real) else rounded(type_, real)
    low = -(1 << type_.width - 1) if name == "fptosi" else 0
    fits = not is_nan(real) and abs(real) != math.inf and low <= int(real) < low + (1 << type_.width)
    return Number(type_, int(real)) if fits else poison(type_)


def _recast(layout: DataLayout, name: str, operand: Constant, type_: Type) -> Constant | None:
    """Two casts in a row that are one, or none."""
    if not isinstance(operand, Expression):
        return None
    inner = operand.operands[0]
    match operand.opcode, name:
        case ("trunc" | "ptrtoint", "trunc") | ("addrspacecast", "addrspacecast"):
            return cast(layout, operand.opcode, inner, type_)
        case "inttoptr", "ptrtoint" | "ptrtoaddr":
            address = resized(layout, inner, IntegerType(layout.bits(operand.type)))
            return address and resized(layout, address, type_)
        case "ptrtoint", "inttoptr" if inner.type is type_ and width_of(operand.type) >= layout.bits(type_):
            return inner
    return None


def _bitcast(layout: DataLayout, operand: Constant, type_: Type) -> Constant | None:
    element, source = element_of(type_), element_of(operand.type)
    if inner := operand_of("bitcast", operand):
        return cast(layout, "bitcast", inner, type_)
    if not isinstance(element, _Bits) or not isinstance(source, _Bits):
        return None
    if getattr(type_, "scalable", False):
        lane = lane_of(operand)
        uniform = isinstance(lane, Number) and (source.width == element.width or not ~signed(lane))
        return splat(type_, Number(element, -1 if source.width != element.width else lane.value)) if uniform else None  # type: ignore[union-attr]
    step = -1 if layout.big_endian else 1
    bits = defined = 0
    for at, lane in enumerate((elements_of(operand) or [operand])[::step]):
        if isinstance(lane, Number):
            bits |= unsigned(lane) << at * source.width
            defined |= (1 << source.width) - 1 << at * source.width
        elif not isinstance(lane, Undefined):
            return None
    mask, lanes = (1 << element.width) - 1, (elements_of(operand) or [operand])[::step]
    parts = [
        Number(element, bits >> start & mask)
        if defined >> start & mask
        else Undefined(element, lanes[start // source.width].text if source.width == element.width else "undef")
        for start in range(0, element.width * (len(members(type_)) or 1), element.width)
    ]
    return aggregate(type_, parts[::step]) if isinstance(type_, VectorType) else parts[0]
