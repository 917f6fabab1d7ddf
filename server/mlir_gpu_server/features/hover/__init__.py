"""Markdown for whatever is under the cursor."""

from __future__ import annotations

from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_lowering.backend.options import NO_OPTIONS, Options

from ..navigation.names import mention_at
from .entities import describe_entity
from .ops import describe_op
from .words import describe_word


class Hover(NamedTuple):
    markdown: str
    range: Range


def hover(document: Document, position: Position, options: Options = NO_OPTIONS) -> Hover | None:
    node, offset = document.node_at(position) or (None, 0)
    if mention := mention_at(document, position):
        return Hover("\n\n".join(describe_entity(document, mention.entity, node, offset)), mention.range)
    if isinstance(node, Operation) and node.shape.name_span[0] <= offset <= node.shape.name_span[1]:
        markdown = "\n\n".join(describe_op(document, node, options))
        return Hover(markdown, document.range_of(node, node.shape.name_span)) if markdown else None
    if node and (found := describe_word(document, node, offset, options)):
        return Hover(found[0], document.range_of(node, found[1]))
    return None
