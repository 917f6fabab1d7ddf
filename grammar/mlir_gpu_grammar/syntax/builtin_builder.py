"""Builds and checks a value for each rule of `builtin.lark`, as the parser reduces it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from lark import Transformer, v_args

from ..ir import affine
from ..ir import attributes as a
from ..ir import types as t
from ..ir.interned import quoted
from ..ir.llvm_types import PPC_FP128, ByteType, PointerType
from ..problems import InvalidError
from . import bounds, literals
from .environment import Environment
from .lexical import integer_value, string_value, symbol_value

_NUMERIC = (t.IntegerType, t.IndexType, t.FloatType)
_MEMORY_SPACES = (a.IntegerAttr, a.StringAttr, a.DictionaryAttr, a.DialectAttr, a.ForeignAttr)
_MEMREF_ELEMENTS = ("amdgpu.ds_barrier_state", "gpu.mma_matrix")  # the dialects' types that it holds, from 2026-08
_FIRST_INTEGER = re.compile(r"<[\s\[]*(\d+)\s*[,\]>]")
_LAYOUTS = (a.AffineMapAttr, a.StridedLayoutAttr)


class Lexeme(NamedTuple):
    type: str
    value: Any  # its text, or what a TYPE or ATTRIBUTE stands for
    start: int
    end: int
    environment: Environment | None = None  # of a keyword, for the rules that differ between versions

    def since(self, version: str) -> bool:
        assert self.environment
        return self.environment.since(version)

    def error(self, message: str) -> InvalidError:
        return InvalidError((self.start, self.end), message)

    @property
    def name(self) -> str:
        return string_value(self.value, self.start) if self.type == "STRING" else str(self.value)


@contextmanager
def _blaming(lexeme: Lexeme) -> Iterator[None]:
    try:
        yield
    except literals.LiteralError as error:
        raise InvalidError((lexeme.start, lexeme.end), str(error), error.code, error.late) from None


@v_args(inline=True)
class Builder(Transformer[Any, Any]):
    def sequence(self, *items: Any) -> tuple[Any, ...]:
        return items

    def resolved(self, lexeme: Lexeme) -> Any:
        return lexeme.value

    # Types

    def function_type(self, inputs: tuple[t.Type, ...], results: tuple[t.Type, ...]) -> t.Type:
        return t.FunctionType(inputs, results)

    def tuple_type(self, *elements: t.Type) -> t.Type:
        return t.TupleType(elements)

    def complex(self, keyword: Lexeme, element: t.Type) -> t.Type:
        if not isinstance(element, t.IntegerType | t.FloatType) and not element.foreign:
            raise keyword.error("invalid element type for complex")
        return t.ComplexType(element)

    def vector(self, keyword: Lexeme, dimensions: tuple[Lexeme, ...], element: t.Type) -> t.Type:
        for dimension in dimensions:
            if dimension.value in "?*":
                raise dimension.error("expected non-function type")
        shape = tuple(_size(dimension) for dimension in dimensions)
        if not (isinstance(element, (*_NUMERIC, PointerType, ByteType)) or element is PPC_FP128 or element.foreign):
            raise keyword.error("failed to verify 'elementType': VectorElementTypeInterface instance")
        if 0 in shape:
            raise keyword.error(f"vector types must have positive constant sizes but got {', '.join(map(str, shape))}")
        scalable = tuple(at for at, dimension in enumerate(dimensions) if dimension.value[0] == "[")
        return t.VectorType(shape, element, True, scalable)

    def tensor(
        self, keyword: Lexeme, dimensions: tuple[Lexeme, ...], element: t.Type, encoding: a.Attribute | None = None
    ) -> t.Type:
        if isinstance(element, t.TensorType | t.MemRefType | t.FunctionType | t.TupleType | t.NoneType | t.TokenType):
            raise keyword.error(f"invalid tensor element type: '{element}'")
        shape, ranked = _shape(dimensions)
        if encoding and not ranked:
            raise keyword.error("cannot apply encoding to unranked tensor")
        return t.TensorType(shape, element, ranked, encoding)

    def memref(self, keyword: Lexeme, dimensions: tuple[Lexeme, ...], element: t.Type, *extras: a.Attribute) -> t.Type:
        if not _fits_memref(element, keyword):
            raise keyword.error("invalid memref element type")
        shape, ranked = _shape(dimensions)
        layout = space = None
        for at, extra in enumerate(extras):
            if not isinstance(extra, _LAYOUTS) and not (extra.foreign and at + 1 < len(extras)):
                if space:
                    raise keyword.error("multiple memory spaces specified in memref type")
                space = extra
            elif space:
                raise keyword.error("expected memory space to be last in memref type")
            elif not ranked:
                raise keyword.error("cannot have affine map for unranked memref type")
            else:
                layout = _checked_layout(keyword, extra, len(shape))
        if space and not isinstance(space, _MEMORY_SPACES) and not keyword.since("2026-11"):
            raise keyword.error("unsupported memory space Attribute")
        default_space = isinstance(space, a.IntegerAttr) and not space.value
        return t.MemRefType(shape, element, ranked, layout, None if default_space else space)

    # Attributes

    def type_attribute(self, type_: t.Type) -> a.Attribute:
        return a.TypeAttr(type_)

    def dialect_attribute(self, lexeme: Lexeme, type_: t.Type | None = None) -> Any:
        return a.ForeignAttr(f"{lexeme.value} : {type_}") if type_ and lexeme.value.foreign else lexeme.value

    def number(self, *parts: Lexeme) -> Lexeme:
        return Lexeme("number", "".join(part.value for part in parts), parts[0].start, parts[-1].end)

    def number_attribute(self, number: Lexeme, type_: t.Type | None = None) -> a.Attribute:
        with _blaming(number):
            return literals.number_attribute(number.value, type_)

    def string(self, literal: Lexeme, type_: t.Type = t.NONE) -> a.Attribute:
        return a.StringAttr(type_, literal.name)

    def boolean(self, literal: Lexeme) -> a.Attribute:
        return a.TRUE if literal.value == "true" else a.FALSE

    def unit(self) -> a.Attribute:
        return a.UNIT

    def symbol(self, *names: Lexeme) -> a.Attribute:
        return a.SymbolRefAttr(tuple(symbol_value(name.value, name.start) for name in names))

    def array(self, *elements: a.Attribute) -> a.Attribute:
        return a.ArrayAttr(elements)

    def entry(self, key: Lexeme, value: a.Attribute = a.UNIT) -> tuple[Lexeme, a.Attribute]:
        return key, value

    def dictionary(self, *entries: tuple[Lexeme, a.Attribute]) -> a.Attribute:
        found: dict[str, a.Attribute] = {}
        for key, value in entries:
            if not key.name:
                raise key.error("expected valid attribute name")
            if key.name in found:
                raise key.error(f"duplicate key '{key.name}' in dictionary attribute")
            found[key.name] = value
        return a.dictionary_attr(found)

    def dense_array(self, keyword: Lexeme, element: t.Type, *values: Lexeme) -> a.Attribute:
        if not isinstance(element, t.IntegerType | t.FloatType):
            raise keyword.error(f"expected integer or float type, got: '{element}'")
        if element.width % 8 and element is not t.I1:
            raise keyword.error("element type bitwidth must be a multiple of 8")
        for value in values if element is t.I1 else ():
            if value.type != "BOOLEAN":
                raise value.error("expected 'true' or 'false' values for i1 type")
        with _blaming(keyword._replace(end=values[-1].end) if values else keyword):
            return a.DenseArrayAttr(element, tuple(literals.element_value(value.value, element) for value in values))

    def dense(self, keyword: Lexeme, payload: Lexeme, type_: t.Type) -> a.Attribute:
        if type_.foreign:
            # Another dialect's element type may be a float, but never an integer. A broken alias may be anything.
            element, first = t.element_of(type_), _FIRST_INTEGER.match(payload.value)
            if first and keyword.type == "DENSE" and element is not type_ and _is_dialect_type(element):
                raise payload.error(f"expected string token, got {first[1]}")
            return a.ForeignAttr(f"{keyword.value}{payload.value} : {type_}")
        with _blaming(keyword._replace(end=payload.end)):
            reader, shaped = literals.Payload(payload.value), literals.shaped_literal_type(type_)
            return reader.dense(shaped) if keyword.type == "DENSE" else reader.sparse(shaped)

    sparse = dense

    def typed_dense(self, keyword: Lexeme, type_: t.Type, elements: a.Attribute) -> a.Attribute:
        if type_.foreign:
            return a.ForeignAttr(f"dense<{type_} : {elements}>")
        with _blaming(keyword):
            return literals.typed_dense(type_, elements)

    def resource(self, keyword: Lexeme, handle: Lexeme, type_: t.Type) -> a.Attribute:
        if not isinstance(type_, t.ShapedType):
            raise keyword.error("`dense_resource` expected a shaped type")
        return a.DenseResourceAttr(type_, handle.name)

    def stride(self, *parts: Lexeme) -> int:
        value = literals.fitted_integer("".join(part.value for part in parts), t.INDEX) if parts else t.DYNAMIC
        if value is None:
            raise parts[-1].error("expected a 64-bit signed integer or '?'")
        return value

    def strided(self, *parts: Any) -> a.Attribute:
        has_offset = parts and isinstance(parts[-1], tuple)
        return a.StridedLayoutAttr(parts[:-1], parts[-1][0]) if has_offset else a.StridedLayoutAttr(parts)

    def distinct(self, keyword: Lexeme, id_: int, value: a.Attribute = a.UNIT) -> a.Attribute:
        assert keyword.environment
        conflict = "referenced attribute does not match previous definition: {}"
        keyword.environment.claim(f"distinct[{id_}]", value, conflict)
        return a.DistinctAttr(id_, value)

    def distinct_id(self, number: Lexeme) -> int:
        if integer_value(number.value) >> 64:
            raise number.error("expected an unsigned 64-bit integer")
        return integer_value(number.value)

    # Affine maps and sets. Expressions stay trees of lexemes until the names in them are known.

    def inputs(self, dimensions: tuple[Lexeme, ...], symbols: tuple[Lexeme, ...] = ()) -> _Inputs:
        names: dict[str, affine.AffineExpr] = {}
        for lexemes, kind in ((dimensions, affine.Dimension), (symbols, affine.Symbol)):
            for position, lexeme in enumerate(lexemes):
                if lexeme.value in names:
                    raise lexeme.error(f"redefinition of identifier '{lexeme.value}'")
                names[lexeme.value] = kind(position)
        return _Inputs(len(dimensions), len(symbols), names)

    def affine_binary(self, left: Any, operator: Lexeme, right: Any) -> list[Any]:
        depth = 1 + max(0 if isinstance(side, Lexeme) else side[3] for side in (left, right))
        if depth > bounds.MOST_LEVELS:
            raise bounds.too_deep((operator.start, operator.end))
        return [left, operator, right, depth]

    constraint = affine_binary

    def affine_negation(self, minus: Lexeme, operand: Any) -> list[Any]:
        return self.affine_binary(Lexeme("INTEGER", "0", minus.start, minus.end), minus, operand)

    def affine_map(self, inputs: _Inputs, *results: Any) -> a.Attribute:
        return a.AffineMapAttr(inputs.dimensions, inputs.symbols, tuple(map(inputs.resolve, results)))

    def affine_set(self, inputs: _Inputs, *comparisons: list[Any]) -> a.Attribute:
        constraints = []
        for left, relation, right, _ in comparisons:
            larger, smaller = (right, left) if relation.value == "<=" else (left, right)
            difference = affine.combine("+", inputs.resolve(larger), affine.negate(inputs.resolve(smaller)))
            constraints.append((difference, relation.value == "=="))
        return a.IntegerSetAttr(inputs.dimensions, inputs.symbols, tuple(constraints or [(affine.Constant(0), True)]))

    # Locations

    def location_alias(self, alias: Lexeme) -> Any:
        if not isinstance(alias.value, a.LocationAttr | a.ForeignAttr):
            raise alias.error(f"expected location attribute, but got{alias.value}")
        return alias.value

    def unknown_location(self) -> a.Attribute:
        return a.LocationAttr(("unknown",))

    def file_location(self, file: Lexeme, *position: Lexeme) -> a.Attribute:
        numbers = "".join(part.value for part in position).replace("to", " to ")
        return a.LocationAttr((f"{quoted(file.name)}:{numbers}",))

    def name_location(self, name: Lexeme, child: a.Attribute | None = None) -> a.Attribute:
        return a.LocationAttr((quoted(name.name), "(", child, ")") if child else (quoted(name.name),))

    def call_location(self, callee: a.Attribute, caller: a.Attribute) -> a.Attribute:
        return a.LocationAttr(("callsite(", callee, " at ", caller, ")"))

    def fused_location(self, metadata: tuple[a.Attribute, ...], *locations: a.Attribute) -> a.Attribute:
        listed: list[Any] = [part for location in locations for part in (", ", location)][1:]
        head: list[Any] = ["fused<", *metadata, ">["] if metadata else ["fused["]
        return a.LocationAttr((*head, *listed, "]"))


class _Inputs(NamedTuple):
    dimensions: int
    symbols: int
    names: dict[str, affine.AffineExpr]

    def resolve(self, node: Any) -> affine.AffineExpr:
        if isinstance(node, Lexeme):
            if node.type == "INTEGER":
                if integer_value(node.value) >> 63:
                    raise node.error("constant too large for index")
                return affine.Constant(integer_value(node.value))
            if node.value not in self.names:
                raise node.error("use of undeclared identifier")
            return self.names[node.value]
        left, operator, right = self.resolve(node[0]), node[1], self.resolve(node[2])
        if operator.value in "+-":
            return affine.combine("+", left, affine.negate(right) if operator.value == "-" else right)
        if operator.value == "*" and not left.symbolic and not right.symbolic:
            raise operator.error(
                "non-affine expression: at least one of the multiply operands has to be either a constant or symbolic"
            )
        if operator.value != "*" and not right.symbolic:
            raise operator.error(
                f"non-affine expression: right operand of {operator.value} has to be either a constant or symbolic"
            )
        return affine.combine(operator.value, left, right)


def _is_dialect_type(type_: t.Type) -> bool:
    return isinstance(type_, t.ForeignType) and ("." in type_.spelling or "<" in type_.spelling)


def _fits_memref(element: t.Type, keyword: Lexeme) -> bool:
    if isinstance(element, t.DialectType) and not element.foreign:
        return element.name in _MEMREF_ELEMENTS and keyword.since("2026-08")
    builtin = isinstance(element, (*_NUMERIC, t.ComplexType, t.VectorType, t.MemRefType))
    return builtin or element is PPC_FP128 or element.foreign


def _size(dimension: Lexeme) -> int:
    size = t.DYNAMIC if dimension.value == "?" else integer_value(dimension.value.strip("[] "))
    if size >= 2**63:
        raise dimension.error("invalid dimension")
    return size


def _shape(dimensions: tuple[Lexeme, ...]) -> tuple[tuple[int, ...], bool]:
    if len(dimensions) == 1 and dimensions[0].value == "*":
        return (), False
    for dimension in dimensions:
        if dimension.value[0] in "*[":
            raise dimension.error("expected non-function type")
    return tuple(map(_size, dimensions)), True


def _checked_layout(keyword: Lexeme, layout: a.Attribute, rank: int) -> a.Attribute | None:
    if isinstance(layout, a.StridedLayoutAttr) and len(layout.strides) != rank:
        raise keyword.error("expected the number of strides to match the rank")
    if not isinstance(layout, a.AffineMapAttr):
        return layout
    if layout.dimensions != rank:
        raise keyword.error(f"memref layout mismatch between rank and affine map: {rank} != {layout.dimensions}")
    return None if layout.identity else layout
