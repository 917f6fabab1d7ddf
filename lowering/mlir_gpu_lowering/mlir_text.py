"""Prints the lowering's IR as `mlir-opt` would."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.attributes import string_attr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.printing.lines import INDENT, Line, LinePrinter, NamedBlock, NamedOp
from mlir_gpu_grammar.syntax.form import OpForm

from .conversions.forms import new_form
from .ir import Block, Op, Region, Value
from .listing import Guard, Listing, Member, gap_text
from .units import Unit


def write_mlir(unit: Unit, members: Sequence[Member], guard: Guard) -> Listing:
    catalog = unit.section.catalog
    form = (
        unit.module.shape
        if unit.module and unit.module.shape.spec and not unit.module.shape.opaque
        else OpForm("builtin.module", catalog.op("builtin.module"))
    )
    if unit.outlined_as is not None:
        form = new_form(catalog, "gpu.module", {}, (), {"sym_name": string_attr(unit.outlined_as)})
    assert form.spec
    printer, listing = LinePrinter(catalog), Listing()
    *head, tail = printer.op(NamedOp(form, unit.anchor, regions=[[NamedBlock("", (), ())]]))
    for line in head:
        listing.add(*line)
    for member in members:
        source, op, lines = member.source, member.op, []
        if op:
            with guard(source):
                lines = printer.op(_Names(op).op(op), form.spec.default_dialect, INDENT)
        for text, origin in lines or [Line(f"{INDENT}// {gap_text(member)}", source)]:
            listing.add(text, origin)
    listing.add(*tail)
    return listing


class _Names:
    def __init__(self, root: Op) -> None:
        self.names: dict[Value | Block, str] = {}
        self._name_results(root, 0)
        for region in root.regions:
            self._name(region, bool(root.results), 0)

    def op(self, op: Op) -> NamedOp:
        checkpoint()
        count = f":{len(op.results)}" if len(op.results) > 1 else ""
        results = [self.names[first].partition("#")[0] + count for first in op.results[:1]]
        operands, successors = ([self.names[each] for each in items] for items in (op.operands, op.successors))
        regions = [[self._block(block) for block in region.blocks] for region in op.regions]
        return NamedOp(op.form, op.origin, results, operands, successors, regions)

    def _block(self, block: Block) -> NamedBlock:
        arguments = [(self.names[value], value.type) for value in block.arguments]
        return NamedBlock(self.names[block], arguments, [self.op(op) for op in block.ops])

    def _name(self, region: Region, number: int, argument: int) -> None:
        """As in MLIR, nested regions go on from the last name of the region around them."""
        for position, block in enumerate(region.blocks):
            self.names[block] = f"^bb{position}"
            for value in block.arguments:
                self.names[value] = f"%{number}" if position else f"%arg{argument}"
                number, argument = number + bool(position), argument + (not position)
            for op in block.ops:
                self._name_results(op, number)
                number += bool(op.results)
        for inner in (inner for block in region.blocks for op in block.ops for inner in op.regions):
            self._name(inner, number, argument)

    def _name_results(self, op: Op, number: int) -> None:
        for position, value in enumerate(op.results):
            self.names[value] = f"%{number}#{position}" if len(op.results) > 1 else f"%{number}"
