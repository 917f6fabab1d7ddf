"""LLVM's vectors have one dimension; one with more is nested arrays of its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product

from mlir_gpu_grammar.ir.types import I64, Type, VectorType

from ..ir import LoweringError, Value
from .converter import Converter, Values


def row_type(vector: VectorType) -> VectorType:
    return VectorType(vector.shape[-1:] or (1,), vector.element, True, (0,) * bool(vector.scalable))


def like(type_: Type, element: Type) -> Type:
    """`element`, in the shape of `type_` if that is a vector."""
    return type_.with_element(element) if isinstance(type_, VectorType) else element


def by_row(converter: Converter, type_: Type, operands: Sequence[Value], make: Callable[..., Value]) -> Value:
    """Calls `make(result type, *operands)` for each row, or once for a scalar. Scalar operands go to every row."""
    return several_by_row(converter, [type_], operands, lambda types, *rows: [make(*types, *rows)])[0]


def several_by_row(
    converter: Converter, types: Sequence[Type], operands: Sequence[Value], make: Callable[..., Values]
) -> Values:
    """The same for several results of one shape: `make` takes a list of types and gives a list of values."""
    vectors = [type_ for type_ in types if isinstance(type_, VectorType) and type_.rank > 1]
    if not vectors:
        return make(types, *operands)
    results = list(map(converter.poison, vectors))
    for position in product(*map(range, vectors[0].shape[:-1])):
        rows = (
            converter.viewed_as(converter.extract(each, *position), row_type(each.source_type))
            if isinstance(each.source_type, VectorType)
            else each
            for each in operands
        )
        made = make(list(map(row_type, vectors)), *rows)
        results = [converter.insert(result, row, *position) for result, row in zip(results, made, strict=True)]
    return results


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
