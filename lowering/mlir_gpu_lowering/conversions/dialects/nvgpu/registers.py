"""Moves between the vectors of `nvgpu` and the single registers that `nvvm` ops take and give."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from mlir_gpu_grammar.ir.attributes import Attribute
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import I32, I64, Type, VectorType

from ....ir import LoweringError, Value
from ...converter import Converter
from ...unrolling import row_type
from ...words import bitcast

GLOBAL, SHARED, CLUSTER = PointerType(1), PointerType(3), PointerType(7)


def narrowed(converter: Converter, indices: Sequence[Value]) -> list[Value]:
    """PTX takes counts and coordinates in 32 bits."""
    return [converter.op("llvm.trunc", index, type=I32) for index in indices]


def _row_positions(vector: VectorType) -> list[tuple[int, ...]]:
    if vector.scalable:
        raise LoweringError("no GPU has scalable vectors")
    return list(product(*map(range, vector.shape[:-1])))


def rows_of(converter: Converter, vector: Value) -> list[Value]:
    assert isinstance(vector.source_type, VectorType)
    return [converter.extract(vector, *position) for position in _row_positions(vector.source_type)]


def from_rows(converter: Converter, type_: VectorType, rows: Sequence[Value]) -> Value:
    """Each row may have any type of the right size."""
    vector = converter.poison(type_)
    for position, row in zip(_row_positions(type_), rows, strict=True):
        vector = converter.insert(vector, bitcast(converter, row, row_type(type_)), *position)
    return vector


def elements_of(converter: Converter, value: Value) -> list[Value]:
    """Of a vector in row-major order, or of a scalar."""
    if not isinstance(type_ := value.source_type, VectorType):
        return [value]
    lanes = [converter.constant(I64, lane) for lane in range(type_.shape[-1])]
    rows = rows_of(converter, value)
    return [converter.op("llvm.extractelement", row, lane, type=type_.element) for row in rows for lane in lanes]


def from_elements(converter: Converter, type_: Type, elements: Sequence[Value]) -> Value:
    if not isinstance(type_, VectorType):
        return elements[0]
    lanes = [converter.constant(I64, lane) for lane in range(type_.shape[-1])]
    rows = []
    for start in range(0, type_.element_count, len(lanes)):
        row = converter.poison(row_type(type_))
        for at, lane in enumerate(lanes, start):
            row = converter.op("llvm.insertelement", row, elements[at], lane)
        rows.append(row)
    return from_rows(converter, type_, rows)


def nvvm_keyword(converter: Converter, mnemonic: str, keyword: str) -> Attribute:
    """An enum attribute, however this version spells it."""
    spec = converter.catalog.value(f"#nvvm.{mnemonic}")
    assert spec
    return converter.attribute(
        f"#nvvm.{mnemonic}<{keyword}>" if "`<`" in spec.format else f"#nvvm<{mnemonic} {keyword}>"
    )
