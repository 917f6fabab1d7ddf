"""Reports the characters of `characters.py`, in place of the errors that they cause."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..catalog import DIALECTS
from ..syntax.lexical import STRING, SUFFIX, bracket_end
from .buffer import Buffer, Position, Range
from .characters import COLOURED, kind_by_signature, named, strays_in
from .masking import code_of

if TYPE_CHECKING:
    from .document import Document

_BODY = re.compile(rf"{STRING}|[#!](?P<name>{SUFFIX})(?=<)")


class Stray(NamedTuple):
    range: Range
    message: str


def not_text(buffer: Buffer) -> Stray | None:
    """Says what a file is whose reading would only bring an error on every line."""
    if kind := kind_by_signature(buffer.lines):
        return Stray(Range(Position(0, 0), buffer.clamp(Position(0, 4))), f"this file is {kind}")
    for number in buffer.lines_with_strays():
        line = buffer.lines[number]
        for column in strays_in(line) if "\x1b[" in line else ():
            if line.startswith("\x1b[", column):
                return Stray(_range(Position(number, column)), f"this file is {COLOURED}")
    return None


def strays(document: Document, lines: range) -> Iterator[Stray]:
    """The first of each line."""
    if not (numbers := document.buffer.lines_with_strays(lines)):
        return
    buffer, bodies_of = document.buffer, cache(_foreign_bodies)

    def is_allowed(position: Position) -> bool:
        statement = document.statement_at(position)
        bounds = bodies_of(statement.text)
        offset = statement.offset(position, buffer) if bounds else None
        return offset is not None and bisect_right(bounds, offset) % 2 == 1

    for number in numbers:
        line = buffer.lines[number]
        places = (Position(number, column) for column in strays_in(line))
        for place in places:
            if not (place == (0, 0) and buffer.has_byte_order_mark) and not is_allowed(place):
                yield Stray(_range(place), _message(line, place.column))
                break


def touches(range_: Range, lines: list[int]) -> bool:
    """`lines` are in order."""
    return bisect_left(lines, range_.start.line) < bisect_right(lines, range_.end.line)


def _range(start: Position) -> Range:
    return Range(start, Position(start.line, start.column + 1))


def _message(line: str, column: int) -> str:
    name = named(line[column])
    if line[column] in "\f\v" and '"' in re.sub(STRING, "", code_of(line)[:column]):
        return f"expected '\"' in string literal: write {name} as \\{ord(line[column]):02X}"
    return f"unexpected character {name}"


def _foreign_bodies(text: str) -> list[int]:
    """Where each `<...>` of a foreign type or attribute starts and ends. MLIR does not lex those."""
    bounds, at = list[int](), 0
    while found := _BODY.search(text, at):
        at = found.end()
        if found["name"] and found["name"].partition(".")[0] not in DIALECTS:
            bounds += (at, at := bracket_end(text, at) or len(text))
    return bounds
