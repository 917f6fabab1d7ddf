"""What a pattern builds its replacement with."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from mlir_gpu_grammar.document.dominance import Dominators
from mlir_gpu_grammar.ir.attributes import Attribute, DenseArrayAttr, integer_attr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I64, Type

from ..ir import Block, LoweringError, Op, Region, Value
from .forms import new_form

# Returns the values that replace the op's results, or None to keep the op.
Pattern = Callable[["Rewriter", Op], Sequence[Value] | None]
PATTERNS: dict[str, Pattern] = {}


def pattern(*names: str) -> Callable[[Pattern], Pattern]:
    def register(function: Pattern) -> Pattern:
        PATTERNS.update(dict.fromkeys(names, function))
        return function

    return register


class Rewriter:
    """New ops go where the old one stood, and keep its source line."""

    def __init__(self, old: Op, region: Region, block: Block, replaced: Mapping[Value, Value]) -> None:
        self._replaced = replaced  # of the ops converted so far; their users are brought up to date at the end
        self.catalog = old.origin.region.section.catalog
        self.created: list[Op] = []
        self._old, self._region, self._block = old, region, block

    def create(
        self, name: str, operands: Mapping[str, Sequence[Value]], results: Sequence[Type], **attributes: Attribute
    ) -> Op:
        types = {group: [value.type for value in values] for group, values in operands.items()}
        form = new_form(self.catalog, name, types, results, attributes)
        values = [value for group in form.operand_groups for value in operands.get(group, ())]
        self.created.append(Op(form, values, self._old.origin))
        return self.created[-1]

    def constant(self, type_: Type, value: int) -> Value:
        return self.create("llvm.mlir.constant", {}, [type_], value=integer_attr(type_, value)).results[0]

    def fields(self, struct: Value) -> list[Value]:
        assert isinstance(struct.type, StructType)
        return [
            self.create(
                "llvm.extractvalue", {"container": [struct]}, [type_], position=DenseArrayAttr(I64, (at,))
            ).results[0]
            for at, type_ in enumerate(struct.type.fields)
        ]

    def update(self, value: Value, updated: Value) -> None:
        """Makes every other use of `value` read `updated`, as MLIR does for a read-write operand."""
        dominators = Dominators(self._region.blocks[0], self._region.edges())
        for block, holder, user in self._ops():
            user.operands = [self._replaced.get(operand, operand) for operand in user.operands]
            if user is not self._old and value in user.operands:
                ops = self._block.ops
                later = (
                    ops.index(holder) > ops.index(self._old)
                    if block is self._block
                    else dominators.dominates(self._block, block)
                )
                if not later:
                    raise LoweringError(
                        f"MLIR makes every use of a read-write operand see the new value, but '{user.name}' uses it "
                        "where this op may not have run"
                    )
                user.operands = [updated if operand is value else operand for operand in user.operands]

    def _ops(self) -> Iterator[tuple[Block, Op, Op]]:
        for block in self._region.blocks:
            for holder in block.ops:
                yield from ((block, holder, op) for op in (holder, *holder.walk()))
