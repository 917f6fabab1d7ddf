"""Loads, stores, gathers and scatters, a row at a time."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import gcd

from mlir_gpu_grammar.ir.attributes import ArrayAttr, IntegerAttr, dictionary_attr
from mlir_gpu_grammar.ir.layouts import row_major_strides
from mlir_gpu_grammar.ir.types import DYNAMIC, I64, MemRefType, Type, VectorType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, Values, converts
from ...descriptors import Descriptor, describe
from ...unrolling import by_row, row_type
from .rows import LAYOUT, Rows, shifted


def moved_type(op: Op) -> VectorType:
    """Of the vector that is stored or loaded."""
    moved = (op.named("valueToStore") or op.results)[0].source_type
    assert isinstance(moved, VectorType)
    return moved


def _rows(converter: Converter, op: Op) -> Rows:
    memref, moved = Descriptor(converter, op.operand("base")), moved_type(op)
    row = moved if moved is memref.type.element else row_type(moved)
    return Rows(converter, memref, row, nontemporal=bool(op.form.value("nontemporal")))


def _slices(converter: Converter, op: Op, rows: Rows) -> Iterator[tuple[tuple[int, ...], Values, int | None]]:
    """Each row's position in the vector, its indices in the memref, and what is promised of its alignment."""
    moved, memref, promised = moved_type(op), rows.memref, op.form.value("alignment")
    leading = () if rows.type is moved else moved.shape[:-1]
    if leading and moved.rank > memref.type.rank:
        raise LoweringError(f"'{memref.type}' has fewer dimensions than '{moved}'")
    dimensions = range(memref.type.rank - 1 - len(leading), memref.type.rank - 1)
    size = LAYOUT.size(converter.llvm_type(memref.type.element))
    steps = [size if (stride := memref.layout.strides[each]) == DYNAMIC else size * stride for each in dimensions]
    for position in product(*map(range, leading)):
        alignment = promised and gcd(promised, *(at * step for at, step in zip(position, steps, strict=True)))
        yield position, shifted(converter, op.named("indices"), dimensions, position), alignment


def _row_of(converter: Converter, op: Op, operand: str, position: tuple[int, ...]) -> Value | None:
    return converter.extract(op.operand(operand), *position) if op.named(operand) else None


@converts("vector.load", "vector.maskedload")
def _load(converter: Converter, op: Op) -> Value:
    rows, result = _rows(converter, op), converter.poison(moved_type(op))
    for position, indices, alignment in _slices(converter, op, rows):
        mask, fill = (_row_of(converter, op, name, position) for name in ("mask", "pass_thru"))
        result = converter.insert(result, rows.read(indices, mask, fill, alignment), *position)
    return result


@converts("vector.store", "vector.maskedstore")
def _store(converter: Converter, op: Op) -> None:
    rows = _rows(converter, op)
    for position, indices, alignment in _slices(converter, op, rows):
        mask = _row_of(converter, op, "mask", position)
        rows.write(converter.extract(op.operand("valueToStore"), *position), indices, mask, alignment)


def gather(converter: Converter, op: Op, mask: Value) -> Value:
    rows = _rows(converter, op)

    def gather_row(_type: Type, distances: Value, lanes: Value, others: Value) -> Value:
        return rows.gather(op.named("offsets"), distances, lanes, others, op.form.value("alignment"))

    return by_row(converter, moved_type(op), [op.operand("indices"), mask, op.operand("pass_thru")], gather_row)


@converts("vector.gather")
def _gather(converter: Converter, op: Op) -> Value:
    return gather(converter, op, op.operand("mask"))


@converts("vector.scatter")
def _scatter(converter: Converter, op: Op) -> None:
    rows, distances = _rows(converter, op), op.operand("indices")
    assert isinstance(distances.source_type, VectorType)
    for position in product(*map(range, moved_type(op).shape[:-1])):
        row, at, mask = (converter.extract(op.operand(name), *position) for name in ("valueToStore", "indices", "mask"))
        at = converter.viewed_as(at, row_type(distances.source_type))
        rows.scatter(row, op.named("offsets"), at, mask, op.form.value("alignment"))


@converts("vector.expandload", "vector.compressstore")
def _packed(converter: Converter, op: Op) -> Value | None:
    rows, loads = _rows(converter, op), bool(op.results)
    if moved_type(op).rank > 1 or not rows.contiguous:
        raise LoweringError("LLVM packs only a one-dimensional vector into adjacent elements")
    alignment = op.form.value("alignment")
    pointer, none = dictionary_attr({"llvm.align": IntegerAttr(I64, alignment or 1)}), dictionary_attr({})
    attributes = ArrayAttr((pointer, none, none) if loads else (none, pointer, none)) if alignment else None
    operands = {"ptr": [rows.memref.address(op.named("indices"))], "mask": op.named("mask")}
    if loads:
        operands["passthru"] = [rows.widened(op.operand("pass_thru"))]
        load = converter.create("llvm.intr.masked.expandload", operands, [rows.stored_type], arg_attrs=attributes)
        return rows.narrowed(load.results[0])
    operands["value"] = [rows.widened(op.operand("valueToStore"))]
    converter.create("llvm.intr.masked.compressstore", operands, arg_attrs=attributes)
    return None


@converts("vector.type_cast")
def _type_cast(converter: Converter, op: Op) -> Value:
    source, result = Descriptor(converter, op.operands[0]), op.results[0].source_type
    assert isinstance(result, MemRefType)
    if _bytes(converter, source.type) != _bytes(converter, result):
        raise LoweringError(f"LLVM pads or packs vectors, so '{source.type}' is not laid out as '{result}' is")
    return describe(
        converter, result, source.allocated(), source.aligned(), 0, result.shape, row_major_strides(result.shape)
    )


def _bytes(converter: Converter, memref: MemRefType) -> int:
    """Less any padding after the last row, which nothing touches."""
    element = converter.llvm_type(memref.element)
    row = converter.llvm_type(row_type(memref.element)) if isinstance(memref.element, VectorType) else element
    return memref.element_count * LAYOUT.size(element) - LAYOUT.size(row) + -(-LAYOUT.bits(row) // 8)
