"""Parses and spells the parameters of a dialect's type or attribute, following its format."""

from __future__ import annotations

import json
from functools import cache
from typing import Any

from .. import hooks
from ..catalog.predicates import isa
from ..catalog.specs import EnumSpec, Parameter, ValueSpec
from ..ir.attributes import DialectAttr
from ..ir.interned import joined, quoted
from ..ir.types import NONE, DialectType, DialectValue
from .cursor import Cursor
from .format import Node, Spacer, parse_format

Values = dict[str, Any]


class ParameterSyntax:
    def __init__(self, spec: ValueSpec, enums: tuple[EnumSpec | None, ...]) -> None:
        self._spec = spec
        self._format = parse_format(spec.format)
        self._enums = dict(zip(spec.parameters, enums, strict=True))
        self._defaults = {name: self._default(parameter) for name, parameter in spec.parameters.items()}

    def parse(self, cursor: Cursor) -> Any:
        values: Values = {}
        self._parse(self._format, cursor, values)
        return self.build(values)

    def build(self, values: Values) -> Any:
        class_ = DialectAttr if self._spec.name[0] == "#" else DialectType
        return class_(self._spec.name[1:], tuple((self._defaults | values).items()), self if self._defaults else None)

    def spell(self, value: DialectValue) -> str:
        spacer = Spacer()
        self._print(self._format, dict(value.parameters), spacer)
        return spacer.text()

    def begins_at(self, cursor: Cursor) -> bool:
        return bool(self._format.children) and self._present(self._format.children[0], cursor)

    def _default(self, parameter: Parameter) -> Any:
        if parameter.arity == "*" and not parameter.default:
            return ()
        if parameter.default is None:
            return None
        if self._enums[parameter.name]:
            return () if parameter.default == "()" else parameter.default
        return json.loads(parameter.default)

    def _named(self, node: Node) -> list[Parameter]:
        if any(part.kind == "params" for part in node.walk()):
            return list(self._spec.parameters.values())
        return [self._spec.parameters[part.text] for part in node.walk() if part.kind == "variable"]

    def _directive(self, node: Node) -> hooks.Directive:
        directive = hooks.directive.get(f"{self._spec.name[1:].partition('.')[0]}.{node.text}")
        assert directive, node.text
        return directive

    # Parsing

    def _present(self, node: Node, cursor: Cursor) -> bool:
        if node.kind == "literal":
            return cursor.peek(node.text)
        if node.kind == "group":
            return self._present(node.children[0].children[0], cursor)
        enum = self._enums[self._named(node)[0].name]
        return cursor.peek_keyword() in enum.cases if enum else cursor.text[cursor.position :][:1] not in ">])"

    def _parse(self, node: Node, cursor: Cursor, values: Values) -> None:
        match node.kind:
            case "sequence":
                for child in node.children:
                    self._parse(child, cursor, values)
            case "literal":
                if node.text.strip():
                    cursor.expect(node.text)
            case "group":
                for branch in node.children[not self._present(node, cursor) :][:1]:
                    self._parse(branch, cursor, values)
            case "struct":
                self._parse_struct({parameter.name: parameter for parameter in self._named(node)}, cursor, values)
            case "custom":
                given = [values.get(child.children[0].text) for child in node.children if child.kind == "ref"]
                names = [child.text for child in node.children if child.kind != "ref"]
                values.update(zip(names, self._directive(node).parse(cursor, *given) or (), strict=False))
            case _:
                for at, parameter in enumerate(self._named(node)):
                    if at:
                        cursor.expect(",")
                    values[parameter.name] = self._parse_parameter(parameter, cursor)

    def _parse_struct(self, wanted: dict[str, Parameter], cursor: Cursor, values: Values) -> None:
        def parse_entry() -> None:
            start = cursor.position
            cursor.before_key(wanted, values)
            if not (name := cursor.optional_keyword()):
                raise cursor.error("expected a parameter name in struct")
            cursor.expect("=")
            if name not in wanted or name in values:
                raise cursor.error(f"duplicate or unknown struct parameter name: {name}", start)
            values[name] = self._parse_parameter(wanted[name], cursor, wanted)

        if not cursor.peek(">"):
            cursor.separated(parse_entry)
        for name, parameter in wanted.items():
            if parameter.required and name not in values:
                message = f"struct is missing required parameter: {name}"
                all_required = all(each.required for each in wanted.values())
                raise cursor.missing(f"',': {message}") if all_required else cursor.custom_error(message)

    def _parse_parameter(self, parameter: Parameter, cursor: Cursor, keys: Values | None = None) -> Any:
        if parameter.arity != "*":
            return self._parse_one(parameter, cursor)
        if keys and cursor.text.startswith(("[", "{"), cursor.position) and parameter.detail != "#array":
            return tuple(cursor.delimited(cursor.text[cursor.position], lambda: self._parse_one(parameter, cursor)))
        items = [self._parse_one(parameter, cursor)]
        while cursor.peek(","):
            comma = cursor.position
            cursor.accept(",")
            if keys and cursor.peek_keyword() in keys:
                cursor.advance(comma)
                break
            items.append(self._parse_one(parameter, cursor))
        return tuple(items)

    def _parse_one(self, parameter: Parameter, cursor: Cursor) -> Any:
        from .dialect_values import parse_stripped  # which comes back here for nested values

        cursor.before_parameter(self._spec.name, parameter)
        if enum := self._enums[parameter.name]:
            return cursor.enum(enum)
        match parameter.kind:
            case "integer":
                return cursor.integer()
            case "bool":
                return bool(cursor.integer())
            case "string":
                return cursor.string()
            case "dwarf":
                return cursor.attribute() if cursor.peek("#") else cursor.keyword()
        if "." in parameter.detail:
            return parse_stripped(cursor, parameter.detail)
        start = cursor.position
        value = (
            cursor.type()
            if parameter.kind == "type"
            else cursor.attribute(NONE if parameter.detail == "#string" else None)
        )
        if parameter.detail and not value.foreign and not isa(value, parameter.detail):
            raise cursor.error(f"invalid kind of {parameter.kind} specified", start)
        return value

    # Printing

    def _given(self, node: Node, values: Values) -> list[Parameter]:
        return [p for p in self._named(node) if p.required or values[p.name] != self._defaults[p.name]]

    def _print(self, node: Node, values: Values, spacer: Spacer) -> None:
        match node.kind:
            case "sequence":
                for child in node.children:
                    self._print(child, values, spacer)
            case "literal":
                spacer.literal(node.text)
            case "group":
                anchor, in_first = node.group_anchor()
                own = anchor._replace(children=tuple(child for child in anchor.children if child.kind != "ref"))
                present = any(values[p.name] != self._defaults[p.name] for p in self._named(own))
                for branch in node.children[present != in_first :][:1]:
                    self._print(branch, values, spacer)
            case "struct":
                spacer.value(joined(f"{p.name} = {self._text(p, values[p.name])}" for p in self._given(node, values)))
            case "custom":
                spacer.value(self._directive(node).print(None, *(values[p.name] for p in self._named(node))))
            case _:
                texts = (self._text(p, values[p.name], node.kind == "qualified") for p in self._named(node))
                spacer.value(joined(texts))

    def _text(self, parameter: Parameter, value: Any, qualified: bool = True) -> str:
        if parameter.arity == "*":
            return joined(self._text(parameter._replace(arity=""), item, qualified) for item in value)
        if enum := self._enums[parameter.name]:
            return enum.written(value)
        if parameter.kind == "string":
            return quoted(value)
        if isinstance(value, DialectValue) and "." in parameter.detail and not qualified:
            return value.stripped.lstrip() or value.text
        return str(value).lower() if parameter.kind == "bool" else str(value)


_syntax = cache(ParameterSyntax)


def syntax_of(spec: ValueSpec, cursor: Cursor) -> ParameterSyntax:
    enums = (cursor.environment.enum(p.detail) if p.kind == "enum" else None for p in spec.parameters.values())
    return _syntax(spec, tuple(enums))


def enum_of(name: str, cursor: Cursor) -> EnumSpec:
    """The enum that the attribute `name` wraps."""
    spec = cursor.environment.value(name)
    assert spec, name
    return cursor.environment.enum(next(iter(spec.parameters.values())).detail)


def enum_attribute(name: str, keywords: Any, cursor: Cursor) -> DialectAttr:
    spec = cursor.environment.value(name)
    assert spec, name
    return syntax_of(spec, cursor).build(dict.fromkeys(spec.parameters, keywords))  # type: ignore[no-any-return]
