"""Clears away what a partial conversion leaves behind: casts that undo each other, and casts that nothing uses."""

from __future__ import annotations

from ..ir import LoweringError, Op, Value
from .types import llvm_type

_CAST = "builtin.unrealized_conversion_cast"


def remove_placeholders(root: Op) -> None:
    """Also unused constants that LLVM has no type for."""
    ops = list(root.walk())
    originals = {new: old for op in ops if op.name == _CAST for new, old in zip(op.results, _undone(op), strict=False)}
    for op in ops if originals else ():
        op.operands = [originals.get(value, value) for value in op.operands]
    dead = {op for op in ops if op.name == _CAST or (op.form.has_trait("ConstantLike") and _lacks_type(op))}
    if dead:
        needed = [op for op in ops if op not in dead]
        for op in needed:  # which grows
            definers = {value.definer for value in op.operands if value.definer and value.definer in dead}
            dead -= definers
            needed += definers
        for block in (block for op in (root, *ops) for region in op.regions for block in region.blocks):
            block.ops = [op for op in block.ops if op not in dead]


def _undone(cast: Op) -> list[Value]:
    """The earliest values of its result types in the chain of casts that it ends, if there are any."""
    found, seen, step = [], set(), cast
    while step not in seen:  # unreachable code may hold a cycle
        seen.add(step)
        if [value.type for value in step.operands] == cast.form.result_types:
            found = step.operands
        if (
            step.operands
            and (before := step.operands[0].definer)
            and before.name == _CAST
            and before.results == step.operands
        ):
            step = before
    return [] if found == cast.results else found


def _lacks_type(constant: Op) -> bool:
    try:
        list(map(llvm_type, constant.form.result_types))
    except LoweringError:
        return True
    return False
