"""What all folds need: exact numbers, and vectors taken lane by lane."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mlir_gpu_grammar.ir.types import FloatType, IntegerType, Type, VectorType

from ..values import (
    Constant,
    Expression,
    Number,
    aggregate,
    elements_of,
    lane_of,
    splat,
)


def width_of(type_: Type) -> int:
    assert isinstance(type_, IntegerType | FloatType)
    return type_.width


def real_of(number: Number) -> float | Fraction:
    """Exact, even for a type that Python's floats cannot hold."""
    assert isinstance(number.type, FloatType)
    layout, bits = number.type.format, number.value
    exponent = bits >> layout.mantissa_bits + layout.explicit_one & (1 << layout.exponent_bits) - 1
    if layout.width <= 64 or exponent == 2 * layout.bias + 1 or not bits & ~(1 << layout.width - 1):
        return layout.decode(bits)
    significand = bits & (1 << layout.mantissa_bits) - 1 | bool(exponent) << layout.mantissa_bits
    scale = Fraction(2) ** (max(exponent, 1) - layout.bias - layout.mantissa_bits)
    return significand * scale * (-1 if bits >> layout.width - 1 else 1)


def is_nan(value: float | Fraction) -> bool:
    return isinstance(value, float) and math.isnan(value)


def rounded(type_: Type, value: Any) -> Number:
    """Rounded, for a float."""
    return Number(type_, type_.format.encode(value) if isinstance(type_, FloatType) else value)


def quiet(nan: Number, type_: Type) -> Number:
    """With the same sign, and as much of the payload as fits."""
    assert isinstance(nan.type, FloatType) and isinstance(type_, FloatType)
    old, new = nan.type.format, type_.format
    payload = (nan.value & (1 << old.mantissa_bits) - 1) << new.mantissa_bits >> old.mantissa_bits
    return Number(type_, new.encode(math.nan) | payload | nan.value >> old.width - 1 << new.width - 1)


def by_lane(type_: Type, fold: Callable[..., Constant | None], *operands: Constant) -> Constant | None:
    """`fold` takes the scalar type of the result, and scalar operands."""
    if not isinstance(type_, VectorType):
        return fold(type_, *operands)
    if all(same := [lane_of(operand) for operand in operands]):
        return (lane := fold(type_.element, *same)) and splat(type_, lane)
    lanes = [elements_of(operand) or () for operand in operands]
    folded = [fold(type_.element, *lane) for lane in zip(*lanes, strict=True)] if all(lanes) else []
    return aggregate(type_, list(filter(None, folded))) if folded and all(folded) else None


def operand_of(opcode: str, value: Constant) -> Constant | None:
    """The first, if it is such an expression."""
    return value.operands[0] if isinstance(value, Expression) and value.opcode == opcode else None
