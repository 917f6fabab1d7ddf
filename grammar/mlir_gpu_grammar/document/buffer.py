"""A file's lines. Each has a key that orders it and outlives edits elsewhere, so that no edit renumbers the rest."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

COLUMN_BITS = 32  # a line's key plus a column is a position
_GAP = 1 << (COLUMN_BITS + 28)
_STEP = 1 << (COLUMN_BITS + 14)  # between inserted lines, which leaves room for many more after them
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
        # A byte-order mark becomes a space, which keeps the columns after it.
        self.has_byte_order_mark = text.startswith("\ufeff")
        self.lines = split_lines(" " + text[1:] if self.has_byte_order_mark else text)
        self.keys: list[int] = []
        self._marked: set[int] = set()
        self._renumber()

    def line_of(self, order: int) -> int:
        return bisect_right(self.keys, order) - 1

    def marked_lines(self, mark: str) -> list[int]:
        """Those with a comment that hold this one of the marks, found without reading the others."""
        return sorted(number for number in map(self.line_of, self._marked) if mark in self.lines[number])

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
        self.lines[first:stop] = new
        if keys is None:
            self._renumber()
            return None
        self._marked.difference_update(self.keys[first:stop])
        self._marked |= _marked(keys, new)
        self.keys[first:stop] = keys
        return range(first, first + len(new))

    def _keys_for(self, first: int, stop: int, count: int) -> list[int] | None:
        kept = self.keys[first : min(stop, first + count)]
        low = kept[-1] if kept else self.keys[first - 1] if first else 0
        room = (self.keys[stop] - low if stop < len(self.keys) else count * _GAP) // (count - len(kept) + 1)
        step = min(_STEP, room >> COLUMN_BITS << COLUMN_BITS)
        added = [low + step * (n + 1) for n in range(count - len(kept))]
        return None if added and not step else kept + added

    def _renumber(self) -> None:
        self.keys = list(range(_GAP, _GAP * (len(self.lines) + 1), _GAP))
        self._marked = _marked(self.keys, self.lines)


def _marked(keys: list[int], lines: list[str]) -> set[int]:
    return {key for key, line in zip(keys, lines, strict=True) if "/" in line and _MARK.search(line)}
