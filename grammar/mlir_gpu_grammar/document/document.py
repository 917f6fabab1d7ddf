"""A file that follows edits: the one entry point to parsing and verifying."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from .. import limits
from ..problems import Code, Severity, Span
from ..verify.nodes import Finding
from .buffer import COLUMN_BITS, Buffer, Position, Range
from .layout import Kind
from .masking import code_of, masked_column
from .nesting import depths
from .scanner import Statement, scan
from .section import Section
from .strays import not_text, strays, touches
from .tree import Node, by_order

_order = attrgetter("order")
_FIRST_WORD = re.compile(r"\s*\S+")
_NEARBY = 20  # lines
_SECTION_WIDE = (Kind.ALIAS, Kind.RESOURCES, Kind.SEPARATOR)


class Diagnostic(NamedTuple):
    range: Range
    severity: Severity
    code: Code
    message: str


FILE_TOO_LARGE = Diagnostic(Range(Position(0, 0), Position(0, 0)), Severity.ERROR, Code.LIMIT, limits.FILE_TOO_LARGE)


class Document:
    def __init__(self, text: str | Buffer, version: str | None = None) -> None:
        """Without a `version`, each section is read as the MLIR version that fits it best."""
        self.buffer = Buffer(text) if isinstance(text, str) else text
        self.version = version
        self.revision = 0
        self.sections: list[Section] = []
        self.not_text: Diagnostic | None = None  # says why the file has no statements, as for bytecode
        self._unread: range | None = None  # lines
        self._unbuilt: tuple[int, int] | None = None  # how many statements lie before those, and how many after
        self._spliced = 0  # statements, in this burst
        self._statements: list[Statement] = []
        self._read_all()

    def edit(self, range_: Range, text: str) -> None:
        self.change_text(range_, text)
        self.settle()

    def change_text(self, range_: Range, text: str) -> None:
        """Only the buffer may be read until `settle`. However long a burst of changes, it builds each section once."""
        pending = self._unread
        if pending is not None and not pending.start - _NEARBY <= range_.start.line <= pending.stop + _NEARBY:
            self._read_change()
        self.revision += 1
        length = len(self.buffer.lines)
        changed = self.buffer.replace(range_, text)
        if changed is None or not self._statements:
            self._statements, changed = [], None
        elif (pending := self._unread) is not None:
            moved_stop = pending.stop + len(self.buffer.lines) - length
            changed = range(min(pending.start, changed.start), max(moved_stop, changed.stop))
        self._unread = changed

    def settle(self) -> None:
        self._read_change()
        unbuilt, self._unbuilt, self._spliced = self._unbuilt, None, 0
        if not self._statements:  # every line has a new key, or the file was not text or is no longer
            self._read_all()
        elif unbuilt:
            self._rebuild_sections(unbuilt[0], len(self._statements) - unbuilt[1])

    def _read_change(self) -> None:
        changed, self._unread = self._unread, None
        if changed is None:
            return
        if self.not_text or self._refusal():
            self._statements = []
            return
        start, stop, new = self._rescan(changed)
        old, after = self._statements[start:stop], len(self._statements) - stop
        self._statements[start:stop] = new
        if (old or new) and (
            self._unbuilt or self._spliced > len(self._statements) or not self._splice(start, old, new)
        ):
            earlier = self._unbuilt or (start, after)
            self._unbuilt = min(earlier[0], start), min(earlier[1], after)

    def diagnostics(self) -> list[Diagnostic]:
        return sorted(self.with_strays(map(self.diagnostic, self._findings()), range(len(self.buffer.lines))))

    def with_strays(self, found: Iterable[Diagnostic], lines: range) -> list[Diagnostic]:
        """A character that MLIR's lexer refuses is the only error on its line."""
        if self.not_text:
            return [self.not_text]
        own = [Diagnostic(range_, Severity.ERROR, Code.SYNTAX, message) for range_, message in strays(self, lines)]
        if not (taken := [each.range.start.line for each in own]):
            return list(found)
        return own + [each for each in found if each.severity != Severity.ERROR or not touches(each.range, taken)]

    def diagnostic(self, finding: Finding) -> Diagnostic:
        node, (span, code, message, severity, to_next_token), in_location = finding
        start, end = self._location_range(node, span) if in_location else self.range_of(node, span)
        return Diagnostic(
            Range(start, self._past_line_break(end) if to_next_token else end),
            severity,
            code,
            limits.shortened(message),
        )

    # Positions

    def line_of(self, node: Node) -> int:
        return self.buffer.line_of(node.head.order)

    def line_of_each(self, nodes: Sequence[Node | None]) -> list[int | None]:
        """For many that lie close together, which is much faster than asking for each."""
        orders = [node.head.order >> COLUMN_BITS if node else None for node in nodes]
        if not (known := list(filter(None, orders))):
            return [None] * len(nodes)
        first, last = (self.buffer.line_of(pick(known) << COLUMN_BITS) for pick in (min, max))
        lines = {key >> COLUMN_BITS: line for line, key in enumerate(self.buffer.keys[first : last + 1], first)}
        return list(map(lines.get, orders))  # type: ignore[arg-type]

    def lines_of(self, section: Section) -> range:
        at = bisect_right(self.sections, section.head.order, key=by_order)
        stop = self.buffer.line_of(self.sections[at].head.order) if at < len(self.sections) else len(self.buffer.lines)
        return range(max(0, self.buffer.line_of(section.head.order)), stop)

    def range_of(self, node: Node, span: Span) -> Range:
        return Range(self._position(node, span[0]), self._position(node, span[1]))

    def section_at(self, position: Position) -> Section:
        key = self.buffer.keys[self.buffer.clamp(position).line]
        return self.sections[bisect_right(self.sections, key, key=by_order) - 1]

    def statement_at(self, position: Position) -> Statement:
        """The last one that starts there or before."""
        line, column = self.buffer.clamp(position)
        order = self.buffer.keys[line] + masked_column(self.buffer.lines[line], column)
        return self._statements[bisect_right(self._statements, order, key=_order) - 1]

    def statements_in(self, range_: Range) -> list[Statement]:
        """With the one before, which may reach into it."""
        first, last = (bisect_left(self._statements, self.statement_at(end).order, key=_order) for end in range_)
        return self._statements[first : last + 1]

    def statement_after(self, statement: Statement) -> Statement | None:
        at = bisect_right(self._statements, statement.order, key=_order)
        return self._statements[at] if at < len(self._statements) else None

    def node_at(self, position: Position) -> tuple[Node, int] | None:
        """With the position's offset in the node's text."""
        statement = self.statement_at(position)
        node = statement.node
        offset = statement.offset(self.buffer.clamp(position), self.buffer) if node else None
        if node is None or offset is None:
            return None
        return node, offset + sum(len(each.text) + 1 for each in node.statements[: node.statements.index(statement)])

    def _position(self, node: Node, offset: int) -> Position:
        for statement in node.statements:
            if offset <= len(statement.text):
                return statement.position(offset, self.buffer)
            offset -= len(statement.text) + 1
        return node.tail.position(len(node.tail.text), self.buffer)

    def _past_line_break(self, position: Position) -> Position:
        """If only comments follow on its line, the end of the next word in the section."""
        lines = self.buffer.lines
        if not code_of(lines[position.line])[position.column :].strip():
            for line in range(position.line + 1, self.lines_of(self.section_at(position)).stop):
                if word := _FIRST_WORD.match(code_of(lines[line])):
                    return Position(line, word.end())
        return position

    def _location_range(self, node: Node, span: Span) -> Range:
        line, column = node.tail.position(len(node.tail.text), self.buffer)
        column = self.buffer.lines[line].find(node.tail.location, column)
        return Range(Position(line, column + span[0]), Position(line, column + span[1]))

    # Following edits

    def _findings(self) -> Iterator[Finding]:
        noticed: set[str] = set()
        for section in self.sections:
            yield from section.findings()
            if not noticed.issuperset(section.foreign_ops):
                yield from map(section.foreign_notice, section.foreign_ops.keys() - noticed)
                noticed.update(section.foreign_ops)

    def _refusal(self) -> Diagnostic | None:
        if self.buffer.size > limits.FILE_BYTES:
            return FILE_TOO_LARGE
        found = not_text(self.buffer)
        return found and Diagnostic(found.range, Severity.ERROR, Code.SYNTAX, found.message)

    def _read_all(self) -> None:
        start_of_file = Statement(Kind.SEPARATOR, 0, "", (), opens=False, leads=True)
        refusal = self.not_text = self._refusal()
        self._statements = [start_of_file, *(() if refusal else scan(self.buffer, 0, lambda _line, _order: False))]
        self.sections = []
        self._rebuild_sections(1, len(self._statements))

    def _rescan(self, changed: range) -> tuple[int, int, list[Statement]]:
        """Which run of statements the changed lines replace, and with what."""
        statements, keys = self._statements, self.buffer.keys
        # An edit can join its first line to the statement before it, so scanning starts there.
        start = (
            bisect_left(statements, keys[changed.start - 1] + (1 << COLUMN_BITS) if changed.start else 1, key=_order)
            - 1
        )
        while not statements[start].leads:
            start -= 1
        stop = len(statements)

        def realigned(line: int, order: int) -> bool:
            nonlocal stop
            at = bisect_left(statements, order, key=_order) if line >= changed.stop else stop
            if at < stop and statements[at].order == order and statements[at].leads:
                stop = at
                return True
            return False

        new = scan(self.buffer, self.buffer.line_of(statements[start].order) if start else 0, realigned)
        start = max(start, 1)
        same = 0
        while same < min(len(new), stop - start) and new[same].content() == statements[start + same].content():
            same += 1
        start, new = start + same, new[same:]
        while new and stop > start and new[-1].content() == statements[stop - 1].content():
            new.pop()
            stop -= 1
        return start, stop, new

    def _splice(self, start: int, old: list[Statement], new: list[Statement]) -> bool:
        """Widens the change to whole ops, and replaces those. False where that cannot be enough."""
        statements, stop = self._statements, start + len(new)
        (old_lowest, old_depth), (new_lowest, new_depth) = depths(old), depths(new)
        region = statements[start - 1].region_after
        assert region
        if len(old) == len(new) == 1 and old[0].kind is new[0].kind is Kind.ALIAS:
            self._spliced += len(region.section.definitions)
            return region.section.balanced and region.section.redefine(old[0], new[0])
        if old_depth != new_depth or (not region.section.balanced and any(s.opens or s.closes for s in old + new)):
            return False
        first, last, missing = start, stop, -min(old_lowest, new_lowest)
        unclosed = new_depth + missing
        while missing and statements[first - 1].kind is not Kind.SEPARATOR:
            first -= 1
            missing += statements[first].closes - statements[first].opens
        while unclosed and last < len(statements):
            unclosed += statements[last].opens - statements[last].closes
            last += 1
        old, new = statements[first:start] + old + statements[stop:last], statements[first:last]
        if missing or unclosed or any(statement.kind in _SECTION_WIDE for statement in old + new):
            return False
        self._spliced += len(new)
        return region.section.splice(statements[first - 1], old, new)

    def _rebuild_sections(self, start: int, stop: int) -> None:
        """Builds anew the sections that hold the statements from `start` to `stop`."""
        statements = self._statements
        start -= 1
        while statements[start].kind is not Kind.SEPARATOR:
            start -= 1
        while stop < len(statements) and statements[stop].kind is not Kind.SEPARATOR:
            stop += 1
        first = bisect_left(self.sections, statements[start].order, key=by_order)
        last = bisect_left(self.sections, statements[stop].order, key=by_order) if stop < len(statements) else None
        self.sections[first:last] = [Section(run[0], run[1:], self.version) for run in _runs(statements[start:stop])]


def _runs(statements: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    starts = [at for at, statement in enumerate(statements) if statement.kind is Kind.SEPARATOR]
    return (statements[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True))
