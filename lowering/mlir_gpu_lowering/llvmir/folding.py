"""`mlir-translate` folds an instruction whose operands are all constants. None here means that it does not."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence

from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import FloatType, IntegerType, Type, VectorType, element_of

from .layout import DataLayout
from .types import members, spell
from .values import Address, Constant, Number, Undefined, aggregate, elements_of, is_zero, poison, zero


def _truncating(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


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
_FLOAT: dict[str, Callable[[float, float], float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "frem": lambda left, right: math.fmod(left, right) if right and math.isfinite(left) else math.nan,
}
_RELATIONS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
_CONSTANT_CASTS = ("trunc", "ptrtoint", "inttoptr", "bitcast", "addrspacecast")  # those that LLVM has expressions for


def unsigned(number: Number) -> int:
    return number.value & ((1 << _width(number.type)) - 1)


def signed(number: Number) -> int:
    return -number.value if _width(number.type) == 1 else number.value


def _width(type_: Type) -> int:
    assert isinstance(type_, IntegerType | FloatType)
    return type_.width


def _real(number: Number) -> float | None:
    """None for a type that Python's floats cannot hold."""
    assert isinstance(number.type, FloatType)
    return number.type.format.decode(number.value) if number.type.width <= 64 else None


def _rounded(type_: Type, value: float) -> Number:
    assert isinstance(type_, FloatType)
    return Number(type_, type_.format.encode(value))


def _by_lane(type_: Type, fold: Callable[..., Constant | None], *operands: Constant) -> Constant | None:
    """`fold` takes the scalar type of the result, and scalar operands."""
    if any(operand.text == "poison" for operand in operands):
        return poison(type_)
    if not isinstance(type_, VectorType):
        return fold(type_, *operands)
    lanes = [lane for lane in map(elements_of, operands) if lane]
    folded = (
        [_by_lane(type_.element, fold, *lane) for lane in zip(*lanes, strict=True)]
        if len(lanes) == len(operands)
        else []
    )
    return aggregate(type_, list(filter(None, folded))) if folded and all(folded) else None


def binary(name: str, left: Constant, right: Constant) -> Constant | None:
    def fold(type_: Type, x: Constant, y: Constant) -> Constant | None:
        if not isinstance(x, Number) or not isinstance(y, Number):
            return None
        if name in _FLOAT:
            first, second = _real(x), _real(y)
            return None if first is None or second is None else _rounded(type_, _FLOAT[name](first, second))
        read = signed if name in ("sdiv", "srem", "ashr") else unsigned
        if name in ("shl", "lshr", "ashr") and unsigned(y) >= _width(type_):
            return poison(type_)
        if name[1:] in ("div", "rem") and (not y.value or (read(x), read(y)) == (-(1 << _width(type_) - 1), -1)):
            return poison(type_)
        return Number(type_, _INTEGER[name](read(x), read(y)))

    return _by_lane(left.type, fold, left, right)


def negation(operand: Constant) -> Constant | None:
    def fold(type_: Type, x: Constant) -> Constant | None:
        return Number(type_, x.value ^ 1 << _width(type_) - 1) if isinstance(x, Number) else None

    return _by_lane(operand.type, fold, operand)


def comparison(predicate: str, type_: Type, left: Constant, right: Constant) -> Constant | None:
    def fold(boolean: Type, x: Constant, y: Constant) -> Constant | None:
        if not isinstance(x, Number) or not isinstance(y, Number):
            return None
        if isinstance(x.type, IntegerType):
            read = signed if predicate[0] == "s" else unsigned
            return Number(boolean, _RELATIONS[predicate[-2:]](read(x), read(y)))
        first, second = _real(x), _real(y)
        if first is None or second is None:
            return None
        unordered = math.isnan(first) or math.isnan(second)
        fixed = {"true": True, "false": False, "ord": not unordered, "uno": unordered}
        if predicate in fixed or unordered:
            return Number(boolean, fixed.get(predicate, predicate[0] == "u"))
        return Number(boolean, _RELATIONS[predicate[1:]](first, second))

    return _by_lane(type_, fold, left, right)


def cast(name: str, operand: Constant, type_: Type) -> Constant | None:
    if isinstance(operand, Undefined):
        defined = operand.text == "undef" and name in ("zext", "sext", "uitofp", "sitofp")
        return zero(type_) if defined else Undefined(type_, operand.text)
    if is_zero(operand) and name != "addrspacecast":
        return zero(type_)
    folded = (
        _bitcast(operand, type_) if name == "bitcast" else _by_lane(type_, lambda t, x: _convert(name, x, t), operand)
    )
    return folded or (Constant(type_, f"{name} ({operand} to {spell(type_)})") if name in _CONSTANT_CASTS else None)


def _convert(name: str, operand: Constant, type_: Type) -> Constant | None:
    if not isinstance(operand, Number) or isinstance(type_, PointerType):
        return cast(name, operand, type_) if isinstance(operand, Undefined) else None
    if name in ("trunc", "zext", "sext", "uitofp", "sitofp"):
        value = signed(operand) if name[0] == "s" else unsigned(operand)
        return _rounded(type_, value) if name.endswith("fp") else Number(type_, value)
    if (real := _real(operand)) is None:
        return None
    if name in ("fpext", "fptrunc"):
        return _rounded(type_, real)
    low = -(1 << _width(type_) - 1) if name == "fptosi" else 0
    fits = math.isfinite(real) and low <= int(real) < low + (1 << _width(type_))
    return Number(type_, int(real)) if fits else poison(type_)


def _bitcast(operand: Constant, type_: Type) -> Constant | None:
    lanes = elements_of(operand) or [operand]
    numbers = [lane for lane in lanes if isinstance(lane, Number)]
    if len(numbers) < len(lanes) or not isinstance(element := element_of(type_), IntegerType | FloatType):
        return None
    bits = sum(unsigned(number) << at * _width(number.type) for at, number in enumerate(numbers))
    parts = [
        Number(element, bits >> at * element.width & (1 << element.width) - 1) for at in range(len(members(type_)) or 1)
    ]
    return aggregate(type_, parts) if isinstance(type_, VectorType) else parts[0]


def selection(condition: Constant, chosen: Constant, other: Constant) -> Constant | None:
    if isinstance(condition, Number):
        return chosen if condition.value else other
    return (
        _by_lane(chosen.type, lambda _, *lane: selection(*lane), condition, chosen, other)
        if elements_of(condition)
        else None
    )


def extraction(container: Constant, position: Sequence[int]) -> Constant | None:
    for index in position:
        if not (elements := elements_of(container)):
            return None
        container = elements[index] if 0 <= index < len(elements) else poison(elements[0].type)
    return container


def insertion(container: Constant, value: Constant, position: Sequence[int]) -> Constant | None:
    if not position:
        return value
    if not (elements := list(elements_of(container) or ())):
        return None
    if not 0 <= position[0] < len(elements):
        return poison(container.type)
    if not (inner := insertion(elements[position[0]], value, position[1:])):
        return None
    elements[position[0]] = inner
    return aggregate(container.type, elements)


def shuffle(type_: VectorType, first: Constant, second: Constant, mask: Sequence[int]) -> Constant | None:
    if not (left := elements_of(first)) or not (right := elements_of(second)):
        return None
    lanes = [*left, *right]
    return aggregate(type_, [poison(type_.element) if index < 0 else lanes[index] for index in mask])


def address(
    layout: DataLayout, element: Type, base: Constant, indices: Sequence[Constant], flags: str
) -> Constant | None:
    numbers = [signed(index) for index in indices if isinstance(index, Number)]
    if len(numbers) < len(indices) or not isinstance(base.type, PointerType):
        return None
    if isinstance(base, Undefined) or not any(numbers):
        return base
    offset = numbers[0] * layout.size(element)
    for index in numbers[1:]:
        if isinstance(element, StructType):
            offset, element = offset + layout.offsets(element)[index], element.fields[index]
        elif isinstance(element, ArrayType | VectorType):
            offset, element = offset + index * layout.size(element.element), element.element
    kept = set(flags.split())
    if isinstance(base, Address):
        offset, kept = offset + base.offset, kept & set(base.flags.split())
        base = base.base
    if "inbounds" in kept and offset >= 0:
        kept.add("nuw")
    index_type = IntegerType(layout.index_bits(base.type))  # type: ignore[arg-type]
    return Address(base, Number(index_type, offset), "".join(f"{flag} " for flag in sorted(kept))) if offset else base
