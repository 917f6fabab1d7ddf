"""Finds the parts of a file that each become one LLVM module."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Operation, Region
from mlir_gpu_grammar.ir.attributes import Attribute

_MODULES = ("builtin.module", "gpu.module")


@dataclass
class Unit:
    section: Section
    module: Operation | None  # None for the ops that stand outside any module
    members: list[Operation] = field(default_factory=list)

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return self.module.shape.attributes if self.module else {}


def units_of(section: Section) -> list[Unit]:
    """A module that only wraps other modules is left out."""
    units = list(_units(Unit(section, None), section.body))
    return [unit for unit in units if unit.members] or units[-1:]


def _units(unit: Unit, region: Region) -> Iterator[Unit]:
    yield unit
    for op in region.items:
        if isinstance(op, Operation):
            inner = list(_modules_in(op))
            unit.members += [op] * (not inner)
            for module in inner:
                yield from _units(Unit(unit.section, module), next(iter(module.written_regions), _empty(module)))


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
