"""Which functions propose fixes for which diagnostic codes, and what they are given."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.tree import Node
from mlir_gpu_grammar.problems import Code, Span

from ..edits import Edit


class Proposal(NamedTuple):
    title: str
    edits: list[Edit]
    doubt: float  # under 1 for a slip, 1 to 2 for a choice of meaning; where the least is shared, none is preferred


class Fault(NamedTuple):
    document: Document
    diagnostic: Diagnostic
    node: Node
    span: Span  # in the node's text; empty and at its end for a fault in its trailing `loc(...)`

    @classmethod
    def of(cls, document: Document, diagnostic: Diagnostic) -> Fault | None:
        start, end = map(document.node_at, diagnostic.range)
        node = document.statement_at(diagnostic.range.start).node
        if node is None:
            return None
        first = start[1] if start else len(node.text)
        return cls(document, diagnostic, node, (first, end[1] if end and end[0] is node else len(node.text)))

    def edits(self, span: Span, text: str) -> list[Edit]:
        """Replaces a part of the node's text, but not the comments in it."""
        start, end = self.document.range_of(self.node, span)
        lines = self.document.buffer.lines
        if not any("//" in line for line in lines[start.line : end.line]):
            return [Edit(Range(start, end), text)]
        edits, at = list[Edit](), span[0]
        for piece in self.node.text[span[0] : span[1]].split("\n"):
            indent = len(piece) - len(piece.lstrip()) if edits else 0
            if piece[indent:] or not edits:
                edits.append(Edit(self.document.range_of(self.node, (at + indent, at + len(piece))), text))
            at, text = at + len(piece) + 1, ""
        first, last = edits[-1].range
        if len(edits) > 1 and not (lines[first.line][: first.column] + lines[last.line][last.column :]).strip():
            above = Position(first.line - 1, len(lines[first.line - 1]))
            edits[-1] = Edit(Range(above, Position(last.line, len(lines[last.line]))), "")
        return edits


Fixer = Callable[[Fault], Iterable[Proposal]]
FIXERS: dict[Code, list[Fixer]] = {}


def fixes(*codes: Code) -> Callable[[Fixer], Fixer]:
    """A proposal that would bring a new error is dropped, so a fixer may guess."""

    def register(fixer: Fixer) -> Fixer:
        for code in codes:
            FIXERS.setdefault(code, []).append(fixer)
        return fixer

    return register
