"""The integer that a value always has, through casts and arithmetic of constants."""

from __future__ import annotations

import operator
from collections.abc import Callable

from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.ir.attributes import wrapped
from mlir_gpu_grammar.ir.types import I1, IndexType, IntegerType, Type

from ..program import definer, integer_of

_MOST_STEPS = 6  # each can double the work, and a definition that is being typed can use itself
_SIGNED_CASTS = {
    *("arith.index_cast", "arith.extsi", "arith.trunci", "index.casts", "llvm.sext", "llvm.trunc", "llvm.freeze"),
    "builtin.unrealized_conversion_cast",
}
_UNSIGNED_CASTS = {"arith.index_castui", "arith.extui", "index.castu", "llvm.zext"}
_ARITHMETIC: dict[str, Callable[[int, int], int | None]] = {
    "arith.addi llvm.add index.add": operator.add,
    "arith.subi llvm.sub index.sub": operator.sub,
    "arith.muli llvm.mul index.mul": operator.mul,
    "arith.andi llvm.and index.and": operator.and_,
    "arith.ori llvm.or index.or": operator.or_,
    "arith.xori llvm.xor index.xor": operator.xor,
    "arith.shli llvm.shl index.shl": lambda a, b: a << b if 0 <= b < 32 else None,
    # Signed and unsigned forms agree on the operands that these accept.
    "arith.shrui arith.shrsi llvm.lshr llvm.ashr index.shru index.shrs": (
        lambda a, b: a >> b if a >= 0 and 0 <= b < 32 else None
    ),
    "arith.divui arith.divsi llvm.udiv llvm.sdiv index.divu index.divs": lambda a, b: a // b if a >= 0 < b else None,
    "arith.remui arith.remsi llvm.urem llvm.srem index.remu index.rems": lambda a, b: a % b if a >= 0 < b else None,
}
_FOLDS = {name: fold for names, fold in _ARITHMETIC.items() for name in names.split()}


def constant_of(value: Value | None, steps: int = _MOST_STEPS) -> int | None:
    """As a signed number."""
    op = definer(value)
    if op is None or not _is_integer(result := op.shape.result_types[0]):
        return None
    if not op.shape.uses:
        return None if (number := integer_of(value)) is None else wrapped(result, number)
    number = _folded(op, steps - 1) if steps else None
    return None if number is None else wrapped(result, number)


def constant_named(op: Operation, operand: str) -> int | None:
    """None also where an optional operand is left out."""
    return constant_of(next(iter(op.operands(operand)), None))


def _folded(op: Operation, steps: int) -> int | None:
    shape = op.shape

    def operand(at: int) -> int | None:
        return constant_of(op.region.resolve(op.names[shape.uses[at].slot]), steps)

    if fold := _FOLDS.get(op.name):
        return None if (left := operand(0)) is None or (right := operand(1)) is None else fold(left, right)
    is_cast = op.name in _SIGNED_CASTS or op.name in _UNSIGNED_CASTS
    if not is_cast or len(shape.uses) != 1 or (number := operand(0)) is None:
        return None
    source = shape.operand_types[0]
    if op.name in _UNSIGNED_CASTS:
        return number % (1 << (source.width if isinstance(source, IntegerType) else 64))
    return -number if source is I1 else number


def _is_integer(type_: Type) -> bool:
    return isinstance(type_, IntegerType | IndexType)
