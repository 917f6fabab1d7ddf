"""The mutable IR that conversions rewrite. It is built from the document on demand, and then thrown away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.form import OpForm


class LoweringError(Exception):
    """Why an op cannot be lowered. Whoever is working on an op when this is raised fills in `origin`."""

    def __init__(self, message: str, origin: Operation | None = None) -> None:
        super().__init__(message)
        self.origin = origin


class LimitError(LoweringError):
    """It says nothing against the op: the limit is mlir-gpu's or the chosen chip's, or another pass must run first."""


class TooLargeError(LimitError):
    """Past one of the stated limits."""


def require_few_elements(count: int) -> None:
    if count > limits.ELEMENTS:
        raise TooLargeError(limits.TOO_MANY_ELEMENTS)


class NotConstantError(LoweringError):
    def __init__(self, message: str, operand: object) -> None:
        super().__init__(message)
        self.operand = operand  # as the writer has translated it


def blame(error: Exception, op: Op) -> LoweringError:
    """To be raised `from` the error."""
    return LoweringError(str(error), (error.origin if isinstance(error, LoweringError) else None) or op.origin)


class Value:
    __slots__ = ("definer", "source_type", "translated", "type")

    def __init__(self, type_: Type, definer: Op | None = None) -> None:
        self.source_type = self.type = type_  # conversion makes `type` the LLVM type that stands for it
        self.definer = definer  # None for a block argument
        self.translated: Any = None  # what the writer at work has made of it


class Op:
    __slots__ = ("form", "operands", "origin", "regions", "results", "successors")

    def __init__(self, form: OpForm, operands: list[Value], origin: Operation) -> None:
        self.form = form  # shared with other ops, so never changed in place
        self.operands = operands
        self.results = list(map(Value, form.result_types, repeat(self)))
        self.origin = origin  # the op in the file that this one stands for
        self.successors: Sequence[Block] = ()
        self.regions: Sequence[Region] = ()

    @property
    def name(self) -> str:
        return self.form.name

    def named(self, operand: str) -> list[Value]:
        """Empty also for an operand that this version's op does not have."""
        return self.operands[self.form.operand_groups.get(operand, slice(0))]

    def operand(self, name: str) -> Value:
        """The generic form can leave out one of several optional operands that go together."""
        if not (values := self.named(name)):
            raise LoweringError(f"it lacks its operand '{name}'")
        return values[0]

    def forwarded(self) -> list[Sequence[Value]]:
        """The operands that go to each successor."""
        assert self.form.spec
        groups: list[Sequence[Value]] = []
        for name in self.form.spec.forwards.values():
            nested = self.form.spec.operands[name].sizes
            groups += self.form.nested(name, self.named(name)) if nested else [self.named(name)]
        return groups

    def walk(self) -> Iterator[Op]:
        """The ops inside it, at any depth."""
        for region in self.regions:
            for block in region.blocks:
                for op in block.ops:
                    yield op
                    if op.regions:
                        yield from op.walk()


class Block:
    def __init__(self, types: Sequence[Type] = (), origin: Node | None = None) -> None:
        self.origin = origin  # its label in the file
        self.arguments = [Value(type_) for type_ in types]
        self.ops: list[Op] = []


class Region:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks

    def edges(self) -> dict[Block, Sequence[Block]]:
        return {block: block.ops[-1].successors for block in self.blocks if block.ops}
