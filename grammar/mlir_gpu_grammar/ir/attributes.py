"""MLIR's builtin attributes, and the two classes that stand for other dialects' attributes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from .. import limits
from ..problems import Code, InvalidError
from .affine import AffineExpr, Dimension
from .interned import Interned, bare_or_quoted, joined, quoted
from .types import (
    F64,
    I1,
    I64,
    NONE,
    ComplexType,
    DialectValue,
    FloatType,
    IntegerType,
    ShapedType,
    Type,
    size_text,
)


class Attribute(Interned):
    @property
    def short(self) -> str:
        """The spelling inside an array, where `: i64` and `: f64` go without saying."""
        return self.text


class TypedAttr(Attribute):
    type: Type

    def literal(self) -> str:
        """The spelling without the type."""
        raise NotImplementedError

    def spell(self) -> str:
        return self.literal() if self.type is NONE else f"{self.literal()} : {self.type}"

    @property
    def short(self) -> str:
        implied = self.type is I64 or (self.type is F64 and "x" not in self.literal())
        return self.literal() if implied else self.text


class UnitAttr(Attribute):
    def spell(self) -> str:
        return "unit"


class IntegerAttr(TypedAttr):
    value: int  # signed, unless the type is unsigned or i1

    def literal(self) -> str:
        return scalar_text(self.type, self.value)

    def spell(self) -> str:
        return self.literal() if self.type is I1 else super().spell()


class FloatAttr(TypedAttr):
    type: FloatType
    bits: int

    @property
    def value(self) -> float:
        return self.type.format.decode(self.bits)

    def literal(self) -> str:
        return scalar_text(self.type, self.bits)


class StringAttr(TypedAttr):
    value: str

    def literal(self) -> str:
        return quoted(self.value)


class TypeAttr(Attribute):
    value: Type

    def spell(self) -> str:
        return self.value.text


class ArrayAttr(Attribute):
    value: tuple[Attribute, ...]

    def spell(self) -> str:
        return f"[{joined(element.short for element in self.value)}]"


class DictionaryAttr(Attribute):
    entries: tuple[tuple[str, Attribute], ...]  # sorted by key

    @cached_property
    def value(self) -> Mapping[str, Attribute]:
        return dict(self.entries)

    def spell(self) -> str:
        return dictionary_text(self.entries)


class SymbolRefAttr(Attribute):
    path: tuple[str, ...]

    @property
    def value(self) -> str:
        return self.path[-1]

    def spell(self) -> str:
        return "::".join(f"@{bare_or_quoted(name)}" for name in self.path)


class DenseArrayAttr(Attribute):
    element: Type
    value: tuple[int, ...]  # floats as their bits

    def spell(self) -> str:
        values = joined(scalar_text(self.element, value) for value in self.value)
        return f"array<{self.element}: {values}>" if values else f"array<{self.element}>"


class ElementsAttr(TypedAttr):
    type: ShapedType


class DenseElementsAttr(ElementsAttr):
    # One element for a splat, else all in row-major order: ints, float bits, strings, or pairs for complex numbers.
    value: tuple[Any, ...]

    @property
    def elements(self) -> tuple[Any, ...]:
        """With a splat spelled out."""
        if len(self.value) == 1 and self.type.element_count > limits.ELEMENTS:
            raise InvalidError((0, 1), limits.TOO_MANY_ELEMENTS, Code.LIMIT)
        return self.value * self.type.element_count if len(self.value) == 1 else self.value

    def payload(self) -> str:
        texts = [scalar_text(self.type.element, element) for element in self.value]
        if len(texts) > 1:
            for size in reversed(self.type.shape):
                texts = [f"[{joined(texts[at : at + size])}]" for at in range(0, len(texts), size)]
        return "".join(texts)

    def literal(self) -> str:
        return f"dense<{self.payload()}>"


class SparseElementsAttr(ElementsAttr):
    indices: DenseElementsAttr
    values: DenseElementsAttr

    def literal(self) -> str:
        return f"sparse<{self.indices.payload()}, {self.values.payload()}>" if self.indices.value else "sparse<>"


class DenseResourceAttr(ElementsAttr):
    handle: str

    def literal(self) -> str:
        return f"dense_resource<{bare_or_quoted(self.handle)}>"


class AffineMapAttr(Attribute):
    dimensions: int
    symbols: int
    results: tuple[AffineExpr, ...]

    @property
    def identity(self) -> bool:
        return self.results == tuple(map(Dimension, range(self.dimensions)))

    def body(self) -> str:
        return f"{_inputs_text(self.dimensions, self.symbols)} -> ({joined(self.results)})"

    def spell(self) -> str:
        return f"affine_map<{self.body()}>"


class IntegerSetAttr(Attribute):
    dimensions: int
    symbols: int
    constraints: tuple[tuple[AffineExpr, bool], ...]  # each `== 0` if its flag is set, else `>= 0`

    def spell(self) -> str:
        constraints = joined(f"{left} {'==' if equal else '>='} 0" for left, equal in self.constraints)
        return f"affine_set<{_inputs_text(self.dimensions, self.symbols)} : ({constraints})>"


class StridedLayoutAttr(Attribute):
    strides: tuple[int, ...]
    offset: int = 0

    def spell(self) -> str:
        offset = f", offset: {size_text(self.offset)}" if self.offset else ""
        return f"strided<[{joined(map(size_text, self.strides))}]{offset}>"


class LocationAttr(Attribute):
    parts: tuple[str | Attribute, ...]  # its text, with nested locations and metadata left as values

    def body(self) -> str:
        return "".join(part.body() if isinstance(part, LocationAttr) else str(part) for part in self.parts)

    def spell(self) -> str:
        return f"loc({self.body()})"


class DistinctAttr(Attribute):
    id: int
    value: Attribute

    def spell(self) -> str:
        return f"distinct[{self.id}]<{'' if self.value is UNIT else self.value}>"


class DialectAttr(DialectValue, Attribute):
    @property
    def value(self) -> Any:
        """The first parameter. For an enum that is its keyword, or a tuple of keywords for flags."""
        return self.parameters[0][1]

    def spell(self) -> str:
        return self._qualified("#")


class ForeignAttr(Attribute):
    spelling: str

    @property
    def foreign(self) -> bool:
        return True

    def spell(self) -> str:
        return self.spelling


UNIT = UnitAttr()
TRUE, FALSE = IntegerAttr(I1, 1), IntegerAttr(I1, 0)


def string_attr(value: str) -> StringAttr:
    return StringAttr(NONE, value)


def integer_attr(type_: Type, value: int) -> IntegerAttr:
    return IntegerAttr(type_, wrapped(type_, value))


def dictionary_attr(entries: Mapping[str, Attribute]) -> DictionaryAttr:
    return DictionaryAttr(tuple(sorted(entries.items())))


def dense_attr(type_: ShapedType, elements: Sequence[Any]) -> DenseElementsAttr:
    return DenseElementsAttr(type_, tuple(elements[:1] if len(set(elements)) == 1 else elements))


def wrapped(type_: Type, value: int) -> int:
    """The number that `value`'s low bits mean in an integer or index type."""
    width = type_.width if isinstance(type_, IntegerType) else 64
    value &= (1 << width) - 1
    unsigned = type_ is I1 or (isinstance(type_, IntegerType) and type_.signedness == "u")
    return value if unsigned or not width or value >> (width - 1) == 0 else value - (1 << width)


def dictionary_text(entries: Iterable[tuple[str, Attribute]]) -> str:
    texts = (bare_or_quoted(key) + ("" if value is UNIT else f" = {value}") for key, value in entries)
    return f"{{{joined(texts)}}}"


def scalar_text(type_: Type, value: Any) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(type_, ComplexType):
        return f"({scalar_text(type_.element, value[0])},{scalar_text(type_.element, value[1])})"
    if isinstance(type_, FloatType):
        return _float_text(type_, value)
    return str(bool(value)).lower() if type_ is I1 else str(value)


def _float_text(type_: FloatType, bits: int) -> str:
    number = type_.format.decode(bits)
    if math.isfinite(number):
        digits = 2 + (type_.format.mantissa_bits + 1) * 59 // 196  # enough to tell any two values apart
        for text in (f"{number:.5e}".replace("e", "0e"), f"{number:.{digits}G}"):
            if "." in text and type_.format.encode(float(text)) == bits:
                return text
    return f"0x{bits:0{(type_.width + 3) // 4}X}"


def _inputs_text(dimensions: int, symbols: int) -> str:
    text = f"({joined(f'd{n}' for n in range(dimensions))})"
    return f"{text}[{joined(f's{n}' for n in range(symbols))}]" if symbols else text
