"""Folds integer and floating-point arithmetic."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mlir_gpu_grammar.ir.types import I1, FloatType, IntegerType, Type

from ..layout import DataLayout
from ..values import (
    Constant,
    Expression,
    Number,
    Undefined,
    is_zero,
    poison,
    signed,
    unsigned,
    zero,
)
from .addresses import distance, known_bits
from .lanes import by_lane, is_nan, operand_of, quiet, real_of, rounded, width_of


def _truncating(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_INTEGER: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "ashr": operator.rshift,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "sdiv": _truncating,
    "srem": lambda left, right: left - _truncating(left, right) * right,
}
_FLOAT: dict[str, Callable[[Any, Any], Any]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": lambda left, right: left / right if right else left * math.copysign(math.inf, right),
    "frem": lambda left, right: math.fmod(left, right) if right and math.isfinite(left) else math.nan,
}
_SHIFTS, _DIVISIONS = ("shl", "lshr", "ashr"), ("udiv", "sdiv", "urem", "srem")
_COMMUTATIVE = ("add", "mul", "and", "or", "xor", "fadd", "fmul")
_IDENTITIES = {
    **dict.fromkeys(("add", "sub", "or", "xor", *_SHIFTS), 0),
    **dict.fromkeys(("mul", "udiv", "sdiv"), 1),
    "and": -1,
    "fadd": -0.0,
    "fsub": 0.0,
    "fmul": 1.0,
    "fdiv": 1.0,
}
_ABSORBERS = {"and": 0, "mul": 0, "or": -1}
_CONSTANT_OPERATIONS = ("add", "sub", "xor")  # those that LLVM has constant expressions for


def binary(layout: DataLayout, name: str, left: Constant, right: Constant) -> Constant | None:
    def fold(type_: Type, x: Constant, y: Constant) -> Constant | None:
        if name in _IDENTITIES and isinstance(type_, IntegerType | FloatType):
            identity = rounded(type_, _IDENTITIES[name]).text
            if y.text == identity or (x.text == identity and name in _COMMUTATIVE):
                return x if y.text == identity else y
        if "poison" in (x.text, y.text):
            return poison(type_)
        if "undef" in (x.text, y.text):
            return _with_undef(name, x, y)
        if isinstance(x, Number) and isinstance(y, Number):
            return _arithmetic(name, x, y) if name in _FLOAT else _integer_arithmetic(name, x, y)
        return None if name in _FLOAT else _symbolic(layout, name, x, y)

    if "poison" in (left.text, right.text) or (name in _DIVISIONS and is_zero(right)):
        return poison(left.type)
    folded = by_lane(left.type, fold, left, right)
    return folded or (Expression(left.type, name, left, right) if name in _CONSTANT_OPERATIONS else None)


def _arithmetic(name: str, x: Number, y: Number) -> Constant:
    first, second = real_of(x), real_of(y)
    if is_nan(first) or is_nan(second):
        return quiet(x if is_nan(first) else y, x.type)
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        exact = first - int(first / second) * second if name == "frem" else _FLOAT[name](first, second)
        return rounded(x.type, exact or (-0.0 if name == "frem" and first < 0 else 0.0))
    if isinstance(first, Fraction) or isinstance(second, Fraction):  # with a zero or an infinity
        rough = _FLOAT[name](*(v if isinstance(v, float) else 1.0 if v > 0 else -1.0 for v in (first, second)))
        size = abs(Fraction(first if isinstance(first, Fraction) else second))
        return rounded(x.type, int(rough) * size if abs(rough) == 1 else rough)
    return rounded(x.type, _FLOAT[name](first, second))


def _integer_arithmetic(name: str, x: Number, y: Number) -> Constant:
    read, width = signed if name in ("sdiv", "srem", "ashr") else unsigned, width_of(x.type)
    if name in _SHIFTS:
        return poison(x.type) if unsigned(y) >= width else Number(x.type, _INTEGER[name](read(x), unsigned(y)))
    if name in _DIVISIONS and name[1:] == "rem" and y.value == 1:
        return zero(x.type)
    if name in _DIVISIONS and (not y.value or (read(x), read(y)) == (-(1 << width - 1), -1)):
        return poison(x.type)
    return Number(x.type, _INTEGER[name](read(x), read(y)))


def _with_undef(name: str, x: Constant, y: Constant) -> Constant:
    """`undef` stands for whichever value gives the simplest result."""
    type_, both, undef = x.type, x.text == y.text, Undefined(x.type, "undef")
    if name in _FLOAT:
        negates = name == "fsub" and x.text == rounded(type_, -0.0).text
        return undef if both or negates else rounded(type_, math.nan)
    if name in (*_SHIFTS, *_DIVISIONS):
        return poison(type_) if y.text == "undef" or is_zero(y) else zero(type_)
    if name == "xor":
        return zero(type_) if both else undef
    odd = any(isinstance(each, Number) and each.value & 1 for each in (x, y))
    return undef if both or name in ("add", "sub") or (name == "mul" and odd) else Number(type_, _ABSORBERS[name])


def _symbolic(layout: DataLayout, name: str, x: Constant, y: Constant) -> Constant | None:
    """An operand is an expression, such as an address."""
    type_ = x.type
    if name == "sub" and (apart := distance(x, y)) is not None:
        return Number(type_, apart)
    if name == "and" and (masked := _masked(layout, x, y)):
        return masked
    if isinstance(x, Number) and name in _COMMUTATIVE:
        x, y = y, x
    if name in _ABSORBERS and y.text == Number(type_, _ABSORBERS[name]).text:
        return y
    if name in _DIVISIONS and isinstance(y, Number) and y.value in (0, 1):
        return zero(type_) if y.value else poison(type_)
    if name in (*_SHIFTS, *_DIVISIONS) and is_zero(x):
        return x
    if name in ("add", "xor") and isinstance(x, Expression) and x.opcode == name:
        inner = binary(layout, name, x.operands[1], y)
        if inner and not operand_of(name, inner):
            return binary(layout, name, x.operands[0], inner)
    return Expression(type_, "xor" if type_ is I1 else name, x, y) if name in _CONSTANT_OPERATIONS else None


def _masked(layout: DataLayout, x: Constant, y: Constant) -> Constant | None:
    everything = (1 << width_of(x.type)) - 1
    (x_known, x_ones), (y_known, y_ones) = known_bits(layout, x), known_bits(layout, y)
    x_zeros, y_zeros = x_known & ~x_ones, y_known & ~y_ones
    outcomes = (y_ones | x_zeros, x), (x_ones | y_zeros, y)
    decided = x_zeros | y_zeros | x_ones & y_ones, Number(x.type, x_ones & y_ones)
    return next((result for bits, result in (*outcomes, decided) if bits & everything == everything), None)


def negation(operand: Constant) -> Constant | None:
    def fold(type_: Type, x: Constant) -> Constant | None:
        if isinstance(x, Number):
            return Number(type_, x.value ^ 1 << width_of(type_) - 1)
        return x if isinstance(x, Undefined) else None

    return by_lane(operand.type, fold, operand)
