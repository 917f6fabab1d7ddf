"""Finds the parts of a file that each become one LLVM module."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Operation, Region
from mlir_gpu_grammar.ir.attributes import Attribute
from mlir_gpu_grammar.pacing import checkpoint, paced_property
from mlir_gpu_grammar.syntax.shape import Shape

_MODULES = ("builtin.module", "gpu.module")


@dataclass
class Unit:
    section: Section
    module: Operation | None  # None for the ops that stand outside any module
    body: Region
    members: list[Operation] = field(default_factory=list)
    outlined_as: str | None = None  # the name of a module made for the `gpu.launch` that is its first member

    @property
    def on_device(self) -> bool:
        return self.outlined_as is not None or bool(self.module and self.module.name == "gpu.module")

    @property
    def anchor(self) -> Operation | None:
        """The op of the file that holds its code."""
        return self.module if self.outlined_as is None else self.members[0]

    @paced_property
    def shapes(self) -> dict[Operation, set[Shape]]:
        """Those of each member and of the ops inside it. They are far fewer than the ops."""
        shapes = {}
        for member in self.members:
            checkpoint()
            shapes[member] = {op.shape for op in operations_in(member)}
        return shapes

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return self.module.shape.attributes if self.module else {}


def operations_in(op: Operation) -> list[Operation]:
    """It and those inside it, in the order of the text."""
    return [op, *[each for region in op.written_regions for each in region.walk() if isinstance(each, Operation)]]


def units_of(section: Section) -> list[Unit]:
    """A module that only wraps other modules is left out."""
    units = list(_units(Unit(section, None, section.body)))
    return [unit for unit in units if unit.members] or units[-1:]


def unit_around(op: Operation) -> Unit:
    """The module that holds it, as if that had no other member. Unlike `units_of`, this reads no other op."""
    section, member = op.region.section, op
    for outer in op.ancestors():
        if outer.name == "gpu.launch":
            return Unit(section, None, member.region, [outer], outlined_as="")
        if outer.name in _MODULES or (outer.shape.spec is None and member.name == "llvm.func"):
            return Unit(section, outer, member.region, [member])
        member = outer
    return Unit(section, None, section.body, [member])


def _units(unit: Unit) -> Iterator[Unit]:
    yield unit
    for op in unit.body.items:
        if isinstance(op, Operation):
            inner = list(_modules_in(op))
            unit.members += [op] * (not inner)
            for module in inner:
                yield from _units(Unit(unit.section, module, next(iter(module.written_regions), _empty(module))))


def _modules_in(op: Operation) -> Iterator[Operation]:
    """Compilers such as IREE keep modules inside ops of their own, and such an op that holds functions is one."""
    if op.name in _MODULES:
        yield op
    elif op.shape.spec is None:
        regions = [[each for each in region.items if isinstance(each, Operation)] for region in op.written_regions]
        if len(regions) == 1 and any(each.name == "llvm.func" for each in regions[0]):
            yield op
        else:
            yield from (module for region in regions for each in region for module in _modules_in(each))


def _empty(module: Operation) -> Region:
    return Region(module.region.section, module, module.head)
