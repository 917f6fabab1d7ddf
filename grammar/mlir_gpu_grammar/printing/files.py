"""Prints a document in custom or generic form, each section in its own MLIR version."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import count

from ..document.document import Document
from ..document.section import Section
from ..document.tree import Block, Node, Operation, by_order
from ..ir.types import UNKNOWN
from ..syntax.cursor import REGION_MARK
from ..syntax.lexical import STRING
from .lines import INDENT, LinePrinter, NamedBlock, NamedOp

_VALUE = re.compile(rf"{STRING}|(%)")
_LINE_BREAK = re.compile(r"\s*\n\s*")


def print_document(document: Document, generic: bool = False) -> str:
    """Values and blocks keep their names. Comments and ops' locations go, as in `mlir-opt`.

    Aliases, resources, and ops that are foreign or have an error of their own keep their text.
    """
    return "".join(f"{line}\n" for section in document.sections for line in _section_lines(section, generic))


def _section_lines(section: Section, generic: bool) -> Iterator[str]:
    printer = LinePrinter(section.catalog, generic)
    if section.head.text:
        yield section.head.text.strip()
    for node in sorted((*section.definitions, *section.body.items), key=by_order):
        if isinstance(node, Operation):
            yield from (line.text for line in printer.op(_named(node, generic)))
        else:
            yield _own_text(node)


def _named(op: Operation, generic: bool) -> NamedOp:
    shape, names = op.shape, op.names
    understood = shape.spec and not shape.opaque and not shape.invalid and not op.unclosed
    # A custom form may rely on what its types hold, which a foreign type does not tell.
    if not understood or UNKNOWN in (*shape.operand_types, *shape.result_types) or not (generic or shape.sound):
        regions = [[_as_written(block, generic) for block in region.blocks] for region in op.written_regions]
        return NamedOp(shape, op, regions=regions, verbatim=_own_text(op))
    return NamedOp(
        shape,
        op,
        [_group(names[each.slot], each.size) for each in shape.bindings],
        [names[use.slot] + (f"#{use.result}" if use.span[1] - use.span[0] > 1 else "") for use in shape.uses],
        [successor.label for successor in shape.successors],
        [[_completed(block, generic) for block in region.blocks] for region in op.regions],
    )


def _as_written(block: Block, generic: bool) -> NamedBlock:
    arguments = [(value.name, value.types[0]) for value in block.arguments]
    ops = [_named(op, generic) for op in block.operations]
    return NamedBlock(block.shape.label.label if block.shape else "", arguments, ops)


def _completed(block: Block, generic: bool) -> NamedBlock:
    """With the label and the terminator that the custom form may have left out."""
    label, arguments, ops = _as_written(block, generic)
    region, terminator, yielded = block.region, block.implied_terminator, list[str]()
    if terminator and block.last and (size := len(terminator.operand_types)):
        groups = [(value.name, value.binding.size) for value in block.last.results]
        if not groups:
            groups = [(_unused("%yielded", lambda name: any(region.scope.mentioning(name))), size)]
            ops = [*ops[:-1], ops[-1]._replace(results=[_group(*groups[0])])]
        yielded = [f"{name}#{at}" if size > 1 else name for name, size in groups for at in range(size)]
    if terminator:
        ops = [*ops, NamedOp(terminator, region.owner, operands=yielded)]
    return NamedBlock(label or _unused("^bb", region.labels.__contains__), arguments, ops)


def _unused(stem: str, taken: Callable[[str], bool]) -> str:
    return next(name for number in count() if not taken(name := f"{stem}{number}"))


def _group(name: str, size: int) -> str:
    return f"{name}:{size}" if size > 1 else name


def _own_text(node: Node) -> str:
    text, names = node.text, iter(node.names)
    if isinstance(node, Operation):
        if node.shape.spec and not node.shape.generic:  # its parent may no longer imply its dialect
            start, end = node.shape.name_span
            text = text[:start] + node.name + text[end:]
        text += f"{REGION_MARK}}}" * node.unclosed
    text = _VALUE.sub(lambda found: next(names) if found[1] else found[0], text)
    return _LINE_BREAK.sub("\n" + INDENT * 2, text)
