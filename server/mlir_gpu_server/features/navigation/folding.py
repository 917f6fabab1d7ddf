"""The runs of lines that an editor can fold away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.scanner import Statement
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Block
from mlir_gpu_grammar.pacing import checkpoint

from . import extents


class Fold(NamedTuple):
    first: int  # this line stays in view
    last: int
    kind: str = ""  # `comment`, or `region` for a section


def folds(document: Document) -> list[Fold]:
    """No two start on one line, since editors keep only one of those."""
    found = (fold for section in document.sections for fold in _folds(document, section) if fold.last > fold.first)
    return list({fold.first: fold for fold in sorted(found)}.values())


def _folds(document: Document, section: Section) -> Iterator[Fold]:
    lines, numbers, line_of = document.buffer.lines, document.lines_of(section), document.buffer.line_of

    def lines_of(statement: Statement) -> tuple[int, int]:
        first = line_of(statement.order)
        return first, first + statement.text.count("\n")

    if section.head.text:
        yield Fold(numbers.start, extents.of_section(document, section).end.line, "region")
        numbers = numbers[1:]
    yield from _runs(((at, at) for at in numbers if lines[at].lstrip().startswith("//")), "comment")
    yield from _runs(lines_of(definition.head) for definition in section.definitions)
    for node in section.body.walk():
        checkpoint()
        if isinstance(node, Block):
            yield Fold(document.line_of(node), extents.of_node(document, node).end.line)
            continue
        for region in node.written_regions:
            # The closing brace stays in view, and with it an `else {` or the op's types.
            closer = extents.closer_of(region)
            last = line_of(closer.order) - 1 if closer else extents.of_node(document, node).end.line
            yield Fold(lines_of(region.entry.head)[1], last)


def _runs(stretches: Iterable[tuple[int, int]], kind: str = "") -> list[Fold]:
    runs: list[Fold] = []
    for first, last in stretches:
        adjoins = runs and first <= runs[-1].last + 1
        runs.append(Fold(runs.pop().first if adjoins else first, last, kind))
    return runs
