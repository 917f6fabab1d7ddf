"""A position in a statement's text, and the tokens, types and attributes that can be read there."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable
from typing import Any, TypeVar

from ..catalog.predicates import isa
from ..catalog.specs import EnumSpec, Parameter
from ..ir.attributes import Attribute, DictionaryAttr
from ..ir.types import NONE, FunctionType, Type
from ..problems import Code, InvalidError, Span
from . import bounds, lexical
from .builtin_parser import parse_builtin
from .environment import Environment

T = TypeVar("T")

REGION_MARK = "\0"  # stands between the braces where a region's statements were cut out
_WORD = re.compile(lexical.WORD)
_STRING = re.compile(lexical.STRING)
_SYMBOL = re.compile(lexical.SYMBOL)
_INTEGER = re.compile(rf"(-?)\s*({lexical.INTEGER})(?!\.)")
_ANY_TOKEN = re.compile(rf"{lexical.STRING}|{lexical.SYMBOL}|[#!^@]?[\w$.]+|.", re.DOTALL)
_TYPE_START = re.compile(rf"{lexical.SCALAR}|[(!]|(?:vector|tensor|memref|complex|tuple|token)(?![\w$.])")
_ATTRIBUTE_START = re.compile(
    rf'[-\d"@#\[{{]|(?:true|false|unit|loc|dense|dense_resource|sparse|affine_map|affine_set|array|strided)(?![\w$.])'
    rf"|{_TYPE_START.pattern}"
)
_CLASS_NAMES = {  # the other kinds are interfaces, which MLIR does not name
    **{kind: f"builtin.{kind}" for kind in ("integer", "index", "vector", "complex", "function")},
    "ranked memref": "builtin.memref",
    "unranked memref": "builtin.unranked_memref",
    "ranked tensor": "builtin.tensor",
}
_NOTHING_FOUND = ("expected non-function type", "expected attribute value")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class Cursor:
    """`position` is always at a token. `accept` and `optional_*` methods leave it there if they find nothing."""

    def __init__(self, text: str, environment: Environment, position: int = 0) -> None:
        self.text = text
        self.environment = environment
        self.position = self.token_end = position
        self.advance(position)

    def advance(self, end: int) -> None:
        self.token_end = end
        self.position = lexical.SPACE.match(self.text, end).end()  # type: ignore[union-attr]

    @property
    def at_end(self) -> bool:
        return self.position == len(self.text)

    def next_span(self) -> Span:
        """The next token, or the last character where the text ends too soon."""
        token = _ANY_TOKEN.match(self.text, self.position)
        return token.span() if token else (max(0, self.token_end - 1), self.token_end)

    def error(self, message: str, start: int | None = None, code: Code = Code.SYNTAX) -> InvalidError:
        """About the next token, or about all that was read from `start`."""
        if start is not None and start < self.token_end:
            return InvalidError((start, self.token_end), message, code)
        return InvalidError(self.next_span(), self._token_fault() or message, code, to_next_token=self.at_end)

    def custom_error(self, message: str, start: int | None = None) -> InvalidError:
        """As `emitError` in a dialect's own parser, which MLIR prefixes with the op's name if that reads an op."""
        return self.error(self._prefixed(message), start)

    def late_error(self, message: str, start: int) -> InvalidError:
        """As `custom_error`, where MLIR has read on and reports at the next token, which may be on a later line."""
        return InvalidError((start, self.token_end), self._prefixed(message), to_next_token=True)

    def missing(self, what: str, to_next_token: bool = False) -> InvalidError:
        """MLIR puts such an error behind the last good token, so the span starts there if a line break follows."""
        return self._between_tokens(f"expected {what}", to_next_token)

    def _between_tokens(self, message: str, to_next_token: bool) -> InvalidError:
        start, end = self.next_span()
        span = self.token_end - 1 if "\n" in self.text[self.token_end : start] else start, end
        return InvalidError(span, self._token_fault() or message, to_next_token=to_next_token and self.at_end)

    def _token_fault(self) -> str:
        token = _ANY_TOKEN.match(self.text, self.position)
        return lexical.token_fault(token[0]) if token else ""

    def _prefixed(self, message: str) -> str:
        return message

    # The syntax announces what it reads next, for `probe.py`

    def before_key(self, keys: Iterable[str], written: Container[str]) -> None:
        """In a list of `key = value`."""

    def before_parameter(self, value_name: str, parameter: Parameter) -> None:
        """Of a dialect's type or attribute."""

    # Tokens

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.advance(found.end())
        return found

    def peek(self, token: str) -> bool:
        """`token` is punctuation or a whole keyword."""
        if token[0].isalpha() or token[0] == "_":
            return self.peek_keyword() == token
        return self.text.startswith(token, self.position)

    def accept(self, token: str) -> bool:
        if found := self.peek(token):
            self.advance(self.position + len(token))
        return found

    def expect(self, token: str, where: str = "") -> None:
        if not self.accept(token):
            message, is_keyword = f"expected '{token}'{where}", token[0].isalpha()
            raise self._between_tokens(self._prefixed(message) if is_keyword else message, is_keyword)

    def peek_keyword(self) -> str:
        word = _WORD.match(self.text, self.position)
        return word[0] if word else ""

    def optional_keyword(self, choices: Container[str] | None = None) -> str:
        word = self.peek_keyword()
        if not word or (choices is not None and word not in choices):
            return ""
        self.advance(self.position + len(word))
        return word

    def keyword(self) -> str:
        if not (word := self.optional_keyword()):
            raise self.custom_error("expected valid keyword")
        return word

    def optional_integer(self) -> int | None:
        if word := self.optional_keyword(("true", "false")):
            return int(word == "true")
        found = self.match(_INTEGER)
        return found and lexical.integer_value(found[2]) * (-1 if found[1] else 1)

    def integer(self) -> int:
        if (value := self.optional_integer()) is None:
            raise self.custom_error("expected integer value")
        return value

    def optional_string(self) -> str | None:
        found = self.match(_STRING)
        return found and lexical.string_value(found[0], found.start())

    def string(self) -> str:
        if (value := self.optional_string()) is None:
            raise self.custom_error("expected string")
        return value

    def optional_symbol_name(self) -> str | None:
        found = self.match(_SYMBOL)
        return found and lexical.symbol_value(found[0], found.start())

    def symbol_name(self) -> str:
        if (name := self.optional_symbol_name()) is None:
            raise self.custom_error("expected valid '@'-identifier for symbol name")
        return name

    def enum(self, enum: EnumSpec) -> Any:
        """A keyword, or a tuple of them for flags."""
        keywords = self._enum_keywords(enum)
        while enum.separator and not enum.quoted and self.accept(enum.separator.strip()):
            keywords += self._enum_keywords(enum)
        return enum.keywords(enum.number(keywords)) if enum.separator else keywords[0]

    def _enum_keywords(self, enum: EnumSpec) -> tuple[str, ...]:
        """One string can hold several flags."""
        start = self.position
        text = self.optional_keyword() or self.optional_string()
        if text is None:
            wanted = "valid keyword or string" if enum.cpp_name else f"keyword for {enum.summary}"
            raise self.custom_error(f"expected {wanted}")
        keywords = tuple(map(str.strip, text.split(enum.separator.strip()))) if enum.separator else (text,)
        if not enum.cases.keys() >= set(keywords):
            cases = ", ".join(enum.cases)
            if enum.cpp_name:
                raise self.custom_error(f"expected {enum.cpp_name} to be one of: {cases}", start)
            raise self.custom_error(f"expected one of [{cases}] for {enum.summary}, got: {text}", start)
        return keywords

    def separated(self, element: Callable[[], T]) -> list[T]:
        elements = [element()]
        while self.accept(","):
            elements.append(element())
        return elements

    def delimited(self, opener: str, element: Callable[[], T], where: str = "") -> list[T]:
        self.expect(opener, where)
        elements = [] if self.peek(_CLOSERS[opener]) else self.separated(element)
        self.expect(_CLOSERS[opener], where)
        return elements

    # Types and attributes

    def at_type(self) -> bool:
        return bool(_TYPE_START.match(self.text, self.position))

    def type(self) -> Type:
        return self._builtin("type", lexical.type_end(self.text, self.position))  # type: ignore[no-any-return]

    def types(self) -> list[Type]:
        return self.separated(self.type)

    def colon_type(self) -> Type:
        self.expect(":")
        return self.type()

    def type_of_kind(self, kind: str) -> Type:
        """`kind` is as in the catalog's `isa`."""
        start, type_ = self.position, self.type()
        if not type_.foreign and not isa(type_, kind):
            raise self._wrong_kind(kind, type_, start)
        return type_

    def function_type(self) -> FunctionType:
        start, type_ = self.position, self.type()
        if not isinstance(type_, FunctionType):
            raise self._wrong_kind("function", type_, start)
        return type_

    def _wrong_kind(self, kind: str, found: Type, start: int) -> InvalidError:
        name = kind[1:] if kind[0] == "!" else _CLASS_NAMES.get(kind)
        detail = f": expected {name}, but found '{found}'" if name else ""
        return self.custom_error(f"invalid kind of type specified{detail}", start)

    def optional_arrow_types(self) -> list[Type]:
        if not self.accept("->"):
            return []
        return self.delimited("(", self.type) if self.peek("(") else [self.type()]

    def at_attribute(self) -> bool:
        return bool(_ATTRIBUTE_START.match(self.text, self.position))

    def attribute(self, implied_type: Type | None = None) -> Attribute:
        """With an implied type, a literal has no `: type` of its own."""
        end, literal = lexical.attribute_end(self.text, self.position, implied_type is not None)
        suffix = f" : {implied_type}" if literal and implied_type and implied_type is not NONE else ""
        return self._builtin("attribute", end, suffix)  # type: ignore[no-any-return]

    def optional_dictionary(self) -> DictionaryAttr | None:
        if not self.peek("{") or self.peek("{" + REGION_MARK):
            return None
        dictionary = self.attribute()
        assert isinstance(dictionary, DictionaryAttr)
        return dictionary

    def _builtin(self, start_rule: str, end: int, suffix: str = "") -> Any:
        text, environment = self.text[self.position : end] + suffix, self.environment

        def parse() -> Any:
            from .dialect_values import resolve  # which reads their parameters with a Cursor

            if bounds.nests_too_deeply(text):
                raise bounds.too_deep()
            value = parse_builtin(text, start_rule, environment, resolve)
            bounds.check_value(value, text)
            return value

        try:
            value = environment.memoised((start_rule, text), len(text), parse)
        except InvalidError as error:
            if error.problem.span[0] == 0 and error.problem.message in _NOTHING_FOUND:
                raise self._between_tokens(error.problem.message, to_next_token=False) from None
            raise error.moved(self.position, end) from None
        self.advance(end)
        return value
