"""A file's lines. Each has a key that orders it and outlives edits elsewhere, so that no edit renumbers the rest."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import filterfalse
from typing import NamedTuple

from .characters import BYTE_ORDER_MARK, lines_with_strays

COLUMN_BITS = 32  # a line's key plus a column is a position
_GAP = 1 << (COLUMN_BITS + 122)  # keys take no more memory than with a far smaller one
_SPARING = 256  # new lines take this share of a gap, which leaves room for many more at that place
_MARK = re.compile("mlir-gpu:|expected-|RUN:")  # the comments that mean something


class Position(NamedTuple):
    """Both count from 0, and the column counts code points."""

    line: int
    column: int


class Range(NamedTuple):
    start: Position
    end: Position


def split_lines(text: str) -> list[str]:
    """Only at the line ends that LSP knows, where `str.splitlines` would also break at form feeds."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")


class Buffer:
    def __init__(self, text: str) -> None:
        self.lines = split_lines(text)
        self.size = _size(self.lines) - 1  # in bytes, with one for each line end
        self.keys: list[int] = []
        self._marked: set[int] = set()
        self._newest = 0  # the key of the first line that was last inserted
        self._with_strays: set[int] = set()
        self._renumber()

    @property
    def has_byte_order_mark(self) -> bool:
        return self.lines[0].startswith(BYTE_ORDER_MARK)

    def line_of(self, order: int) -> int:
        return bisect_right(self.keys, order) - 1

    def marked_lines(self, mark: str) -> list[int]:
        """Those with a comment that hold this one of the marks, found without reading the others."""
        return sorted(number for number in map(self.line_of, self._marked) if mark in self.lines[number])

    def lines_with_strays(self, lines: range | None = None) -> list[int]:
        """Those whose code has a character that MLIR's lexer does not know."""
        if lines is not None and len(lines) < len(self._with_strays):
            return [number for number in lines if self.keys[number] in self._with_strays]
        return sorted(number for number in map(self.line_of, self._with_strays) if lines is None or number in lines)

    def clamp(self, position: Position) -> Position:
        if position.line >= len(self.lines):
            return Position(len(self.lines) - 1, len(self.lines[-1]))
        return Position(position.line, min(position.column, len(self.lines[position.line])))

    def replace(self, range_: Range, text: str) -> range | None:
        """Returns the lines that are new, or None if every line got a new key."""
        start, end = sorted(map(self.clamp, range_))
        new = split_lines(self.lines[start.line][: start.column] + text + self.lines[end.line][end.column :])
        first, stop = start.line, end.line + 1
        if new[0] == self.lines[first]:
            first, new = first + 1, new[1:]
        if new and first < stop and new[-1] == self.lines[stop - 1]:
            stop, new = stop - 1, new[:-1]
        keys = self._keys_for(first, stop, len(new))
        self.size += _size(new) - _size(self.lines[first:stop])
        self.lines[first:stop] = new
        if keys is None:
            self._renumber()
            return None
        self._marked.difference_update(self.keys[first:stop])
        self._marked |= _marked(keys, new)
        self._with_strays.difference_update(self.keys[first:stop])
        self._with_strays.update(keys[at] for at in lines_with_strays(new))
        self.keys[first:stop] = keys
        return range(first, first + len(new))

    def _keys_for(self, first: int, stop: int, count: int) -> list[int] | None:
        kept = self.keys[first : min(stop, first + count)]
        low = kept[-1] if kept else self.keys[first - 1] if first else 0
        high, needed = self.keys[stop] if stop < len(self.keys) else low + _GAP * _SPARING, count - len(kept)
        if not needed:
            return kept
        step = (high - low) // (needed * _SPARING) >> COLUMN_BITS << COLUMN_BITS
        # Lines that are inserted one above the other need the room above them.
        self._newest = high - step * needed if high == self._newest else low + step
        return kept + [self._newest + step * n for n in range(needed)] if step else None

    def _renumber(self) -> None:
        self.keys = list(range(_GAP, _GAP * (len(self.lines) + 1), _GAP))
        self._marked = _marked(self.keys, self.lines)
        self._with_strays = {self.keys[at] for at in lines_with_strays(self.lines)}


def _size(lines: list[str]) -> int:
    wide = sum(len(line.encode(errors="replace")) - len(line) for line in filterfalse(str.isascii, lines))
    return len(lines) + sum(map(len, lines)) + wide


def _marked(keys: list[int], lines: list[str]) -> set[int]:
    return {key for key, line in zip(keys, lines, strict=True) if "/" in line and _MARK.search(line)}
