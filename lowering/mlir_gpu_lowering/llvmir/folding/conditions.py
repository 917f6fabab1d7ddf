"""Folds comparisons and selections."""

from __future__ import annotations

import operator

from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import I1, FloatType, IntegerType, Type, element_of

from ..layout import DataLayout
from ..values import (
    Aggregate,
    Constant,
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
from .addresses import order
from .casts import resized
from .lanes import by_lane, is_nan, operand_of, real_of

_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def comparison(layout: DataLayout, predicate: str, type_: Type, left: Constant, right: Constant) -> Constant | None:
    if predicate in ("true", "false"):
        return splat(type_, Number(I1, predicate == "true"))
    if "poison" in (left.text, right.text):
        return poison(type_)
    if is_zero(right) and predicate in ("uge", "ult") and isinstance(element_of(left.type), IntegerType | PointerType):
        return splat(type_, Number(I1, predicate == "uge"))
    return by_lane(type_, lambda _, x, y: _compare(layout, predicate, x, y), left, right)


def _compare(layout: DataLayout, predicate: str, x: Constant, y: Constant) -> Constant | None:
    floats, texts = isinstance(x.type, FloatType), (x.text, y.text)
    if "poison" in texts:
        return poison(I1)
    if floats and "undef" in texts:
        return Number(I1, predicate[0] == "u")
    if floats:
        if not isinstance(x, Number) or not isinstance(y, Number):
            return None
        if (unordered := is_nan(real_of(x)) or is_nan(real_of(y))) or predicate in ("ord", "uno"):
            return Number(I1, unordered == (predicate[0] == "u"))
        return Number(I1, _RELATIONS[predicate[1:]](real_of(x), real_of(y)))
    relation = _RELATIONS[predicate[-2:]]
    if "undef" in texts:
        return Undefined(I1, "undef") if predicate in ("eq", "ne") or x.text == y.text else Number(I1, relation(0, 0))
    if isinstance(x, Number) and isinstance(y, Number):
        read = signed if predicate[0] == "s" else unsigned
        return Number(I1, relation(read(x), read(y)))
    if (inner := _before_cast(layout, x, y)) or (inner := _before_cast(layout, y, x)[::-1]):
        return _compare(layout, predicate, *inner)
    if (is_zero(y) and predicate in ("uge", "ult")) or (is_zero(x) and predicate in ("ule", "ugt")):
        return Number(I1, relation(0, 0))
    sign = order(predicate, x, y)
    return None if sign is None else Number(I1, relation(sign, 0))


def _before_cast(layout: DataLayout, x: Constant, y: Constant) -> list[Constant]:
    """Both as they were before one lossless cast between pointers and integers, or else nothing."""
    for name in ("ptrtoint", "inttoptr"):
        if (first := operand_of(name, x)) and (second := zero(first.type) if is_zero(y) else operand_of(name, y)):
            integer = IntegerType(layout.bits(x.type))
            if name == "inttoptr":
                both = resized(layout, first, integer), resized(layout, second, integer)
                return list(filter(None, both)) if all(both) else []
            if first.type is second.type and layout.bits(first.type) == integer.width:
                return [first, second]
    return []


def selection(condition: Constant, chosen: Constant, other: Constant) -> Constant | None:
    uniform = lane_of(condition) or condition
    if isinstance(uniform, Number):
        return chosen if uniform.value else other
    conditions, firsts, seconds = (elements_of(each) or () for each in (condition, chosen, other))
    if isinstance(condition, Aggregate) and firsts and seconds:
        lanes = list(map(selection, conditions, firsts, seconds))
        if all(lanes):
            return aggregate(chosen.type, list(filter(None, lanes)))
    return _undecided(condition, chosen, other)


def _undecided(condition: Constant, chosen: Constant, other: Constant) -> Constant | None:
    if isinstance(condition, Undefined):
        return poison(chosen.type) if condition.text == "poison" else chosen if isinstance(chosen, Undefined) else other
    if chosen.text in (other.text, "poison"):
        return other
    if other.text == "poison" or (other.text == "undef" and isinstance(chosen, Number)):
        return chosen
    return other if chosen.text == "undef" and isinstance(other, Number) else None
