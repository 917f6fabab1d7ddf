"""Completes `%values`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.linking import defined_by
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.verify.values import obstacle_to

from .hover import types_text

_LIMIT = 50  # a kernel can have 10,000 values; the editor asks again as the user types
_TYPED_NAME = re.compile(r"%[\w$.-]*")


class Completion(NamedTuple):
    name: str
    detail: str


class Completions(NamedTuple):
    replaces: Range
    items: list[Completion]  # the nearest definition first
    complete: bool


def complete(document: Document, position: Position) -> Completions | None:
    line, column = document.buffer.clamp(position)
    text = document.buffer.lines[line]
    start = text.rfind("%", 0, column)
    op = document.statement_at(position).node
    if start < 0 or column > len(code_of(text)) or not _TYPED_NAME.fullmatch(text, start, column):
        return None
    if not isinstance(op, Operation):
        return None
    typed = text[start:column]
    usable = (value for value in _nearest_first(op) if value.name.startswith(typed) and not obstacle_to(op, value))
    values = list(islice(usable, _LIMIT + 1))
    items = {value.name: Completion(value.name, types_text(value)) for value in reversed(values[:_LIMIT])}
    return Completions(
        Range(Position(line, start), Position(line, column)), list(reversed(items.values())), len(values) <= _LIMIT
    )


def _nearest_first(op: Operation) -> Iterator[Value]:
    for user in (op, *op.ancestors()):
        region = user.region
        at = region.index_of(user)
        for position in range(at - 1, -1, -1):
            yield from defined_by(region.items[position])
        yield from region.entry.arguments
        for item in region.items[at + 1 :]:  # a later block may dominate this one
            yield from defined_by(item)
