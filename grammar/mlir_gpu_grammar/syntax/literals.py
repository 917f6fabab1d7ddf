"""Numbers and the data of `dense<...>`, read as values of a given type."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .. import limits
from ..ir import attributes as a
from ..ir import types as t
from ..ir.interned import joined
from ..problems import Code
from .lexical import FLOAT, INTEGER, STRING, integer_value, string_value

_ELEMENT = re.compile(rf"-?\s*(?:{FLOAT}|{INTEGER})|{STRING}|\w+|\S")
_NUMBER = re.compile(rf"-?\s*(?:{FLOAT}|{INTEGER})")


class LiteralError(Exception):
    def __init__(self, message: str, late: bool = False, code: Code = Code.SYNTAX) -> None:
        super().__init__(message)
        self.code = code
        self.late = late  # MLIR reports it at the token after the attribute


def is_float(literal: str) -> bool:
    return "." in literal


def float_bits(literal: str, type_: t.FloatType) -> int:
    digits = literal.lstrip("- \t\n")
    if is_float(digits):
        return type_.format.encode(-float(digits) if literal[0] == "-" else float(digits))
    if not digits.startswith("0x"):
        raise LiteralError("unexpected decimal integer literal for a floating point value")
    if literal[0] == "-":
        raise LiteralError("hexadecimal float literal should not have a leading minus")
    if int(digits, 16).bit_length() > type_.width:
        raise LiteralError("hexadecimal float constant out of range for type")
    return int(digits, 16)


def fitted_integer(literal: str, type_: t.Type) -> int | None:
    """None if the type cannot hold it. A signless type holds both the signed and the unsigned range."""
    magnitude = integer_value(literal.lstrip("- \t\n"))
    width, signedness = (type_.width, type_.signedness) if isinstance(type_, t.IntegerType) else (64, "s")
    if width > limits.INTEGER_BITS and magnitude.bit_length() > limits.INTEGER_BITS:
        raise LiteralError(limits.INTEGER_TOO_LONG, code=Code.LIMIT)
    if literal[0] == "-":
        return a.wrapped(type_, -magnitude) if width and 0 < magnitude <= 1 << (width - 1) else None
    return a.wrapped(type_, magnitude) if magnitude.bit_length() <= max(0, width - (signedness == "s")) else None


def number_attribute(literal: str, type_: t.Type | None) -> a.Attribute:
    type_ = type_ or (t.F64 if is_float(literal) else t.I64)
    if type_.foreign:
        return a.ForeignAttr(f"{literal} : {type_}")
    if isinstance(type_, t.FloatType):
        return a.FloatAttr(type_, float_bits(literal, type_))
    if is_float(literal):
        raise LiteralError("floating point value not valid for specified type", late=True)
    if not isinstance(type_, t.IntegerType | t.IndexType):
        raise LiteralError("integer literal not valid for specified type")
    if literal[0] == "-" and _is_unsigned(type_):
        raise LiteralError("negative integer literal not valid for unsigned integer type")
    value = fitted_integer(literal, type_)
    if value is None:
        raise LiteralError("integer constant out of range for attribute")
    return a.IntegerAttr(type_, value)


def element_value(literal: Any, type_: t.Type) -> Any:
    if isinstance(type_, t.ComplexType) != isinstance(literal, tuple):
        raise LiteralError(f"expected {'complex' if isinstance(type_, t.ComplexType) else 'non-complex'} elements")
    if isinstance(type_, t.ComplexType):
        return tuple(element_value(part, type_.element) for part in literal)
    if isinstance(type_, t.FloatType):
        if not _NUMBER.match(literal):
            raise LiteralError("expected floating point literal")
        return float_bits(literal, type_)
    if not isinstance(type_, t.IntegerType | t.IndexType):
        if literal[0] != '"':
            raise LiteralError(f"expected string token, got {literal}")
        return string_value(literal)
    if literal in ("true", "false"):
        if type_ is not t.I1:
            raise LiteralError("expected i1 type for 'true' or 'false' values")
        return int(literal == "true")
    if literal[0] == '"' or is_float(literal):
        raise LiteralError(
            f"expected integer elements, but parsed {'string' if literal[0] == chr(34) else 'floating-point'}"
        )
    if literal[0] == "-" and _is_unsigned(type_):
        raise LiteralError("expected unsigned integer elements, but parsed negative value")
    value = fitted_integer(literal, type_)
    if value is None:
        raise LiteralError("integer constant out of range for type")
    return value


def shaped_literal_type(type_: t.Type) -> t.ShapedType:
    if not isinstance(type_, t.ShapedType):
        raise LiteralError("elements literal must be a shaped type")
    if not type_.static:
        raise LiteralError("elements literal type must have static shape")
    return type_


def typed_dense(type_: t.Type, elements: a.Attribute) -> a.DenseElementsAttr:
    """`dense<type : elements>`, whose elements are whole attributes."""
    if not isinstance(type_, t.ShapedType):
        raise LiteralError("expected a shaped type for dense elements")
    if not type_.static:
        raise LiteralError("dense elements type must have static shape")
    items = [elements]
    for size in type_.shape if isinstance(elements, a.ArrayAttr) else ():
        rows = [item.value if isinstance(item, a.ArrayAttr) else (item,) for item in items]
        if wrong := [len(row) for row in rows if len(row) != size]:
            raise LiteralError(f"expected {size} elements in dimension, got {wrong[0]}")
        items = [item for row in rows for item in row]
    return a.dense_attr(type_, [_stored(item, type_.element) for item in items])


def _stored(attribute: a.Attribute, element: t.Type) -> Any:
    if isinstance(element, t.ComplexType) and isinstance(attribute, a.ArrayAttr) and len(attribute.value) == 2:
        return tuple(_stored(part, element.element) for part in attribute.value)
    if not isinstance(attribute, a.IntegerAttr | a.FloatAttr) or attribute.type is not element:
        raise LiteralError("incompatible attribute for element type")
    return attribute.bits if isinstance(attribute, a.FloatAttr) else attribute.value


class Payload:
    """The nested lists between the angle brackets of `dense` or `sparse`."""

    def __init__(self, text: str) -> None:
        self._tokens: Iterator[str] = iter(_ELEMENT.findall(text, 1))
        self._next = next(self._tokens, "")

    def dense(self, type_: t.ShapedType) -> a.DenseElementsAttr:
        dense = _dense(type_, *self._literal()) if self._next != ">" else _dense(type_, None, [])
        self._expect(">")
        return dense

    def sparse(self, type_: t.ShapedType) -> a.SparseElementsAttr:
        empty = self._next == ">"
        index_shape, indices = ((0, type_.rank), []) if empty else self._literal()
        if not empty:
            self._expect(",")
        value_shape, values = ((0,), []) if empty else self._literal()
        self._expect(">")
        index_type = t.TensorType(index_shape or (1, type_.rank), t.I64)
        value_type = t.TensorType(value_shape or index_type.shape[:1], type_.element)
        sparse = a.SparseElementsAttr(
            type_, _dense(index_type, index_shape or None, indices), _dense(value_type, value_shape or None, values)
        )
        _check_sparse(sparse)
        return sparse

    def fault(self) -> str:
        """What is wrong with its syntax, whatever its type."""
        try:
            while self._next != ">" and self._literal() and self._accept(","):
                pass
            self._expect(">")
        except LiteralError as error:
            return str(error)
        return ""

    def _literal(self) -> tuple[tuple[int, ...] | None, list[Any]]:
        """The shape, which a lone element has none of, and the elements as text."""
        elements: list[Any] = []
        is_list = self._next == "["
        shape = self._nested(elements)
        return shape if is_list else None, elements

    def _nested(self, elements: list[Any]) -> tuple[int, ...]:
        if not self._accept("["):
            elements.append(self._element())
            return ()
        shapes: list[tuple[int, ...]] = []
        while self._next != "]" and (not shapes or self._accept(",")):
            shapes.append(self._nested(elements))
        if not self._accept("]"):
            raise LiteralError("expected ',' or ']'")
        if len(set(shapes)) > 1:
            raise LiteralError("tensor literal is invalid; ranks are not consistent between elements")
        return (len(shapes), *(shapes[0] if shapes else ()))

    def _element(self) -> Any:
        if self._accept("("):
            real = self._element()
            self._expect(",", " between complex elements")
            imaginary = self._element()
            self._expect(")", " after complex elements")
            return real, imaginary
        token = self._next
        if not (_NUMBER.fullmatch(token) or token in ("true", "false") or (len(token) > 1 and token[0] == '"')):
            raise LiteralError("expected element literal of primitive type")
        self._accept(token)
        return token

    def _accept(self, token: str) -> bool:
        if self._next != token:
            return False
        self._next = next(self._tokens, "")
        return True

    def _expect(self, token: str, where: str = "") -> None:
        if not self._accept(token):
            raise LiteralError(f"expected '{token}'{where}")


def _dense(type_: t.ShapedType, shape: tuple[int, ...] | None, elements: list[Any]) -> a.DenseElementsAttr:
    numeric = isinstance(type_.element, t.IntegerType | t.IndexType | t.FloatType | t.ComplexType)
    if numeric and shape is None and elements and elements[0][0] == '"':
        return a.dense_attr(type_, _from_hex(elements[0], type_))
    if shape is not None and shape != type_.shape:
        raise LiteralError(
            f"inferred shape of elements literal ([{joined(shape)}]) does not match type ([{joined(type_.shape)}])"
        )
    if not elements and type_.element_count:
        raise LiteralError(f"parsed zero elements, but type ('{type_}') expected at least 1")
    parts = (
        sum(1 + isinstance(element, tuple) for element in elements) if isinstance(type_.element, t.ComplexType) else 0
    )
    if parts and parts != 2 * len(elements):
        holder = type_.element if shape is None else type_
        raise LiteralError(f"parsed {parts} elements, but type ('{holder}') expected {2 * len(elements)} elements")
    values = {literal: element_value(literal, type_.element) for literal in dict.fromkeys(elements)}
    return a.dense_attr(type_, [values[literal] for literal in elements])


def _from_hex(literal: str, type_: t.ShapedType) -> list[Any]:
    if not re.fullmatch(r'"0x(?>[0-9A-Fa-f]{2})*+"', literal):
        raise LiteralError("expected string containing hex digits starting with `0x`")
    data = bytes.fromhex(literal[3:-1])
    if type_.element is t.I1 and len(data) != type_.element_count and len(data) == -(-type_.element_count // 8):
        return [data[bit // 8] >> bit % 8 & 1 for bit in range(type_.element_count)]
    if len(data) not in (byte_size(type_.element), byte_size(type_.element) * type_.element_count):
        raise LiteralError(f"elements hex data size is invalid for provided type: '{type_}'")
    return elements_of(data, type_.element)


def byte_size(element: t.Type) -> int:
    if isinstance(element, t.ComplexType):
        return 2 * byte_size(element.element)
    return max(1, math.ceil(element.width / 8)) if isinstance(element, t.IntegerType | t.FloatType) else 8


def elements_of(data: bytes, element: t.Type) -> list[Any]:
    """Little-endian data as the elements of a dense attribute."""
    if isinstance(element, t.ComplexType):
        parts = elements_of(data, element.element)
        return list(zip(parts[::2], parts[1::2], strict=True))

    @lru_cache(maxsize=1 << 16)  # there are only so many different small numbers
    def value(chunk: tuple[bytes]) -> int:
        bits = int.from_bytes(chunk[0], "little")
        if bits.bit_length() > limits.INTEGER_BITS:
            raise LiteralError(limits.INTEGER_TOO_LONG, code=Code.LIMIT)
        return bits if is_bits else a.wrapped(element, bits)

    is_bits = isinstance(element, t.FloatType)
    return list(map(value, struct.iter_unpack(f"{byte_size(element)}s", data)))


def _check_sparse(sparse: a.SparseElementsAttr) -> None:
    shape, indices, values = sparse.type.shape, sparse.indices.type, sparse.values.type
    if values.rank != 1:
        raise LiteralError("expected 1-d tensor for sparse element values")
    if indices.shape != (values.shape[0], len(shape)) and not (len(shape) == 1 and indices.shape == values.shape):
        raise LiteralError(
            f"expected shape ([{joined(shape)}]); inferred shape of indices literal ([{joined(indices.shape)}]); "
            f"inferred shape of values literal ([{joined(values.shape)}])"
        )
    flat = sparse.indices.value * (len(shape) if len(sparse.indices.value) == 1 else 1)
    for number, at in enumerate(range(0, len(flat), len(shape) or 1)):
        index = flat[at : at + len(shape)]
        if not all(0 <= position < size for position, size in zip(index, shape, strict=False)):
            raise LiteralError(
                f"sparse index #{number} is not contained within the value shape, "
                f"with index=[{joined(index)}], and type='{sparse.type}'"
            )


def _is_unsigned(type_: t.Type) -> bool:
    return isinstance(type_, t.IntegerType) and type_.signedness == "u"
