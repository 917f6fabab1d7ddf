"""What the text leaves unsaid: the types of some values, and the names of address spaces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.types import UNKNOWN, Type
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.cursor import Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from mlir_gpu_grammar.syntax.lexical import SCALAR, STRING, bracket_end, type_end
from mlir_gpu_grammar.syntax.shape import NAMELESS, Shape
from mlir_gpu_lowering.backend.options import NO_OPTIONS, Options

from . import address_spaces
from .markdown import shortened

_LONGEST_TYPE = 40
_STEP = re.compile(rf"{STRING}|(?P<aside>[\[<]|\{{(?!\n))|(?<![\w$.#@^])(?P<type>{SCALAR}|!|\w+(?=<))")


class Hint(NamedTuple):
    position: Position
    label: str
    is_type: bool
    tooltip: str = ""  # Markdown


def hints_in(document: Document, range_: Range, options: Options = NO_OPTIONS) -> list[Hint]:
    @cache
    def vendor_in(function: Node) -> str:
        return address_spaces.vendor_at(document, function, options)

    hints = []
    for node in _nodes_in(document, range_):
        if isinstance(node, Operation):
            for end, label in _unwritten_types(node.shape, node.region.section.readings.environment):
                hints.append(Hint(document.range_of(node, (end, end)).end, label, is_type=True))
        for number, (_, end) in dict(reversed(address_spaces.spaces_in(node.text))).items():  # each one's first
            if number and (found := address_spaces.meaning(vendor_in(_function_of(node)), number)):
                hints.append(Hint(document.range_of(node, (end, end)).end, found[0], False, found[1]))
    return sorted(hint for hint in hints if range_.start <= hint.position <= range_.end)


def _nodes_in(document: Document, range_: Range) -> Iterator[Node]:
    return iter(dict.fromkeys(each.node for each in document.statements_in(range_) if each.node))


def _function_of(node: Node) -> Node:
    while (owner := node.region.owner) and not (isinstance(node, Operation) and node.has_trait("Function")):
        node = owner
    return node


@lru_cache(256)  # a few screens; each entry keeps a whole parse alive
def _unwritten_types(shape: Shape, environment: Environment) -> list[tuple[int, str]]:
    """Each label with the offset that it follows."""
    if shape.opaque or shape.generic:
        return []
    written = set(_types_written(shape, environment)) if shape.bindings else set()
    groups = [(each, shape.result_types[each.first : each.first + each.size]) for each in shape.bindings]
    unwritten = [(binding, types) for binding, types in groups if not written.issuperset(types)]
    for binding, type_ in (argument for head in shape.regions for argument in head.arguments):
        if binding.slot != NAMELESS and not shape.text[binding.span[1] :].lstrip().startswith(":"):
            unwritten.append((binding, [type_]))
    labels = ((binding, joined(types)) for binding, types in unwritten if UNKNOWN not in types)
    return [(_end_of(shape, binding.span[1]), f": {shortened(text, _LONGEST_TYPE)}") for binding, text in labels]


def _end_of(shape: Shape, name_end: int) -> int:
    count = re.match(r":\d+", shape.text[name_end : name_end + 8])
    return name_end + (count.end() if count else 0)


def _types_written(shape: Shape, environment: Environment) -> Iterator[Type]:
    """Those that stand by themselves, not inside another type, an index or a dictionary."""
    text, at = shape.text, shape.name_span[1]
    while found := _STEP.search(text, at):
        at = found.end()
        if found["aside"]:
            at = bracket_end(text, found.start()) or at
        elif found["type"]:
            at = max(at, type_end(text, found.start()))
            try:
                yield Cursor(text, environment, found.start()).type()
            except InvalidError:
                continue  # a keyword with brackets, as `overflow<nsw>`
