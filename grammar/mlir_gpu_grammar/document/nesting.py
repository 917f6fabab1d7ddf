"""Nests a run of statements into operations and regions, by their braces alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from .. import limits
from ..pacing import paced_if_aside
from .layout import Kind
from .scanner import Statement
from .tree import Block, Definition, Operation, Region

T = TypeVar("T")

_TOP_LEVEL = (Kind.ALIAS, Kind.RESOURCES)


def depths(statements: Sequence[Statement]) -> tuple[int, int]:
    """The lowest depth of nesting that they reach, and the one that they end at, starting from 0."""
    lowest = depth = 0
    for statement in statements:
        depth -= statement.closes
        lowest = min(lowest, depth)
        depth += statement.opens
    return lowest, depth


class Nester:
    """Where braces do not balance, indentation says which one is missing or stray."""

    def __init__(self, region: Region, surplus: int = 0) -> None:
        self.items: list[Operation | Block] = []  # those that go directly into `region`
        self.nodes: list[Operation | Block] = []  # those at any depth, each before what it holds
        self.definitions: list[Definition] = []
        self.balanced = not surplus
        self.too_deep = False
        self._skipped = 0  # open regions inside the first one past the limit
        self._base = self._region = region
        self._surplus = surplus  # of `{` over `}`

    def add_all(self, statements: Sequence[Statement]) -> None:
        for statement in paced_if_aside(statements):
            if self._surplus > 0:
                self._close_abandoned(statement)
            statement.node = (
                None if self._region.depth > limits.NESTING and self._skips(statement) else self._place(statement)
            )
            statement.region_after = self._region
        while self._open_op():
            self._abandon()

    def _open_op(self) -> Operation | None:
        return None if self._region is self._base else self._region.owner

    def _skips(self, statement: Statement) -> bool:
        """In a region past the limit, all up to its `}` belongs to no node."""
        if statement.kind in _TOP_LEVEL or (statement.closes and not self._skipped):
            return False
        self._skipped += statement.opens - statement.closes
        return True

    def _place(self, statement: Statement) -> Operation | Block | Definition:
        if statement.kind in _TOP_LEVEL:
            self.definitions.append(Definition(statement, self._region))
            return self.definitions[-1]
        node: Operation | Block | None = self._continue(statement) if statement.kind is Kind.CLOSE else None
        if node is None:
            node = (Block if statement.kind is Kind.LABEL else Operation)(statement, self._region)
            (self.items if self._region is self._base else self._region.items).append(node)
            self.nodes.append(node)
        if statement.opens and isinstance(node, Operation):
            self._region = Region(self._base.section, node, statement)
            node.written_regions = _appended(node.written_regions, self._region)
            if self._region.depth > limits.NESTING:
                self.too_deep = node.too_deep = True
        return node

    def _continue(self, closer: Statement) -> Operation | None:
        """None for a stray `}`, which then fails to parse as an op."""
        op = self._open_op()
        if op is None or (self._surplus < 0 and closer.leads and closer.column > op.head.column):
            self._surplus += self._surplus < 0
            self.balanced = False
            return None
        op.statements = _appended(op.statements, closer)
        op.names += closer.names
        op.tail, self._region = closer, op.region
        return op

    def _close_abandoned(self, statement: Statement) -> None:
        while self._surplus > 0 and (op := self._open_op()):
            outdented = statement.column < op.head.column + (not statement.closes)
            if statement.kind not in _TOP_LEVEL and not ((statement.opens or statement.closes) and outdented):
                return
            self._abandon()

    def _abandon(self) -> None:
        op = self._open_op()
        assert op
        op.unclosed, self._region, self.balanced = True, op.region, False
        self._surplus -= 1 + self._skipped
        self._skipped = 0


def _appended(items: Sequence[T], item: T) -> list[T]:
    """Most ops keep the small tuple that they start with, and a switch's thousands of cases are not copied."""
    grown = items if isinstance(items, list) else list(items)
    grown.append(item)
    return grown
