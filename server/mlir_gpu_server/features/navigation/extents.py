"""How much of the text an op, block, region or section takes up, even if its closing brace is missing."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.scanner import Statement
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Block, Node, Operation, Region


def of_node(document: Document, node: Node) -> Range:
    """With all that it holds, and its trailing location."""
    start, last = node.head.position(0, document.buffer), node
    while inner := _last_inside(last):
        last = inner
    line, column = _end(document, last.tail)
    if location := last.tail.location:
        column = max(column, document.buffer.lines[line].find(location, column) + len(location))
    return Range(start, Position(line, column))


def of_region(document: Document, region: Region) -> Range:
    """From brace to brace."""
    owner = region.owner
    if owner is None:
        return of_section(document, region.section)
    if region not in owner.written_regions:
        return of_node(document, owner)
    line, column = _end(document, region.entry.head)
    closer = closer_of(region)
    end = closer.position(1, document.buffer) if closer else of_node(document, owner).end
    return Range(Position(line, max(0, column - 1)), end)


def of_section(document: Document, section: Section) -> Range:
    """Without the blank lines at its end."""
    lines, numbers = document.buffer.lines, document.lines_of(section)
    last = next((number for number in reversed(numbers) if lines[number].strip()), numbers.start)
    return Range(Position(numbers.start, 0), Position(last, len(lines[last])))


def closer_of(region: Region) -> Statement | None:
    assert region.owner
    statements = region.owner.statements
    after = bisect_right(statements, region.entry.head.order, key=attrgetter("order"))
    return statements[after] if after < len(statements) else None


def contains(outer: Range, inner: Range) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _end(document: Document, statement: Statement) -> Position:
    return statement.position(len(statement.text), document.buffer)


def _last_inside(node: Node) -> Node | None:
    """What ends it, unless its own text does."""
    if isinstance(node, Block):
        return node.last
    items = node.written_regions[-1].items if isinstance(node, Operation) and node.unclosed else None
    return items[-1] if items else None
