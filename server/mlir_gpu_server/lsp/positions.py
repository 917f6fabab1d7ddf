"""Converts between the document's columns, which count code points, and those of the client's encoding."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from lsprotocol import types as lsp

from mlir_gpu_grammar.document.buffer import Position, Range

Json = dict[str, Any]
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_STRETCH = 1000  # characters; a long line is measured once, however many positions are on it


class Positions:
    def __init__(self, lines: Sequence[str], encoding: str) -> None:
        self._lines, self._encoding = lines, encoding
        self._codec, self._unit = _CODECS[encoding]

    def frozen(self) -> Positions:
        """For the text as it is now, whatever edits follow."""
        return Positions(tuple(self._lines), self._encoding)

    def from_client(self, position: lsp.Position) -> Position:
        line = self._lines[position.line] if position.line < len(self._lines) else ""
        column = min(position.character, len(line))
        while (excess := self.units(line[:column]) - position.character) > 0:
            column -= -(-excess // 4)  # no code point has more than four units
        return Position(position.line, column)

    def range_from_client(self, range_: lsp.Range) -> Range:
        return Range(self.from_client(range_.start), self.from_client(range_.end))

    def to_client(self, position: Position) -> Json:
        line, column = position
        text = self._lines[line]
        return {"line": line, "character": min(column, len(text)) if text.isascii() else self._before(text, column)}

    def range_to_client(self, range_: Range) -> Json:
        return {"start": self.to_client(range_.start), "end": self.to_client(range_.end)}

    def _before(self, text: str, column: int) -> int:
        stretch = min(column, len(text)) // _STRETCH
        passed = _units_by_stretch(text, self._codec, self._unit)[stretch] if stretch else 0
        return passed + self.units(text[stretch * _STRETCH : column])

    def units(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "surrogatepass")) // self._unit


@lru_cache(maxsize=4)
def _units_by_stretch(line: str, codec: str, unit: int) -> list[int]:
    stretches = (line[at : at + _STRETCH] for at in range(0, len(line), _STRETCH))
    return list(accumulate((len(each.encode(codec, "surrogatepass")) // unit for each in stretches), initial=0))
