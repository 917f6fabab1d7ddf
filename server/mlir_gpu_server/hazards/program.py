"""A module as the checks see it: its target, and its ops by name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import filter as matching
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from mlir_gpu_grammar.document.tree import Operation, Value, by_order
from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_lowering.units import Unit

T = TypeVar("T")


class Target(NamedTuple):
    """All empty unless the IR or a setting names a chip."""

    vendor: str = ""  # "nvidia" or "amd"
    chip: str = ""
    features: str = ""  # in LLVM's words, such as `+wavefrontsize64`


class Member:
    """A function, a global or another op that stands directly in a module, with all that it holds."""

    def __init__(self, op: Operation, targets: tuple[Target, ...]) -> None:
        self.op = op
        self.targets = targets  # a `gpu.module` can have several
        self.by_name: defaultdict[str, list[Operation]] = defaultdict(list)
        self.by_name[op.name].append(op)
        self._facts: dict[Callable[[Member], Any], Any] = {}
        for region in op.written_regions:
            for item in region.walk():
                checkpoint()
                if isinstance(item, Operation):
                    self.by_name[item.shape.name].append(item)

    @property
    def target(self) -> Target:
        return self.targets[0] if self.targets else Target()

    def ops(self, *patterns: str) -> list[Operation]:
        """Those whose name matches, sound or not, in the order of the text."""
        names = {name for pattern in patterns for name in matching(self.by_name, pattern)}
        return sorted((op for name in names for op in self.by_name[name]), key=by_order)

    def fact(self, derive: Callable[[Member], T]) -> T:
        """Works it out once for each state of the member."""
        if derive not in self._facts:
            self._facts[derive] = derive(self)
        return self._facts[derive]  # type: ignore[no-any-return]


@dataclass
class Module:
    unit: Unit
    members: list[Member] = field(default_factory=list)

    @cached_property
    def symbols(self) -> dict[str, Member]:
        return {each.op.shape.symbol: each for each in reversed(self.members) if each.op.shape.symbol is not None}

    def ops(self, *patterns: str) -> Iterator[tuple[Operation, Member]]:
        for member in self.members:
            checkpoint()
            yield from ((op, member) for op in member.ops(*patterns))


def definer(value: Value | None) -> Operation | None:
    """The sound op that has it as its only result."""
    op = value.owner if value else None
    return op if isinstance(op, Operation) and op.shape.sound and len(op.shape.result_types) == 1 else None


def integer_of(value: Value | None) -> int | None:
    """As a signed number, where a constant defines it."""
    op = definer(value)
    if op and op.name == "llvm.mlir.zero":
        return 0
    held = op.shape.attributes.get("value") if op and op.has_trait("ConstantLike") else None
    return held.value if isinstance(held, IntegerAttr) else None
