"""Finds what a fix would do by making it and taking it back, which costs two edits and not a copy of the file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.problems import Severity

from ..edits import Edit, applied


class Trial:
    """Nodes that were read from the document before a trial are stale after it."""

    def __init__(self, document: Document, diagnostic: Diagnostic) -> None:
        self._document, self._diagnostic = document, diagnostic
        self._before = self._findings()
        statement = document.statement_at(diagnostic.range.start)
        first = max(0, document.buffer.line_of(statement.order))
        self._lines = first, max(first + statement.text.count("\n"), diagnostic.range.start.line)
        # As the verifier words it, since a lit test's expectation changes how it is shown.
        same = (each for each in self._before if (each.range, each.code) == (diagnostic.range, diagnostic.code))
        self._message = next((each.message for each in same), None)

    def harm_of(self, edits: Sequence[Edit]) -> int | None:
        """How many more findings the other ops get. None if the diagnostic stays, or its op gets a new one."""
        if not edits:
            return None
        first = min(self._lines[0], *(edit.range.start.line for edit in edits))
        last = max(self._lines[1], *(edit.range.end.line for edit in edits))
        with _edited(self._document, edits) as growth:
            after = self._findings()
        was, now = _messages(self._before, first, last), _messages(after, first, last + growth)
        if now - was or (self._message is not None and now[self._message] >= was[self._message]):
            return None
        return max(0, (len(after) - now.total()) - (len(self._before) - was.total()))

    def _findings(self) -> list[Diagnostic]:
        findings = self._document.section_at(self._diagnostic.range.start).findings()
        return [self._document.diagnostic(each) for each in findings if each.problem.severity <= Severity.WARNING]


def _messages(diagnostics: Sequence[Diagnostic], first: int, last: int) -> Counter[str]:
    return Counter(each.message for each in diagnostics if first <= each.range.start.line <= last)


@contextmanager
def _edited(document: Document, edits: Sequence[Edit]) -> Iterator[int]:
    """Gives the number of lines that were added."""
    first, last = min(edit.range.start.line for edit in edits), max(edit.range.end.line for edit in edits)
    old = "\n".join(document.buffer.lines[first : last + 1])
    moved = (Edit(Range(*(Position(line - first, column) for line, column in range_)), text) for range_, text in edits)
    new = applied(old, moved)

    def extent(text: str) -> Range:
        return Range(Position(first, 0), Position(first + text.count("\n"), len(text.rpartition("\n")[2])))

    try:
        document.edit(extent(old), new)
        yield new.count("\n") - old.count("\n")
    finally:
        document.edit(extent(new), old)
