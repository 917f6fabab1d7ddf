"""Other shapes and layouts over the same memory."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from mlir_gpu_grammar.dialects.memref.slices import dropped_by_size
from mlir_gpu_grammar.ir.layouts import has_identity_layout
from mlir_gpu_grammar.ir.types import DYNAMIC, I64, INDEX

from ....ir import Op, Value
from ...converter import Converter, Values, converts
from ...descriptors import (
    OFFSET,
    Descriptor,
    Index,
    describe,
    describe_contiguous,
    materialized,
    mixed,
    packed_strides,
    plus,
    times,
)
from ...unranked import Unranked
from .parts import pointers_of, result_memref


def _view_of(converter: Converter, op: Op, offset: Index, sizes: Sequence[Index], strides: Sequence[Index]) -> Value:
    allocated, aligned = pointers_of(converter, op.operands[0])
    return describe(converter, result_memref(op), allocated, aligned, offset, sizes, strides)


def _lists(op: Op) -> list[list[Index]]:
    return [mixed(op.form.value(f"static_{name}"), op.named(name)) for name in ("offsets", "sizes", "strides")]


def _groups(op: Op) -> list[list[int]]:
    return [[index.value for index in group.value] for group in op.form.value("reassociation")]


@converts("memref.reinterpret_cast")
def _reinterpret_cast(converter: Converter, op: Op) -> Value:
    (offset,), sizes, strides = _lists(op)
    return _view_of(converter, op, offset, sizes, strides)


@converts("memref.subview")
def _subview(converter: Converter, op: Op) -> Value:
    source, (offsets, sizes, steps) = Descriptor(converter, op.operands[0]), _lists(op)
    strides = source.strides()
    offset = plus(converter, source.start(), *map(partial(times, converter), offsets, strides))
    dropped = dropped_by_size(op.form.value("static_sizes"), result_memref(op).shape) or set()
    kept = [at for at in range(len(sizes)) if at not in dropped]
    strides = [times(converter, strides[at], steps[at]) for at in kept]
    return _view_of(converter, op, offset, [sizes[at] for at in kept], strides)


@converts("memref.transpose")
def _transpose(converter: Converter, op: Op) -> Value:
    source = Descriptor(converter, op.operands[0])
    order = [dimension.position for dimension in op.form.value("permutation").results]
    sizes, strides = ([row[at] for at in order] for row in (source.sizes(), source.strides()))
    return _view_of(converter, op, source.start(), sizes, strides)


@converts("memref.expand_shape")
def _expand_shape(converter: Converter, op: Op) -> Value:
    source = Descriptor(converter, op.operands[0])
    sizes = mixed(op.form.value("static_output_shape"), op.named("output_shape"))
    strides = [
        stride
        for group, innermost in zip(_groups(op), source.strides(), strict=True)
        for stride in packed_strides(converter, [sizes[at] for at in group], innermost)
    ]
    return _view_of(converter, op, source.start(), sizes, strides or [1] * len(sizes))


@converts("memref.collapse_shape")
def _collapse_shape(converter: Converter, op: Op) -> Value:
    source = Descriptor(converter, op.operands[0])
    sizes, strides = source.sizes(), source.strides()

    def stride_of(group: list[int]) -> Index:
        """That of the innermost dimension that is not a unit one, whose stride may be anything."""
        stride = strides[group[0]] if group else 1
        for at in group[1:]:
            if isinstance(size := sizes[at], Value) and not has_identity_layout(source.type):
                is_unit = converter.compare("eq", size, converter.constant(INDEX, 1))
                choices = (materialized(converter, each) for each in (stride, strides[at]))
                stride = converter.op("llvm.select", is_unit, *choices, type=INDEX)
            elif size != 1:
                stride = strides[at]
        return stride

    collapsed = [times(converter, *(sizes[at] for at in group)) for group in _groups(op)]
    return _view_of(converter, op, source.start(), collapsed, list(map(stride_of, _groups(op))))


@converts("memref.view")
def _view(converter: Converter, op: Op) -> Value:
    type_, source = result_memref(op), Descriptor(converter, op.operands[0])
    start = source.address(op.named("byte_shift"))
    return describe_contiguous(converter, type_, source.allocated(), start, mixed(type_.shape, op.named("sizes")))


@converts("memref.reshape")
def _reshape(converter: Converter, op: Op) -> Value:
    type_, shape = result_memref(op), Descriptor(converter, op.operand("shape"))
    pointers = pointers_of(converter, op.operands[0])

    def size_at(dimension: Index) -> Value:
        size = converter.op("llvm.load", shape.address([dimension]), type=shape.type.element)
        return size if size.type is I64 else converter.op("arith.index_cast", size, type=INDEX)

    if type_.ranked:
        sizes = [size_at(at) if size == DYNAMIC else size for at, size in enumerate(type_.shape)]
        return describe_contiguous(converter, type_, pointers[0], pointers[1], sizes)
    result = Unranked(converter, type_, shape.size(0))
    result.write_pointers(pointers)
    result.write(result.field(OFFSET), 0)

    def write_dimension(dimension: Value, carried: Values) -> Values:
        size = size_at(dimension)
        result.write(result.size(dimension), size)
        result.write(result.stride(dimension), carried[0])
        return [converter.op("llvm.mul", carried[0], size)]

    result.from_innermost([converter.constant(INDEX, 1)], write_dimension)
    return result.value()
