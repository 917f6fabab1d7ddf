"""What the client's copy of a file has and the document leaves out: the ending of each line."""

from __future__ import annotations

from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.characters import BYTE_ORDER_MARK

from ..features.edits import Edit, line_ends_in


class ClientText:
    def __init__(self, text: str, buffer: Buffer) -> None:
        self._buffer = buffer
        self._ends = line_ends_in(text)

    def follow(self, range_: Range, text: str) -> Edit:
        """Takes a change that the buffer is about to get, and widens it where it joins a CR to an LF."""
        lines, ends = self._buffer.lines, self._ends
        start, end = sorted(map(self._buffer.clamp, range_))
        if start.line and not start.column and ends[start.line - 1] == "\r":
            start, text = Position(start.line - 1, len(lines[start.line - 1])), "\r" + text
        if text.endswith("\r") and end.column == len(lines[end.line]) and ends[end.line : end.line + 1] == ["\n"]:
            end, text = Position(end.line + 1, 0), text + "\n"
        ends[start.line : end.line] = line_ends_in(text)
        return Edit(Range(start, end), text)

    def fitted(self, edit: Edit) -> Edit:
        """With the file's own line ending, and behind its byte-order mark."""
        range_, text = edit
        if self._buffer.has_byte_order_mark and range_.start == (0, 0):
            range_, text = Range(*(max(each, Position(0, 1)) for each in range_)), text.removeprefix(BYTE_ORDER_MARK)
        return Edit(range_, text.replace("\n", self._ends[0] if self._ends else "\n"))
