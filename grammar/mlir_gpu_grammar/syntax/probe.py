"""Runs the parser on a statement that is cut off at the cursor, and notes all that it looks for there."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from ..catalog import DIALECTS
from ..catalog.specs import Argument, EnumSpec, Parameter
from ..ir.attributes import UNIT, Attribute, DictionaryAttr
from ..ir.types import Type
from ..problems import InvalidError
from . import lexical
from .bounds import nests_too_deeply
from .dialect_values import parse_named
from .environment import Environment
from .op_parser import OpParser
from .shape import Shape, Successor, Use
from .statements import begin_operation, parse_operation

T = TypeVar("T")

_BRACKET = re.compile(rf"{lexical.STRING}|->|<\w*+>|[<>()\[\]{{}}]")
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_DIALECT_HEAD = re.compile(r"([#!])(\w+)[.<]")
_SHAPED_HEAD = re.compile(r"(?:vector|tensor|memref|complex|tuple)\s*<(?:\s*(?:\d+|[?*]|\[\d+\])\s*x)*")
_ARRAY_HEAD = re.compile(r"array\s*<")
_HEAD_BEFORE = re.compile(r"(?:[#!][\w.$]+|vector|tensor|memref|complex|tuple|array)$")
_NOT_WORTH_OFFERING = ("loc", "token")


class Spelling(Enum):
    KEYWORD = auto()  # cta
    BRACKETED = auto()  # <cta>
    QUOTED = auto()  # "cta"
    ATTRIBUTE = auto()  # #nvvm.mem_scope<cta>, or the number of an enum that is stored as one


class EnumChoice(NamedTuple):
    enum: EnumSpec
    attribute: str  # the op's attribute that it is the value of, if any
    spelling: Spelling


@dataclass
class Expectations:
    shape: Shape  # with the attributes that were read
    tokens: dict[str, None] = field(default_factory=dict)  # keywords, punctuation, and `%`, `^` or `@` for a name
    enums: list[EnumChoice] = field(default_factory=list)
    type: bool = False
    values: list[str] = field(default_factory=list)  # the attributes that may start here; "" for any
    keys: list[str] = field(default_factory=list)  # of a `key = value` list that is no dictionary
    dictionary: str = ""  # whose key may start here: "own", "properties", "argument" or "nested"
    written_keys: set[str] = field(default_factory=set)
    inside: str = ""  # the key, or the op's attribute, whose value holds the cursor
    value_name: str = ""  # the innermost `#attribute` or `!type` that holds the cursor
    parameter: Parameter | None = None  # of that
    may_end: bool = False


def expectations_in_operation(text: str, default_dialect: str, environment: Environment) -> Expectations:
    probe = _Probe(begin_operation(text), environment)
    if nests_too_deeply(text):
        return probe.found
    with suppress(InvalidError):
        probe.found.may_end = parse_operation(probe, default_dialect) and probe.at_end
    return probe.found if probe.reached_end or probe.found.may_end else _by_brackets(probe.shape, environment)


def expectations_in_other(text: str, environment: Environment) -> Expectations:
    """In a block's label or an alias definition."""
    found = _by_brackets(Shape(text, "", None, (0, 0)), environment)
    if text.rstrip().endswith("=") and text.count("=") == 1:
        found.type, found.values = text[0] == "!", [""] * (text[0] == "#")
    return found


def open_brackets(text: str) -> list[int]:
    """Their offsets, outermost first."""
    stack: list[int] = []
    for found in _BRACKET.finditer(text):
        if found[0] in _OPENERS:
            while found[0] != ">" and stack and text[stack[-1]] == "<":
                stack.pop()
            if stack and text[stack[-1]] == _OPENERS[found[0]]:
                stack.pop()
        elif len(found[0]) == 1:
            stack.append(found.start())
    return stack


def enum_behind(declared: Argument, environment: Environment) -> EnumSpec | None:
    """The enum that an op's attribute stores or wraps."""
    constraint = declared.constraint
    if constraint.enum:
        return environment.enum(constraint.enum)
    spec = environment.value(constraint.syntax) if constraint.syntax.startswith("#") else None
    match list(spec.parameters.values()) if spec else ():
        case [Parameter(kind="enum", detail=name)]:
            return environment.enum(name)
    return None


def _by_brackets(shape: Shape, environment: Environment) -> Expectations:
    """In a foreign op, or behind a mistake: reads on from an open bracket, or goes by the punctuation."""
    text, brackets = shape.text, [] if nests_too_deeply(shape.text) else open_brackets(shape.text)
    for at in brackets:
        head = _HEAD_BEFORE.search(text, max(0, at - 80), at) if text[at] == "<" else None
        if head or text[at] == "{":
            probe = _Probe(shape, environment)
            probe.advance(head.start() if head else at)
            with suppress(InvalidError), probe.reading_dictionary("properties" if text[at - 1] == "<" else "own"):
                probe.attribute()
            if probe.reached_end:
                return probe.found
    before = text.rstrip()
    in_type_list = before.endswith((",", "(")) and ":" in before[before.rfind("%") + 1 :] and shape.name != ""
    return Expectations(shape, type=before.endswith((":", "->")) or in_type_list)


class _Probe(OpParser):
    def __init__(self, shape: Shape, environment: Environment) -> None:
        super().__init__(shape, environment)
        self.found = Expectations(shape)
        self.reached_end = False
        self._attribute = ("", -1)  # the last one to start, and where
        self._dictionary = "argument"  # what a `{` opens, unless the caller says otherwise
        self._in_type = False
        self._length = len(self.text.rstrip())

    def _arrived(self) -> bool:
        self.reached_end |= self.at_end
        return self.at_end

    def _note(self, token: str) -> None:
        if self._arrived() and token not in _NOT_WORTH_OFFERING:
            self.found.tokens[token] = None

    # What the syntax announces

    def before_attribute(self, name: str, read: Callable[[OpParser], object] | None = None) -> None:
        self._attribute = name, self.position
        if read and self._arrived():
            with suppress(InvalidError):
                read(self)

    def before_key(self, keys: Iterable[str], written: Container[str]) -> None:
        if self._arrived():
            self.found.keys += (key for key in keys if key not in written)

    def before_parameter(self, value_name: str, parameter: Parameter) -> None:
        if self._arrived():
            self.found.value_name, self.found.parameter = value_name, parameter
            self.found.inside = self.found.inside or self._attribute[0]

    # Tokens

    def peek(self, token: str) -> bool:
        if self.at_end:
            self._note(token)
            if token == "<":
                self._note_own_enum(Spelling.BRACKETED)
        return super().peek(token)

    def operand(self) -> Use:
        self._note("%")
        return super().operand()

    def successor(self) -> Successor:
        self._note("^")
        return super().successor()

    def optional_symbol_name(self) -> str | None:
        self._note("@")
        return super().optional_symbol_name()

    def optional_integer(self) -> int | None:
        return None if self._arrived() else super().optional_integer()

    def optional_string(self) -> str | None:
        self._note('"')
        return super().optional_string()

    def optional_keyword(self, choices: Container[str] | None = None) -> str:
        if self._arrived():
            if choices is None:
                self._note_own_enum(Spelling.KEYWORD)
            elif enum := next((enum for enum in self._own_enums().values() if enum.cases is choices), None):
                self._note_enum(enum, Spelling.KEYWORD)
            elif isinstance(choices, Iterable):
                self.found.tokens |= dict.fromkeys(choices)
        return super().optional_keyword(choices)

    def _enum_keywords(self, enum: EnumSpec) -> tuple[str, ...]:
        if self._arrived():
            self._note_enum(enum, Spelling.KEYWORD)
            raise self.missing("a keyword")
        return super()._enum_keywords(enum)

    # Enums

    def _own_enums(self) -> dict[str, EnumSpec]:
        declared = self.shape.spec.attributes if self.shape.spec else {}
        return {name: enum for name, each in declared.items() if (enum := enum_behind(each, self.environment))}

    def _note_own_enum(self, spelling: Spelling) -> None:
        """For the attribute that starts here."""
        name, start = self._attribute
        if start == self.position and (enum := self._own_enums().get(name)):
            self._note_enum(enum, spelling)

    def _note_enum(self, enum: EnumSpec, spelling: Spelling) -> None:
        names = [name for name, own in self._own_enums().items() if own is enum and name not in self.shape.attributes]
        name = self._attribute[0] if self._attribute[0] in names else next(iter(names), "")
        if not any(choice[:2] == (enum, name) for choice in self.found.enums):
            self.found.enums.append(EnumChoice(enum, name, spelling))

    # Types and attributes, which the parser takes whole. One that holds the cursor is read piece by piece here.

    def _is_cut(self, end: int) -> bool:
        return end >= self._length and (
            self.text.endswith((":", "->"), 0, self._length) or any(at >= self.position for at in self._open_brackets)
        )

    @cached_property
    def _open_brackets(self) -> list[int]:
        return open_brackets(self.text)

    def delimited(self, opener: str, element: Callable[[], T], where: str = "") -> list[T]:
        """Of a list of types that holds the cursor, only the last matters, and a struct may have 500."""
        if not self._in_type or self.position not in self._open_brackets or not self.peek(opener):
            return super().delimited(opener, element, where)
        inner = next((at for at in self._open_brackets if at > self.position), len(self.text))
        self.advance(max(self.position, self.text.rfind(",", self.position, inner)) + 1)
        return [element()]

    def at_type(self) -> bool:
        self.found.type |= self._arrived()
        return super().at_type()

    def type(self) -> Type:
        if self._arrived():
            self.found.type = True
        elif not self._is_cut(lexical.type_end(self.text, self.position)):
            return super().type()
        else:
            self._in_type = True
            self._cut_type()
        raise self.missing("the rest of a type")

    def _cut_type(self) -> None:
        if self.position in self._open_brackets:
            self.delimited("(", self.type)
        elif self.peek("("):
            self.advance(lexical.bracket_end(self.text, self.position) or len(self.text))
            self.optional_arrow_types()
        elif head := self.match(_SHAPED_HEAD):
            self.type()
            while self.accept(","):
                self.type() if head[0].startswith("tuple") else self.attribute()
        else:
            self._dialect_value()

    def attribute(self, implied_type: Type | None = None) -> Attribute:
        name, start = self._attribute
        if self._arrived():
            self.found.values.append(name if start == self.position else "")
            self._note_own_enum(Spelling.QUOTED if implied_type else Spelling.ATTRIBUTE)
            raise self.missing("an attribute")
        if not self._is_cut(lexical.attribute_end(self.text, self.position, implied_type is not None)[0]):
            return super().attribute(implied_type)
        if start == self.position:
            self.found.inside = self.found.inside or name
        if self.peek("{"):
            self._entries()
        elif self.peek("["):
            with self.reading_dictionary("nested"):
                self.delimited("[", self.attribute)
        elif self.match(_ARRAY_HEAD) or super().at_type():
            self.type()
        elif not self._dialect_value():
            self.advance(lexical.attribute_end(self.text, self.position, True)[0])
            if not self.at_end:
                self.colon_type()
        raise self.missing("the rest of an attribute")

    def _dialect_value(self) -> bool:
        head = self.match(_DIALECT_HEAD)
        if head and head[2] in DIALECTS:
            self.found.value_name = f"{head[1]}{head[2]}.{self.peek_keyword()}"
            with self.reading_dictionary("nested"):
                parse_named(self, head[1], head[2])
        return bool(head)

    # Dictionaries

    @contextmanager
    def reading_dictionary(self, kind: str) -> Iterator[None]:
        outer, self._dictionary = self._dictionary, kind
        try:
            yield
        finally:
            self._dictionary = outer

    def attribute_dictionary(self, keyword: bool = False) -> None:
        with self.reading_dictionary("own"):
            super().attribute_dictionary(keyword)

    def properties(self) -> None:
        with self.reading_dictionary("properties"):
            super().properties()

    def optional_dictionary(self) -> DictionaryAttr | None:
        in_signature = self._dictionary == "argument" and self.shape.spec and "arg_attrs" in self.shape.spec.attributes
        with self.reading_dictionary("argument" if in_signature else "own"):
            return super().optional_dictionary()

    def _entries(self) -> None:
        """Steps over the values that do not parse."""
        kind, written = self._dictionary, set[str]()
        if kind == "argument" and not (self.shape.spec and "arg_attrs" in self.shape.spec.attributes):
            kind = "own"  # as the traits of `vector.contract`
        self.expect("{")
        while not self._arrived():
            key = self.optional_keyword() or self.string()
            written.add(key)
            value: Any = self._entry_value(key, kind) if self.accept("=") else UNIT
            if value and kind in ("own", "properties"):
                self.shape.attributes[key] = value
            self.expect(",")
        self.found.dictionary, self.found.written_keys = kind, written

    def _entry_value(self, key: str, kind: str) -> Attribute | None:
        end = lexical.attribute_end(self.text, self.position, False)[0]
        self.before_attribute(key if kind != "nested" else "")
        with self.reading_dictionary("nested"):
            if self.at_end or self._is_cut(end):
                self.found.inside = self.found.inside or key
                return self.attribute()
            with suppress(InvalidError):
                return self.attribute()
        self.advance(end)
        return None
