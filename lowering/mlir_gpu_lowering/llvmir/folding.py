"""`mlir-translate` folds an instruction whose operands are all constants. None here means that it does not."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import I1, I32, FloatType, IntegerType, Type, VectorType, element_of

from . import addresses
from .addresses import operand_of
from .layout import DataLayout
from .types import members
from .values import (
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
_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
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
# Those that LLVM has constant expressions for.
_CONSTANT_OPERATIONS = ("add", "sub", "xor")
_CONSTANT_CASTS = ("trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast")


def _width(type_: Type) -> int:
    assert isinstance(type_, IntegerType | FloatType)
    return type_.width


def _real(number: Number) -> float | Fraction:
    """Exact, even for a type that Python's floats cannot hold."""
    assert isinstance(number.type, FloatType)
    layout, bits = number.type.format, number.value
    exponent = bits >> layout.mantissa_bits + layout.explicit_one & (1 << layout.exponent_bits) - 1
    if layout.width <= 64 or exponent == 2 * layout.bias + 1 or not bits & ~(1 << layout.width - 1):
        return layout.decode(bits)
    significand = bits & (1 << layout.mantissa_bits) - 1 | bool(exponent) << layout.mantissa_bits
    scale = Fraction(2) ** (max(exponent, 1) - layout.bias - layout.mantissa_bits)
    return significand * scale * (-1 if bits >> layout.width - 1 else 1)


def _is_nan(value: float | Fraction) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _number(type_: Type, value: Any) -> Number:
    """Rounded, for a float."""
    return Number(type_, type_.format.encode(value) if isinstance(type_, FloatType) else value)


def _quiet(nan: Number, type_: Type) -> Number:
    """With the same sign, and as much of the payload as fits."""
    assert isinstance(nan.type, FloatType) and isinstance(type_, FloatType)
    old, new = nan.type.format, type_.format
    payload = (nan.value & (1 << old.mantissa_bits) - 1) << new.mantissa_bits >> old.mantissa_bits
    return Number(type_, new.encode(math.nan) | payload | nan.value >> old.width - 1 << new.width - 1)


def _by_lane(type_: Type, fold: Callable[..., Constant | None], *operands: Constant) -> Constant | None:
    """`fold` takes the scalar type of the result, and scalar operands."""
    if not isinstance(type_, VectorType):
        return fold(type_, *operands)
    if all(same := [lane_of(operand) for operand in operands]):
        return (lane := fold(type_.element, *same)) and splat(type_, lane)
    lanes = [elements_of(operand) or () for operand in operands]
    folded = [fold(type_.element, *lane) for lane in zip(*lanes, strict=True)] if all(lanes) else []
    return aggregate(type_, list(filter(None, folded))) if folded and all(folded) else None


def binary(layout: DataLayout, name: str, left: Constant, right: Constant) -> Constant | None:
    def fold(type_: Type, x: Constant, y: Constant) -> Constant | None:
        if name in _IDENTITIES and isinstance(type_, IntegerType | FloatType):
            identity = _number(type_, _IDENTITIES[name]).text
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
    folded = _by_lane(left.type, fold, left, right)
    return folded or (Expression(left.type, name, left, right) if name in _CONSTANT_OPERATIONS else None)


def _arithmetic(name: str, x: Number, y: Number) -> Constant:
    first, second = _real(x), _real(y)
    if _is_nan(first) or _is_nan(second):
        return _quiet(x if _is_nan(first) else y, x.type)
    if isinstance(first, Fraction) and isinstance(second, Fraction):
        exact = first - int(first / second) * second if name == "frem" else _FLOAT[name](first, second)
        return _number(x.type, exact or (-0.0 if name == "frem" and first < 0 else 0.0))
    if isinstance(first, Fraction) or isinstance(second, Fraction):  # with a zero or an infinity
        rough = _FLOAT[name](*(v if isinstance(v, float) else 1.0 if v > 0 else -1.0 for v in (first, second)))
        size = abs(first if isinstance(first, Fraction) else second)
        return _number(x.type, int(rough) * size if abs(rough) == 1 else rough)
    return _number(x.type, _FLOAT[name](first, second))


def _integer_arithmetic(name: str, x: Number, y: Number) -> Constant:
    read, width = signed if name in ("sdiv", "srem", "ashr") else unsigned, _width(x.type)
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
        negates = name == "fsub" and x.text == _number(type_, -0.0).text
        return undef if both or negates else _number(type_, math.nan)
    if name in (*_SHIFTS, *_DIVISIONS):
        return poison(type_) if y.text == "undef" or is_zero(y) else zero(type_)
    if name == "xor":
        return zero(type_) if both else undef
    odd = any(isinstance(each, Number) and each.value & 1 for each in (x, y))
    return undef if both or name in ("add", "sub") or (name == "mul" and odd) else Number(type_, _ABSORBERS[name])


def _symbolic(layout: DataLayout, name: str, x: Constant, y: Constant) -> Constant | None:
    """An operand is an expression, such as an address."""
    type_ = x.type
    if name == "sub" and (distance := addresses.distance(x, y)) is not None:
        return Number(type_, distance)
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
    everything = (1 << _width(x.type)) - 1
    (x_known, x_ones), (y_known, y_ones) = addresses.known_bits(layout, x), addresses.known_bits(layout, y)
    x_zeros, y_zeros = x_known & ~x_ones, y_known & ~y_ones
    outcomes = (y_ones | x_zeros, x), (x_ones | y_zeros, y)
    decided = x_zeros | y_zeros | x_ones & y_ones, Number(x.type, x_ones & y_ones)
    return next((result for bits, result in (*outcomes, decided) if bits & everything == everything), None)


def negation(operand: Constant) -> Constant | None:
    def fold(type_: Type, x: Constant) -> Constant | None:
        if isinstance(x, Number):
            return Number(type_, x.value ^ 1 << _width(type_) - 1)
        return x if isinstance(x, Undefined) else None

    return _by_lane(operand.type, fold, operand)


def comparison(layout: DataLayout, predicate: str, type_: Type, left: Constant, right: Constant) -> Constant | None:
    if predicate in ("true", "false"):
        return splat(type_, Number(I1, predicate == "true"))
    if "poison" in (left.text, right.text):
        return poison(type_)
    return _by_lane(type_, lambda _, x, y: _compare(layout, predicate, x, y), left, right)


def _compare(layout: DataLayout, predicate: str, x: Constant, y: Constant) -> Constant | None:
    floats, texts = isinstance(x.type, FloatType), (x.text, y.text)
    if "poison" in texts:
        return poison(I1)
    if floats and "undef" in texts:
        return Number(I1, predicate[0] == "u")
    if floats:
        if not isinstance(x, Number) or not isinstance(y, Number):
            return None
        if (unordered := _is_nan(_real(x)) or _is_nan(_real(y))) or predicate in ("ord", "uno"):
            return Number(I1, unordered == (predicate[0] == "u"))
        return Number(I1, _RELATIONS[predicate[1:]](_real(x), _real(y)))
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
    order = addresses.order(predicate, x, y)
    return None if order is None else Number(I1, relation(order, 0))


def _before_cast(layout: DataLayout, x: Constant, y: Constant) -> list[Constant]:
    """Both as they were before one lossless cast between pointers and integers, or else nothing."""
    for name in ("ptrtoint", "inttoptr"):
        if (first := operand_of(name, x)) and (second := zero(first.type) if is_zero(y) else operand_of(name, y)):
            integer = IntegerType(layout.bits(x.type))
            if name == "inttoptr":
                resized = _resized(layout, first, integer), _resized(layout, second, integer)
                return list(filter(None, resized)) if all(resized) else []
            if first.type is second.type and layout.bits(first.type) == integer.width:
                return [first, second]
    return []


def _resized(layout: DataLayout, integer: Constant, type_: Type) -> Constant | None:
    return cast(layout, "trunc" if _width(type_) < _width(integer.type) else "zext", integer, type_)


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
        folded = _by_lane(type_, lambda element, lane: cast(layout, name, lane, element), operand)
    else:
        folded = (
            _convert(name, operand, type_) if isinstance(operand, Number) else _recast(layout, name, operand, type_)
        )
    return folded or (Expression(type_, name, operand) if name in _CONSTANT_CASTS else None)


def _convert(name: str, operand: Number, type_: Type) -> Constant | None:
    if not isinstance(type_, IntegerType | FloatType):
        return None
    if isinstance(operand.type, IntegerType):
        return _number(type_, signed(operand) if name[0] == "s" else unsigned(operand))
    real = _real(operand)
    if isinstance(type_, FloatType):
        return _quiet(operand, type_) if _is_nan(real) else _number(type_, real)
    low = -(1 << type_.width - 1) if name == "fptosi" else 0
    fits = not _is_nan(real) and abs(real) != math.inf and low <= int(real) < low + (1 << type_.width)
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
            address = _resized(layout, inner, IntegerType(layout.bits(operand.type)))
            return address and _resized(layout, address, type_)
        case "ptrtoint", "inttoptr" if inner.type is type_ and _width(operand.type) >= layout.bits(type_):
            return inner
    return None


def _bitcast(layout: DataLayout, operand: Constant, type_: Type) -> Constant | None:
    element, source = element_of(type_), element_of(operand.type)
    if inner := operand_of("bitcast", operand):
        return cast(layout, "bitcast", inner, type_)
    if not isinstance(element, IntegerType | FloatType) or not isinstance(source, IntegerType | FloatType):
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


def selection(condition: Constant, chosen: Constant, other: Constant) -> Constant | None:
    uniform = lane_of(condition) or condition
    if isinstance(uniform, Number):
        return chosen if uniform.value else other
    if not lane_of(condition) and (lanes := _by_lane(chosen.type, _lane_selection, condition, chosen, other)):
        return lanes if isinstance(condition.type, VectorType) else _undecided(condition, chosen, other)
    return _undecided(condition, chosen, other)


def _lane_selection(_type: Type, condition: Constant, chosen: Constant, other: Constant) -> Constant | None:
    return selection(condition, chosen, other) if isinstance(condition, Number | Undefined) else None


def _undecided(condition: Constant, chosen: Constant, other: Constant) -> Constant | None:
    if isinstance(condition, Undefined):
        return poison(chosen.type) if condition.text == "poison" else chosen if isinstance(chosen, Undefined) else other
    if chosen.text in (other.text, "poison"):
        return other
    if other.text == "poison" or (other.text == "undef" and isinstance(chosen, Number)):
        return chosen
    return other if chosen.text == "undef" and isinstance(other, Number) else None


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


def lane_extraction(vector: Constant, index: Constant) -> Constant:
    assert isinstance(vector.type, VectorType)
    element = vector.type.element
    if isinstance(index, Undefined) or isinstance(vector, Undefined):
        return Undefined(element, "poison" if isinstance(index, Undefined) else vector.text)
    if isinstance(index, Number):
        if folded := extraction(vector, [unsigned(index)]):
            return folded
        if unsigned(index) < vector.type.element_count and (lane := lane_of(vector)):
            return lane
        if isinstance(vector, Expression) and vector.opcode == "insertelement":
            before, value, place = vector.operands
            if isinstance(place, Number):
                return value if unsigned(place) == unsigned(index) else lane_extraction(before, index)
    return Expression(element, "extractelement", vector, index)


def lane_insertion(vector: Constant, value: Constant, index: Constant) -> Constant:
    if isinstance(index, Undefined):
        return poison(vector.type)
    if is_zero(vector) and is_zero(value):
        return vector
    folded = isinstance(index, Number) and insertion(vector, value, [unsigned(index)])
    return folded or Expression(vector.type, "insertelement", vector, value, index)


def shuffle(type_: VectorType, first: Constant, second: Constant, mask: Sequence[int]) -> Constant:
    if max(mask) < 0:
        return poison(type_)
    if type_.scalable:  # the mask can only repeat the first lane
        return splat(type_, lane_extraction(first, Number(I32, 0)))
    count = len(members(first.type))
    lanes = [
        Undefined(type_.element, "undef")
        if index < 0
        else lane_extraction((first, second)[index // count], Number(I32, index % count))
        for index in mask
    ]
    return aggregate(type_, lanes)


def element_address(
    layout: DataLayout, type_: Type, element: Type, base: Constant, indices: Sequence[Constant], flags: str
) -> Constant:
    """Indices become as wide as an address, and as many, except those that choose a struct's field."""
    pointer = element_of(type_)
    assert isinstance(pointer, PointerType)
    integer = IntegerType(layout.index_bits(pointer))
    wanted = type_.with_element(integer) if isinstance(type_, VectorType) else integer
    widened: list[Constant | None] = []
    container: Type = ArrayType(0, element)
    for index in indices:
        if isinstance(container, StructType):
            field = lane_of(index) or index
            assert isinstance(field, Number)
            widened.append(field)
            container = container.fields[field.value]
        else:
            index = index if isinstance(index.type, VectorType) else splat(_like(wanted, index.type), index)
            narrows = _width(element_of(index.type)) > integer.width
            widened.append(cast(layout, "trunc" if narrows else "sext", index, wanted))
            container = getattr(container, "element", container)
    usable = list(filter(None, widened)) if all(widened) else indices
    return addresses.element_address(layout, type_, element, base, usable, flags)


def _like(shape: Type, element: Type) -> Type:
    return shape.with_element(element) if isinstance(shape, VectorType) else element
