"""LLVM's vectors have one dimension; one with more is nested arrays of its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

from mlir_gpu_grammar.ir.types import I64, Type, VectorType

from ..ir import LoweringError, Value
from .converter import Converter


def row_type(vector: VectorType) -> VectorType:
    return VectorType(vector.shape[-1:] or (1,), vector.element, True, (0,) * bool(vector.scalable))


def by_row(converter: Converter, type_: Type, operands: Sequence[Value], make: Callable[..., Value]) -> Value:
    """Calls `make(result type, *operands)` for each row, or once for a scalar. Scalar operands go to every row."""
    if not isinstance(type_, VectorType) or type_.rank < 2:
        return make(type_, *operands)
    result = converter.poison(type_)
    for position in product(*map(range, type_.shape[:-1])):
        rows = (
            converter.viewed_as(converter.extract(each, *position), row_type(each.source_type))
            if isinstance(each.source_type, VectorType)
            else each
            for each in operands
        )
        result = converter.insert(result, make(row_type(type_), *rows), *position)
    return result


def by_element(converter: Converter, type_: Type, operands: Sequence[Value], make: Callable[..., Value]) -> Value:
    """Calls `make(scalar type, *scalars)` for each element."""

    def make_row(row: Type, *rows: Value) -> Value:
        if not isinstance(row, VectorType):
            return make(row, *rows)
        if row.scalable:
            raise LoweringError("no GPU has scalable vectors")
        result = converter.poison(row)
        for lane in range(row.element_count):
            index = converter.constant(I64, lane)
            scalars = (
                converter.op("llvm.extractelement", each, index, type=each.source_type.element)
                if isinstance(each.source_type, VectorType)
                else each
                for each in rows
            )
            result = converter.op("llvm.insertelement", result, make(row.element, *scalars), index)
        return result

    return by_row(converter, type_, operands, make_row)
