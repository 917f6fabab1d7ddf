"""The short ways in which an op's custom form writes an attribute whose kind it knows."""

from __future__ import annotations

from ..catalog.predicates import isa, scalar
from ..catalog.specs import Argument, EnumSpec
from ..ir import attributes as a
from ..ir.interned import joined, quoted
from ..ir.types import I32, NONE
from .cursor import Cursor
from .dialect_values import at_stripped, parse_stripped
from .form import OpForm

_OPENERS = {"array": "[", "array i32": "[", "array i64": "[", "string": '"', "symbol name": "@", "symbolref": "@"}


def begins_at(cursor: Cursor, declared: Argument) -> bool:
    constraint = declared.constraint
    if constraint.keyword:
        return cursor.peek(constraint.keyword)
    if constraint.enum:
        return cursor.peek_keyword() in cursor.environment.enum(constraint.enum).cases.keys() - {""} or cursor.peek('"')
    if constraint.syntax.startswith("#"):
        return at_stripped(cursor, constraint.syntax)
    if constraint.syntax in _OPENERS:
        return cursor.peek(_OPENERS[constraint.syntax])
    return cursor.at_attribute() and not (constraint.type and cursor.peek("{"))


def parse_attribute(cursor: Cursor, declared: Argument, op_name: str, qualified: bool = False) -> a.Attribute:
    constraint, start = declared.constraint, cursor.position
    if constraint.enum:
        return _parse_enum(cursor, declared)
    if constraint.syntax == "symbol name":
        return a.string_attr(cursor.symbol_name())
    if constraint.syntax.startswith("#") and not qualified:
        return parse_stripped(cursor, constraint.syntax)  # type: ignore[no-any-return]
    if constraint.syntax.startswith("array i") and not cursor.peek("#"):
        element = scalar(constraint.syntax.removeprefix("array "))
        return a.DenseArrayAttr(element, tuple(cursor.delimited("[", cursor.integer)))
    value = cursor.attribute(NONE if constraint.syntax == "string" else constraint.literal_type)
    if constraint.kind and not value.foreign and not isa(value, constraint.kind):
        raise cursor.error(f"custom op '{op_name}' invalid kind of attribute specified", start)
    return value


def _parse_enum(cursor: Cursor, declared: Argument) -> a.Attribute:
    constraint = declared.constraint
    enum = cursor.environment.enum(constraint.enum)
    if constraint.keyword:
        cursor.expect(constraint.keyword)
        cursor.expect("<")
        keywords = cursor.enum(enum)
        cursor.expect(">")
    else:
        keywords = parse_keywords(cursor, enum, declared.name)
    return a.IntegerAttr(constraint.literal_type or I32, enum.number(keywords))


def parse_keywords(cursor: Cursor, enum: EnumSpec, attribute: str) -> str | tuple[str, ...]:
    """An enum that an op's own syntax reads, whose errors name the attribute."""
    start = cursor.position
    if enum.separator:
        return tuple(cursor.enum(enum))
    if (keyword := cursor.optional_keyword(enum.cases) or cursor.optional_string()) is None:
        raise cursor.custom_error(
            "expected string or keyword containing one of the following enum values "
            f"for attribute '{attribute}' [{joined(enum.cases)}]"
        )
    if keyword not in enum.cases:
        raise cursor.custom_error(f"invalid {attribute} attribute specification: {quoted(keyword)}", start)
    return keyword


def attribute_text(form: OpForm, declared: Argument, enum: EnumSpec | None, qualified: bool = False) -> str:
    constraint = declared.constraint
    if enum:
        keywords = enum.written(form.value(declared.name))
        return f"{constraint.keyword}<{keywords}>" if constraint.keyword else keywords
    match attribute := form.attributes.get(declared.name):
        case None:
            return declared.default or ""
        case a.StringAttr() if constraint.syntax == "symbol name":
            return a.SymbolRefAttr((attribute.value,)).text
        case a.DialectAttr() if constraint.syntax.startswith("#") and not qualified:
            return attribute.stripped.lstrip() or attribute.text
        case a.DenseArrayAttr() if constraint.syntax.startswith("array i"):
            return f"[{joined(attribute.value)}]"
        case a.TypedAttr() if constraint.type:
            return attribute.literal()
    return str(attribute)
