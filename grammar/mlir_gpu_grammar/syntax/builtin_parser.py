"""Feeds the text of one type or attribute to the parser for `builtin.lark`."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from functools import cache
from pathlib import Path
from typing import Any, cast

from lark import Lark, Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from ..catalog.predicates import scalar
from ..ir.floats import FLOAT_FORMATS
from ..problems import InvalidError
from .builtin_builder import Builder, Lexeme
from .lexical import FLOAT, INTEGER, SCALAR, SPACE, STRING, SUFFIX, SYMBOL, WORD, bracket_end

Resolver = Callable[[int, int], Any]  # gives what the alias or dialect value between two offsets stands for

_MAX_WIDTH = 2**24 - 1
_TOKEN = re.compile(
    rf"(?P<ID>{WORD})|(?P<FLOAT>{FLOAT})|(?P<INTEGER>{INTEGER})|(?P<STRING>{STRING})|(?P<SYMBOL>{SYMBOL})"
    rf"|(?P<TYPE>!{SUFFIX})|(?P<ATTRIBUTE>\#{SUFFIX})|->|::|[<>=]=|.|\Z",
    re.DOTALL,
)
_DIMENSION = re.compile(r"([0-9]+|[?*]|\[\s*[0-9]+\s*\])\s*(x?)")
_SCALAR = re.compile(SCALAR)
_EXPECTED = {  # the first terminal here that the parser would take names what is missing
    "BOOLEAN": "expected attribute value",
    "TYPE": "expected non-function type",
    "UNKNOWN": "expected location instance",
    "QMARK": "expected a 64-bit signed integer or '?'",
    "PAYLOAD": "expected '<'",
}


@cache
def _grammar() -> tuple[Lark, dict[str, str]]:
    """The parser, and its terminals by their text."""
    source = Path(__file__).with_name("builtin.lark").read_text(encoding="utf-8")
    parser = Lark(
        source,
        parser="lalr",
        lexer="basic",
        start=["type", "attribute"],
        transformer=Builder(),
        maybe_placeholders=False,
    )
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals} | {"false": "BOOLEAN"}


def parse_builtin(text: str, start: str, resolve: Resolver) -> Any:
    """Parse all of `text` as a "type" or an "attribute"."""
    parser = _grammar()[0].parse_interactive(start=start)
    lexeme = Lexeme("", "", 0, 0)
    while True:
        lexeme = _next_lexeme(text, lexeme.end, parser.choices(), resolve)
        try:
            result = parser.feed_token(cast(Token, lexeme))
        except UnexpectedToken:
            raise lexeme.error(_explain(parser, lexeme)) from None
        if lexeme.type == "$END":
            return result


def _next_lexeme(text: str, position: int, wanted: Container[str], resolve: Resolver) -> Lexeme:
    start = cast(re.Match[str], SPACE.match(text, position)).end()
    if "DIMENSION" in wanted and (dimension := _DIMENSION.match(text, start)):
        if not dimension[2]:
            raise InvalidError(dimension.span(1), "expected 'x' in dimension list")
        return Lexeme("DIMENSION", dimension[1], start, dimension.end())
    if "PAYLOAD" in wanted and text.startswith("<", start):
        end = bracket_end(text, start) or len(text)
        return Lexeme("PAYLOAD", text[start:end], start, end)
    match = cast(re.Match[str], _TOKEN.match(text, start))
    kind, token, end = match.lastgroup, match[0], match.end()
    if kind in ("TYPE", "ATTRIBUTE") and kind in wanted:
        if text.startswith("<", end):
            end = bracket_end(text, end) or len(text)
        return Lexeme(kind, resolve(start, end), start, end)
    if kind == "ID" and "TYPE" in wanted and _SCALAR.match(token) and (token[0] != "f" or token in FLOAT_FORMATS):
        if token[-1].isdigit() and "i" in token[:2] and (len(token) > 12 or int(token.partition("i")[2]) > _MAX_WIDTH):
            raise InvalidError((start, end), f"integer bitwidth is limited to {_MAX_WIDTH} bits")
        return Lexeme("TYPE", scalar(token), start, end)
    terminals = _grammar()[1]
    if kind is None and len(token) == 2 and terminals[token] not in wanted:
        token, end = token[0], start + 1  # as in `{a = vector<4xf32>= ...`
    terminal = terminals.get(token) if kind in (None, "ID") else None
    if terminal not in wanted and kind:
        terminal = kind
    return Lexeme(terminal or ("?" if token else "$END"), token, start, end)


def _explain(parser: InteractiveParser, found: Lexeme) -> str:
    if found.value == '"':
        return "expected '\"' in string literal"
    accepted = parser.accepts()
    for terminal, message in _EXPECTED.items():
        if terminal in accepted:
            return message
    if "STRING" in accepted and "ID" in accepted:
        return "expected attribute name"
    if "INTEGER" in accepted:
        return "expected affine expression" if "ID" in accepted else "expected constant integer or floating point value"
    if "ID" in accepted:
        return "expected bare identifier"
    texts = [text for text, terminal in _grammar()[1].items() if terminal in accepted]
    closers = [text for text in (",", ")", "]", "}", ">") if text in texts]
    return "expected " + (" or ".join(f"'{text}'" for text in closers or texts) or "the end of the value")
