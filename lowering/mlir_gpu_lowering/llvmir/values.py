"""LLVM values: the results of instructions, and constants in the spelling that LLVM prints."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import Any

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import joined, quoted, to_bytes
from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import F32, F64, I1, I8, I32, I64, FloatType, IntegerType, Type, VectorType

from ..ir import LoweringError
from .types import members, spell

_MAX_ELEMENTS = 2**24


class Val:
    """`text` refers to it; `str()` gives that with its type, as an operand is written."""

    __slots__ = ("text", "type", "typed")

    def __init__(self, type_: Type, text: str) -> None:
        self.type = type_
        self.text = text
        self.typed = f"{spell(type_)} {text}"

    def __str__(self) -> str:
        return self.typed


class Constant(Val):
    """Known before the program runs. One of this very class is an expression that cannot be looked into."""

    __slots__ = ()


class Number(Constant):
    __slots__ = ("value",)

    def __init__(self, type_: Type, value: int) -> None:
        """`value` is a float's bits, or any number whose low bits are the integer's."""
        if isinstance(type_, FloatType):
            self.value, text = value, _float_text(type_, value)
        else:
            self.value = a.wrapped(type_, value)
            text = a.scalar_text(type_, self.value)
        super().__init__(type_, text)


class Undefined(Constant):
    """`undef` or `poison`."""

    __slots__ = ()


class Aggregate(Constant):
    __slots__ = ("elements",)

    def __init__(self, type_: Type, text: str, elements: Sequence[Constant]) -> None:
        super().__init__(type_, text)
        self.elements = elements


class Address(Constant):
    """A global's address, plus a number of bytes."""

    __slots__ = ("base", "flags", "offset")

    def __init__(self, base: Constant, offset: Number, flags: str) -> None:
        super().__init__(base.type, f"getelementptr {flags}(i8, {base}, {offset})")
        self.base, self.offset, self.flags = base, offset.value, flags


def i1(value: object) -> Number:
    return Number(I1, bool(value))


def i32(value: int) -> Number:
    return Number(I32, value)


def i64(value: int) -> Number:
    return Number(I64, value)


def poison(type_: Type) -> Undefined:
    return Undefined(type_, "poison")


def zero(type_: Type) -> Constant:
    if isinstance(type_, IntegerType | FloatType):
        return Number(type_, 0)
    return Constant(type_, "null" if isinstance(type_, PointerType) else "zeroinitializer")


def is_zero(value: Val) -> bool:
    return value.text in ("null", "zeroinitializer") or (isinstance(value, Number) and not value.value)


def aggregate(type_: Type, elements: Sequence[Constant]) -> Constant:
    texts = {element.text for element in elements}
    if all(map(is_zero, elements)):
        return zero(type_)
    if texts in ({"undef"}, {"poison"}):
        return Undefined(type_, texts.pop())
    if isinstance(type_, StructType):
        text = f"<{{ {joined(elements)} }}>" if type_.packed else f"{{ {joined(elements)} }}"
    elif isinstance(type_, VectorType):
        text = (
            f"splat ({elements[0]})" if len(texts) == 1 and isinstance(elements[0], Number) else f"<{joined(elements)}>"
        )
    elif elements[0].type is I8 and all(isinstance(element, Number) for element in elements):
        data = bytes(element.value & 0xFF for element in elements if isinstance(element, Number))
        text = "c" + quoted(data.decode(errors="surrogateescape"))
    else:
        text = f"[{joined(elements)}]"
    return Aggregate(type_, text, elements)


def elements_of(value: Val) -> Sequence[Constant] | None:
    """None for a scalar, or an aggregate that is not known element by element."""
    if isinstance(value, Aggregate):
        return value.elements
    if not (isinstance(value, Undefined) or is_zero(value)) or getattr(value.type, "scalable", False):
        return None
    types = members(value.type)
    parts = {
        type_: Undefined(type_, value.text) if isinstance(value, Undefined) else zero(type_) for type_ in set(types)
    }
    return [parts[type_] for type_ in types] or None


def from_attribute(type_: Type, attribute: a.Attribute) -> Constant:
    match attribute:
        case a.IntegerAttr() if isinstance(type_, IntegerType):
            return Number(type_, -attribute.value if attribute.type is I1 else attribute.value)
        case a.FloatAttr() if attribute.type is type_ or (
            isinstance(type_, IntegerType) and type_.width == attribute.type.width
        ):
            return Number(type_, attribute.bits)
        case a.StringAttr() if type_ is ArrayType(len(to_bytes(attribute.value)), I8):
            return _from_elements(type_, tuple(to_bytes(attribute.value)))
        case a.DenseElementsAttr() if _scalar_count(type_) == attribute.type.element_count:
            if _scalar_of(type_) is attribute.type.element or isinstance(_scalar_of(type_), IntegerType):
                return _from_elements(type_, attribute.value)
        case a.ArrayAttr() if len(attribute.value) == len(members(type_)):
            return aggregate(type_, list(map(from_attribute, members(type_), attribute.value)))
        case a.DialectAttr("llvm.zero"):
            return zero(type_)
        case a.DialectAttr("llvm.undef" | "llvm.poison"):
            return Undefined(type_, attribute.name.removeprefix("llvm."))
    raise LoweringError(f"no constant of type '{type_}' can be made from its value")


def _from_elements(type_: Type, values: tuple[Any, ...]) -> Constant:
    """One value stands for all."""
    if not isinstance(type_, ArrayType | VectorType):
        return Number(type_, values[0])
    if not any(values):
        return zero(type_)
    if _scalar_count(type_) > _MAX_ELEMENTS:
        raise LoweringError(f"a constant with more than {_MAX_ELEMENTS:,} elements is too large to show")
    if len(values) == 1:
        return aggregate(type_, [_from_elements(type_.element, values)] * len(members(type_)))
    step = _scalar_count(type_.element)
    return aggregate(
        type_, [_from_elements(type_.element, values[at : at + step]) for at in range(0, len(values), step)]
    )


def _scalar_count(type_: Type) -> int:
    if isinstance(type_, ArrayType):
        return type_.size * _scalar_count(type_.element)
    return type_.element_count if isinstance(type_, VectorType) else 1


def _scalar_of(type_: Type) -> Type:
    return _scalar_of(type_.element) if isinstance(type_, ArrayType | VectorType) else type_


def _float_text(type_: FloatType, bits: int) -> str:
    if type_ not in (F32, F64):
        digits = f"{bits:0{type_.width // 4}X}"
        prefix = {"f16": "H", "bf16": "R", "f80": "K", "f128": "L"}.get(type_.name, "")
        return f"0x{prefix}{digits[16:] + digits[:16] if prefix == 'L' else digits}"
    number = type_.format.decode(bits)
    if math.isfinite(number) and float(short := f"{number:.5e}".replace("e", "0e")) == number:
        return short
    if type_ is F32:  # LLVM writes a float as the double of the same value, or of the same NaN payload
        widened = (bits >> 31 << 63) | (0x7FF << 52) | ((bits & 0x7FFFFF) << 29)
        bits = widened if math.isnan(number) else int.from_bytes(struct.pack(">d", number))
    return f"0x{bits:X}"
