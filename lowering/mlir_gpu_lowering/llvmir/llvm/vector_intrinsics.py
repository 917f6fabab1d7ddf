"""Masked and matrix intrinsics, whose arguments are not just the op's operands."""

from __future__ import annotations

from mlir_gpu_grammar.ir.llvm_types import parts_of
from mlir_gpu_grammar.ir.types import Type, VectorType, element_of

from ...ir import LoweringError, Op
from ..builder import Builder, operand, operands, result_type, translates
from ..types import spell
from ..values import Val, i1, i32, poison
from .memory import written_alignment


def _aligned(arguments: list[Val], pointer: int, alignment: int | None) -> list[str]:
    return [
        f"{spell(value.type)} align {alignment} {value.text}" if at == pointer and alignment else value.typed
        for at, value in enumerate(arguments)
    ]


@translates("llvm.intr.masked.load", "llvm.intr.masked.gather")
def _masked_read(builder: Builder, op: Op) -> Val:
    result = result_type(op)
    arguments = [*operands(op), poison(result)][:3]
    written = _aligned(arguments, 0, written_alignment(op.form))
    return builder.intrinsic(op.name.replace(".intr", ""), arguments, result, written=written)


@translates("llvm.intr.masked.store", "llvm.intr.masked.scatter")
def _masked_write(builder: Builder, op: Op) -> None:
    written = _aligned(operands(op), 1, written_alignment(op.form))
    builder.intrinsic(op.name.replace(".intr", ""), operands(op), written=written)


@translates("llvm.intr.vector.deinterleave2")
def _deinterleave(builder: Builder, op: Op) -> Val:
    (whole,), result = operands(op), result_type(op)
    assert isinstance(whole.type, VectorType)
    half, odd = divmod(whole.type.shape[0], 2)
    halves = [(each.shape, each.scalable, each.element) for each in parts_of(result) if isinstance(each, VectorType)]
    if odd or halves != [((half,), whole.type.scalable, whole.type.element)] * 2:
        raise LoweringError(f"its result must be a struct of the two halves of {spell(whole.type)}")
    return builder.intrinsic("llvm.vector.deinterleave2", [whole], result)


def _sizes(op: Op, *names: str) -> list[Val]:
    return [i32(op.form.value(name)) for name in names]


def _matrix(op: Op, element: Type, rows: str, columns: str) -> Type:
    type_ = VectorType((op.form.value(rows) * op.form.value(columns),), element)
    if type_ is not result_type(op):
        raise LoweringError(f"its sizes give '{type_}', but its result is '{result_type(op)}'")
    return type_


@translates("llvm.intr.matrix.column.major.load", "llvm.intr.matrix.column.major.store")
def _matrix_access(builder: Builder, op: Op) -> Val:
    matrix = result_type(op) if op.results else operand(op, "matrix").type
    arguments = [*operands(op), i1(op.form.value("isVolatile")), *_sizes(op, "rows", "columns")]
    if op.results:
        _matrix(op, element_of(matrix), "rows", "columns")
    written = _aligned(arguments, 0 if op.results else 1, builder.module.layout.alignment(element_of(matrix)))
    return builder.intrinsic(op.name.replace(".intr", ""), arguments, result_type(op), written=written)


@translates("llvm.intr.matrix.multiply")
def _matrix_product(builder: Builder, op: Op) -> Val:
    result = _matrix(op, element_of(operand(op, "lhs").type), "lhs_rows", "rhs_columns")
    sizes = _sizes(op, "lhs_rows", "lhs_columns", "rhs_columns")
    return builder.intrinsic("llvm.matrix.multiply", operands(op) + sizes, result)


@translates("llvm.intr.matrix.transpose")
def _transpose(builder: Builder, op: Op) -> Val:
    result = _matrix(op, element_of(operand(op, "matrix").type), "rows", "columns")
    return builder.intrinsic("llvm.matrix.transpose", operands(op) + _sizes(op, "rows", "columns"), result)
