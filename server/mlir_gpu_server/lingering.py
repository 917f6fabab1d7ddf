"""Keeps slow findings in place through edits, so that they do not flicker while they are worked out again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.document import Diagnostic


class Lingering:
    def __init__(self, buffer: Buffer, diagnostics: Iterable[Diagnostic] = ()) -> None:
        self._buffer = buffer
        starts = ((each.range.start.line, each) for each in diagnostics)
        self._anchored = [(buffer.keys[line], buffer.lines[line], each) for line, each in starts]

    def __iter__(self) -> Iterator[Diagnostic]:
        """Those whose line is as it was, wherever it is now."""
        buffer = self._buffer
        for key, text, diagnostic in self._anchored:
            line, (start, end) = buffer.line_of(key), diagnostic.range
            if buffer.keys[line] == key and buffer.lines[line] == text:
                moved_end = buffer.clamp(Position(end.line + line - start.line, end.column))
                yield diagnostic._replace(range=Range(Position(line, start.column), moved_end))
