"""Cuts a buffer's lines into statements."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from ..pacing import paced_if_aside
from ..text_cache import TextCache
from .buffer import COLUMN_BITS, Buffer, Position
from .layout import BETWEEN, Kind, Layout, Piece, State, lay_out
from .masking import code_of, mask, masked_column, unmasked_column

if TYPE_CHECKING:
    from .tree import Node, Region

_SEPARATOR = "// -----"
_LINE_BREAK = re.compile("\n")
_layouts: TextCache[tuple[str, State], Layout] = TextCache()


class Statement:
    __slots__ = ("kind", "leads", "location", "names", "node", "opens", "order", "region_after", "text")

    def __init__(self, kind: Kind, order: int, text: str, names: tuple[str, ...], opens: bool, leads: bool) -> None:
        self.kind = kind
        self.order = order  # its line's key plus its masked column
        self.text = text  # masked, with a line break for each one in the file
        self.names = names
        self.opens = opens  # whether it ends with a region's `{`
        self.leads = leads  # whether it is the first thing on its line
        self.location = ""
        self.node: Node | None = None
        self.region_after: Region | None = None  # the region that the next statement goes into

    @property
    def column(self) -> int:
        return self.order & ((1 << COLUMN_BITS) - 1)

    @property
    def closes(self) -> bool:
        return self.kind is Kind.CLOSE

    @property
    def line_count(self) -> int:
        return len(_line_starts(self.text))

    def content(self) -> tuple[object, ...]:
        return self.order, self.kind, self.text, self.names, self.opens, self.leads, self.location

    def position(self, offset: int, buffer: Buffer) -> Position:
        starts = _line_starts(self.text)
        below = bisect_right(starts, offset, 1) - 1
        line, line_start = buffer.line_of(self.order) + below, starts[below]
        return Position(line, unmasked_column(buffer.lines[line], offset - line_start + self.column * (not line_start)))

    def offset(self, position: Position, buffer: Buffer) -> int | None:
        """Of a position at or after its start. None if that is past its end."""
        starts, below = _line_starts(self.text), position.line - buffer.line_of(self.order)
        if below >= len(starts):
            return None
        offset = starts[below] + masked_column(buffer.lines[position.line], position.column) - self.column * (not below)
        return offset if offset < (starts[below + 1] if below + 1 < len(starts) else len(self.text) + 1) else None


@lru_cache(maxsize=8)  # a statement may have 50,000 lines, and each asks
def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _LINE_BREAK.finditer(text))]


def scan(buffer: Buffer, first_line: int, stop_at: Callable[[int, int], bool]) -> list[Statement]:
    """From a line that starts a statement, until `stop_at(line, order)` accepts another such line."""
    statements: list[Statement] = []
    more_text: list[str] = []  # of the last statement, joined once it ends
    more_names: list[str] = []
    state, last_line = BETWEEN, first_line

    def end_statement() -> None:
        statements[-1].text += "".join(more_text)
        statements[-1].names += tuple(more_names)
        more_text.clear()
        more_names.clear()

    for number in paced_if_aside(range(first_line, len(buffer.lines))):
        line, key = buffer.lines[number], buffer.keys[number]
        masked, names, location = mask(line)
        if masked:
            layout = _layouts.get((masked, state)) or _layouts.store(
                (masked, state), lay_out(masked, state), len(masked)
            )
        elif _separates(line):
            layout = Layout(False, (Piece(Kind.SEPARATOR, 0, line, 0, 0, False),), BETWEEN)
        else:
            continue
        if layout.previous_opens:
            statements[-1].opens = True
        for at, (kind, column, text, first_name, last_name, opens) in enumerate(layout.pieces):
            if kind is None:
                more_text += ("\n" * (number - last_line), text)
                more_names += names[first_name:last_name]
                statements[-1].opens = opens
                statements[-1].location = ""
                continue
            if more_text:
                end_statement()
            if not at and stop_at(number, key + column):
                return statements
            statements.append(Statement(kind, key + column, text, names[first_name:last_name], opens, not at))
        statements[-1].location = location
        state, last_line = layout.state, number
        if masked[-1:] == "}" and not masked[0].isspace() and _separates(comment := line[len(code_of(line)) :]):
            end_statement()
            statements.append(Statement(Kind.SEPARATOR, key + len(masked), comment, (), opens=False, leads=False))
            state = BETWEEN
    if more_text:
        end_statement()
    return statements


def _separates(comment: str) -> bool:
    """`mlir-opt` cuts at the marker and reads what is left on both sides as code.

    So no file that it splits has a ruler or `// ----- Title`, and in one that it reads whole they are comments.
    """
    before, marker, after = comment.partition(_SEPARATOR)
    return bool(marker) and not (code_of(before) + code_of(after)).strip()
