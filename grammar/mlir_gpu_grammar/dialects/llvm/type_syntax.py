"""`!llvm.ptr`, `!llvm.struct` and the rest. Inside one of them, the others need no `!llvm.`."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from ...hooks import value_parser
from ...ir import llvm_types as llvm
from ...ir.interned import quoted
from ...ir.types import Type
from ...syntax.cursor import Cursor
from ...syntax.dialect_values import parse_named

_BYTE_WIDTH_LIMIT = 2**23
_enclosing_structs = ContextVar[tuple[str | None, ...]]("enclosing_structs", default=())  # their names


def _nested(cursor: Cursor) -> Type:
    is_own_token = cursor.peek("token") and cursor.environment.value("!llvm.token")  # later ones use the builtin
    if cursor.at_type() and not is_own_token:
        return cursor.type()
    return parse_named(cursor, "!", "llvm")  # type: ignore[no-any-return]


def _element(cursor: Cursor, complaint: str) -> Type:
    start = cursor.position
    element = _nested(cursor)
    if element in llvm.VALUELESS or isinstance(element, llvm.LLVMFunctionType):
        raise cursor.error(f"{complaint}: '{element}'", start)
    return element


def _keyword_parser(keyword: str) -> Callable[[Cursor], Type]:
    return lambda _cursor: llvm.KeywordType(keyword)


for _keyword in llvm.KEYWORDS:
    value_parser(f"!llvm.{_keyword}")(_keyword_parser(_keyword))


@value_parser("!llvm.ptr")
def _pointer(cursor: Cursor) -> Type:
    if not cursor.accept("<"):
        return llvm.POINTER
    start = cursor.position
    address_space = cursor.integer()
    if not 0 <= address_space < 2**32:
        raise cursor.error("integer value too large", start)
    cursor.expect(">")
    return llvm.PointerType(address_space)


@value_parser("!llvm.array")
def _array(cursor: Cursor) -> Type:
    cursor.expect("<")
    size = cursor.integer() % 2**64
    cursor.expect("x")
    element = _element(cursor, "invalid array element type")
    cursor.expect(">")
    return llvm.ArrayType(size, element)


@value_parser("!llvm.struct")
def _struct(cursor: Cursor) -> Type:
    cursor.expect("<")
    start, enclosing = cursor.position, _enclosing_structs.get()
    name = cursor.optional_string()
    if name is not None:
        if cursor.accept(">"):
            if name not in enclosing:
                raise cursor.error("struct without a body only allowed in a recursive struct", start)
            return llvm.StructReference(name)
        cursor.expect(",")
    if cursor.accept("opaque"):
        if name is None:
            raise cursor.error("only identified structs can be opaque", start)
        cursor.expect(">")
        return _claimed(cursor, llvm.StructType((), False, name, True), "redeclaring defined struct as opaque")
    if name is not None and name in enclosing:
        raise cursor.error("identifier already used for an enclosing struct", start)
    packed, outside = cursor.accept("packed"), _enclosing_structs.set((*enclosing, name))
    try:
        fields = cursor.delimited("(", lambda: _element(cursor, "invalid LLVM structure element type"))
    finally:
        _enclosing_structs.reset(outside)
    cursor.expect(">")
    struct = llvm.StructType(tuple(fields), packed, name)
    return _claimed(cursor, struct, "identified type already used with a different body")


def _claimed(cursor: Cursor, struct: llvm.StructType, conflict: str) -> Type:
    """A name has one body in the whole section."""
    if struct.name is not None:
        body = llvm.StructType(tuple(map(_by_name, struct.fields)), struct.packed, opaque=struct.opaque)
        cursor.environment.claim(quoted(struct.name), body, conflict)
    return struct


def _by_name(type_: Type) -> Type:
    """Without the bodies of identified structs, whose spelling depends on where a recursive one is entered."""
    if isinstance(type_, llvm.ArrayType):
        return llvm.ArrayType(type_.size, _by_name(type_.element))
    if not isinstance(type_, llvm.StructType):
        return type_
    if type_.name is None:
        return llvm.StructType(tuple(map(_by_name, type_.fields)), type_.packed)
    return llvm.StructReference(type_.name)


@value_parser("!llvm.byte")
def _byte(cursor: Cursor) -> Type:
    cursor.expect("<")
    start, width = cursor.position, cursor.integer()
    if width <= 0:
        raise cursor.error("bitwidth must be greater than 0", start)
    if width >= _BYTE_WIDTH_LIMIT:
        raise cursor.error(f"bitwidth must be less than {_BYTE_WIDTH_LIMIT}, but got {width}", start)
    cursor.expect(">")
    return llvm.ByteType(width)


@value_parser("!llvm.func")
def _function(cursor: Cursor) -> Type:
    cursor.expect("<")
    start = cursor.position
    result = _nested(cursor)
    if result in (llvm.LABEL, llvm.METADATA) or isinstance(result, llvm.LLVMFunctionType):
        raise cursor.error(f"invalid function result type: '{result}'", start)
    start = cursor.position
    inputs = cursor.delimited("(", lambda: None if cursor.accept("...") else _nested(cursor))
    if None in inputs[:-1]:
        raise cursor.error("expected ')'", start)
    for type_ in inputs:
        opaque = isinstance(type_, llvm.StructType) and type_.opaque and cursor.environment.since("2026-08")
        if opaque or type_ is llvm.VOID or isinstance(type_, llvm.LLVMFunctionType):
            raise cursor.error(f"invalid function argument type: '{type_}'", start)
    cursor.expect(">")
    return llvm.LLVMFunctionType(result, tuple(filter(None, inputs)), None in inputs)


@value_parser("!llvm.target")
def _target(cursor: Cursor) -> Type:
    cursor.expect("<")
    name, parameters = cursor.string(), list[Type | int]()
    while cursor.accept(","):
        number = cursor.optional_integer()
        if number is None and parameters and isinstance(parameters[-1], int):
            raise cursor.error("failed to parse parameter list for target extension type")
        parameters.append(_nested(cursor) if number is None else number)
    cursor.expect(">")
    return llvm.TargetType(name, tuple(parameters))
