"""Prints the lowering's IR as `mlir-opt` would."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mlir_gpu_grammar.catalog import Catalog, dialect_of
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.form import OpForm
from mlir_gpu_grammar.syntax.op_format import custom_text
from mlir_gpu_grammar.syntax.op_printer import OpPrinter

from .ir import Block, Op, Region, Value
from .listing import Guard, Listing, Member, gap_text
from .units import Unit

_REGION = "\0"  # holds the place of a region's lines in its op's text


def write_mlir(unit: Unit, members: Sequence[Member], guard: Guard) -> Listing:
    catalog, body = unit.section.catalog, Listing()
    form = (
        unit.module.shape
        if unit.module and not unit.module.shape.opaque
        else OpForm("builtin.module", catalog.op("builtin.module"))
    )
    assert form.spec
    for source, op in members:
        printed = Listing()
        if op:
            with guard(source):
                printed = _Printer(catalog, op).op(op, form.spec.default_dialect)
        if not printed.lines:
            printed.add(f"// {gap_text(source)}", source)
        body.extend(printed, "  ")
    listing = Listing()
    head, _, tail = _text(OpPrinter(form, catalog, (), (), [_ModuleBody()]), "builtin").partition(_REGION)
    listing.add(head, unit.module)
    listing.extend(body)
    listing.add(tail, unit.module)
    return listing


def _text(printer: OpPrinter, default_dialect: str) -> str:
    custom, name = custom_text(printer), printer.form.name
    if custom is None:
        return printer.generic()
    return (name.partition(".")[2] if dialect_of(name) == default_dialect and name.count(".") == 1 else name) + custom


class _ModuleBody:
    empty = False
    arguments = ()

    def text(self, entry_label: bool = True, terminator: bool = True) -> str:
        return f"{{{_REGION}}}"


@dataclass
class _PrintedRegion:
    printer: _Printer
    region: Region
    default_dialect: str
    bodies: list[Listing]  # of all the op's regions, in the order that they are printed

    @property
    def empty(self) -> bool:
        return not self.region.blocks

    @property
    def arguments(self) -> Sequence[tuple[str, Type]]:
        return [
            (self.printer.names[value], value.type) for block in self.region.blocks[:1] for value in block.arguments
        ]

    def text(self, entry_label: bool = True, terminator: bool = True) -> str:
        self.bodies.append(self.printer.region(self.region, self.default_dialect, entry_label, terminator))
        return f"{{{_REGION}}}"


class _Printer:
    def __init__(self, catalog: Catalog, root: Op) -> None:
        self._catalog = catalog
        self.names: dict[Value | Block, str] = {}
        self._name_results(root, 0)
        for region in root.regions:
            self._name(region, bool(root.results), 0)

    def op(self, op: Op, default_dialect: str) -> Listing:
        bodies: list[Listing] = []
        own_dialect = op.form.spec.default_dialect if op.form.spec else default_dialect
        regions = [_PrintedRegion(self, region, own_dialect, bodies) for region in op.regions]
        operands, successors = ([self.names[each] for each in items] for items in (op.operands, op.successors))
        text = _text(OpPrinter(op.form, self._catalog, operands, successors, regions), default_dialect)
        if op.results:
            count = f":{len(op.results)}" if len(op.results) > 1 else ""
            text = f"{self.names[op.results[0]].partition('#')[0]}{count} = {text}"
        listing = Listing()
        for part, body in zip(text.split(_REGION), [*bodies, Listing()], strict=True):
            listing.add(part, op.origin)
            listing.extend(body)
        return listing

    def region(self, region: Region, default_dialect: str, entry_label: bool, terminator: bool) -> Listing:
        listing = Listing()
        for number, block in enumerate(region.blocks):
            if number or (entry_label and block.arguments):
                arguments = joined(f"{self.names[value]}: {value.type}" for value in block.arguments)
                listing.add(f"{self.names[block]}({arguments}):" if arguments else f"{self.names[block]}:")
            for op in block.ops if terminator else block.ops[:-1]:
                listing.extend(self.op(op, default_dialect), "  ")
        return listing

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
