"""Prints a document in custom or generic form, each section in its own MLIR version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count

from ..document.document import Document
from ..document.section import Section
from ..document.tree import Block, Node, Operation, Region, by_order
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
    printer, namer = LinePrinter(section.catalog, generic), _Namer(generic)
    if section.head.text:
        yield section.head.text.strip()
    for node in sorted((*section.definitions, *section.body.items), key=by_order):
        if isinstance(node, Operation):
            yield from (line.text for line in printer.op(namer.op(node)))
        else:
            yield _own_text(node)


class _Namer:
    """Takes the names from the text, and makes up those that it leaves out."""

    def __init__(self, generic: bool) -> None:
        self._generic = generic
        self._fresh = (f"%unnamed{number}" for number in count())

    def op(self, op: Operation) -> NamedOp:
        shape, names = op.shape, op.names
        results = [result_group(names[each.slot], each.size) for each in shape.bindings]
        if shape.result_types and not results:
            taken = op.region.section.body.scope.mentioning
            results = [
                result_group(next(name for name in self._fresh if not any(taken(name))), len(shape.result_types))
            ]
        if self._keeps_text(op):
            regions = [[self._as_written(block) for block in region.blocks] for region in op.written_regions]
            return NamedOp(shape, op, () if shape.bindings else results, regions=regions, verbatim=_own_text(op))
        operands = [
            names[slot] + (f"#{result}" if end - start > 1 else "") for slot, result, (start, end) in shape.uses
        ]
        regions = [[self._completed(block) for block in region.blocks] for region in op.regions]
        return NamedOp(shape, op, results, operands, [successor.label for successor in shape.successors], regions)

    def _keeps_text(self, op: Operation) -> bool:
        shape = op.shape
        if not shape.spec or shape.opaque or shape.invalid or op.unclosed:
            return True
        # A custom form may rely on what its types hold, which a foreign type does not tell.
        return UNKNOWN in (*shape.operand_types, *shape.result_types) or not (self._generic or shape.sound)

    def _as_written(self, block: Block) -> NamedBlock:
        arguments = [(value.name, value.types[0]) for value in block.arguments]
        return NamedBlock(block.shape.label.label if block.shape else "", arguments, [*map(self.op, block.operations)])

    def _completed(self, block: Block) -> NamedBlock:
        """With the label and the terminator that the custom form may have left out."""
        label, arguments, ops = self._as_written(block)
        if terminator := implied_terminator(block, ops[-1].results if ops else ()):
            ops = [*ops, terminator]
        return NamedBlock(label or unused_label(block.region), arguments, ops)


def implied_terminator(block: Block, made_up: Sequence[str] = ()) -> NamedOp | None:
    """`made_up` names the results of the block's last op, if the text does not."""
    if not (form := block.implied_terminator):
        return None
    groups = [(value.name, value.binding.size) for value in block.last.results] if block.last else []
    groups = groups or [(name.partition(":")[0], len(form.operand_types)) for name in made_up]
    results = [f"{name}#{at}" if size > 1 else name for name, size in groups for at in range(size)]
    bodies = [[NamedBlock("^bb0", (), ())]] * form.required_regions
    return NamedOp(form, block.region.owner, operands=results if form.operand_types else (), regions=bodies)


def unused_label(region: Region) -> str:
    return next(name for number in count() if (name := f"^bb{number}") not in region.labels)


def result_group(name: str, size: int) -> str:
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
