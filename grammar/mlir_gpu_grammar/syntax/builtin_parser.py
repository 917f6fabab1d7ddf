"""Feeds the text of one type or attribute to the parser for `builtin.lark`."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from functools import cache
from typing import Any, cast

from lark import Lark, Token, UnexpectedToken

from ..catalog.predicates import scalar
from ..ir.floats import FLOAT_FORMATS
from ..problems import InvalidError
from ..text_cache import TextCache
from .builtin_builder import Builder, Lexeme
from .builtin_errors import explain
from .environment import Environment
from .grammars import load_grammar
from .lexical import FLOAT, INTEGER, SCALAR, SPACE, STRING, SUFFIX, SYMBOL, TYPE_FIRST, WORD, bracket_end

# Gives what the alias or dialect value between two offsets of a text stands for.
Resolver = Callable[[str, int, int, Environment], Any]

_MAX_WIDTH = 2**24 - 1
_TOKEN = re.compile(
    rf"(?P<ID>{WORD})|(?P<FLOAT>{FLOAT})|(?P<INTEGER>{INTEGER})|(?P<STRING>{STRING})|(?P<SYMBOL>{SYMBOL})"
    rf"|(?P<TYPE>!{SUFFIX})|(?P<ATTRIBUTE>\#{SUFFIX})|->|::|[<>=]=|.|\Z",
    re.DOTALL,
)
_DIMENSION = re.compile(r"([0-9]+|[?*]|\[\s*[0-9]+\s*\])\s*(x?)")
_SCALAR = re.compile(SCALAR)
_TYPE_FIRST = re.compile(TYPE_FIRST)
_LATER_SCALARS = {"token": "2026-08", "f8E5M3FNU": "2026-08"}  # with the version that brought each
_accepted: TextCache[tuple[object, ...], set[str]] = TextCache()  # lark copies its parser for each terminal to tell


@cache
def _grammar() -> tuple[Lark, dict[str, str]]:
    """The parser, and its terminals by their text."""
    parser = load_grammar("builtin", start=["type", "attribute"], transformer=Builder(), maybe_placeholders=False)
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals} | {"false": "BOOLEAN"}


def parse_builtin(text: str, start: str, environment: Environment, resolve: Resolver) -> Any:
    """Parse all of `text` as a "type" or an "attribute"."""
    grammar, terminals = _grammar()
    parser = grammar.parse_interactive(start=start)
    read: list[Lexeme] = []
    end = 0
    while True:
        lexeme = _next_lexeme(text, end, parser.choices(), environment, resolve)
        try:
            result = parser.feed_token(cast(Token, lexeme))
        except UnexpectedToken:
            # MLIR reports behind the last good token, which may be on an earlier line.
            first = end - 1 if end and ("\n" in text[end : lexeme.start] or not lexeme.value) else lexeme.start
            states = tuple(parser.parser_state.state_stack)
            accepted = _accepted.get(states) or _accepted.store(states, parser.accepts(), len(states))
            reads_on = lexeme.type == "$END" and "ID" in accepted  # it would take the next op's name for a key
            message = explain(read, lexeme, accepted, terminals)
            raise InvalidError((first, lexeme.end), message, to_next_token=reads_on) from None
        except InvalidError as error:
            (first, _), code, message, _, to_next_token = error.problem
            raise InvalidError((first, end), message, code, True) if to_next_token else error from None
        if lexeme.type == "$END":
            return result
        read.append(lexeme)
        end = lexeme.end


def _next_lexeme(
    text: str, position: int, wanted: Container[str], environment: Environment, resolve: Resolver
) -> Lexeme:
    start = cast(re.Match[str], SPACE.match(text, position)).end()
    if "DIMENSION" in wanted and (dimension := _DIMENSION.match(text, start)):
        if not dimension[2]:
            raise InvalidError(dimension.span(1), "expected 'x' in dimension list")
        return Lexeme("DIMENSION", dimension[1], start, dimension.end())
    if "PAYLOAD" in wanted and text.startswith("<", start):
        if _TYPE_FIRST.match(text, start) and "LESSTHAN" in wanted and environment.since("2026-08"):
            return Lexeme("LESSTHAN", "<", start, start + 1)
        end = bracket_end(text, start) or len(text)
        return Lexeme("PAYLOAD", text[start:end], start, end)
    match = cast(re.Match[str], _TOKEN.match(text, start))
    kind, token, end = match.lastgroup, match[0], match.end()
    if kind in ("TYPE", "ATTRIBUTE") and kind in wanted:
        if text.startswith("<", end):
            end = bracket_end(text, end) or len(text)
        return Lexeme(kind, resolve(text, start, end, environment), start, end)
    if kind == "ID" and "TYPE" in wanted and _is_scalar(token, environment):
        if token[-1].isdigit() and "i" in token[:2] and (len(token) > 12 or int(token.partition("i")[2]) > _MAX_WIDTH):
            message = (
                "invalid integer width" if len(token) > 12 else f"integer bitwidth is limited to {_MAX_WIDTH} bits"
            )
            raise InvalidError((start, end), message)
        return Lexeme("TYPE", scalar(token), start, end)
    terminals = _grammar()[1]
    if kind is None and len(token) == 2 and terminals[token] not in wanted:
        token, end = token[0], start + 1  # as in `{a = vector<4xf32>= ...`
    terminal = terminals.get(token) if kind in (None, "ID") else None
    if terminal not in wanted and kind:
        terminal = kind
    return Lexeme(terminal or ("?" if token else "$END"), token, start, end, environment)


def _is_scalar(word: str, environment: Environment) -> bool:
    if word in _LATER_SCALARS:
        return environment.since(_LATER_SCALARS[word])
    return bool(_SCALAR.match(word)) and (word[0] != "f" or word in FLOAT_FORMATS)
