"""Cuts a source line to fit, and underlines a part of it. Widths are in a terminal's cells."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from itertools import accumulate, takewhile

from .terminal import harmless

_TAB = 8
_CUT = "..."


def excerpt(line: str, start: int, stop: int, width: int, encoding: str) -> tuple[str, str]:
    """The text around `line[start:stop]`, and the line of carets to go under it."""
    first = max(0, start - width)  # a line may have megabytes
    near = harmless(line[first : start + width]).encode(encoding, "replace").decode(encoding)
    before, after = near[: start - first], near[start - first :]
    if len(line) > width or _end(near, 0) > width:
        room = width - 2 * len(_CUT)
        kept = fitting(reversed(before), max(room // 3, room - sum(map(_cells, after))))
        before = _CUT * (kept < start) + before[len(before) - kept :]
        kept = fitting(after, width - len(_CUT) - _end(before, 0))
        stop = min(stop, start + kept)
        after = after[:kept] + _CUT * (start + kept < len(line))
    indent = "".join(char if char == "\t" else " " * _cells(char) for char in before)  # right for any tab stops
    column = _end(before, 0)
    return before + after, indent + "^" + "~" * (_end(after[: stop - start], column) - column - 1)


def fitting(characters: Iterable[str], room: int) -> int:
    """How many of the first are sure to fit."""
    return sum(1 for _ in takewhile(lambda used: used <= room, accumulate(map(_cells, characters))))


def _end(text: str, column: int) -> int:
    for char in text:
        column += _TAB - column % _TAB if char == "\t" else _cells(char)
    return column


def _cells(char: str) -> int:
    if char == "\t":
        return _TAB  # at most
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1
