"""A ranked memref as MLIR passes it: two pointers, an offset, and a size and a stride for each dimension."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.dialects.llvm.directives import DYNAMIC_INDEX
from mlir_gpu_grammar.ir.attributes import DenseArrayAttr, TypeAttr
from mlir_gpu_grammar.ir.layouts import strides_of
from mlir_gpu_grammar.ir.types import DYNAMIC, I32, INDEX, MemRefType, Type

from ..ir import LoweringError, Value
from .converter import Converter

_ALLOCATED, _ALIGNED, _OFFSET, _SIZES, _STRIDES = range(5)


def advance(converter: Converter, pointer: Value, element: Type, count: Value) -> Value:
    """The pointer `count` elements further on."""
    indices, type_ = DenseArrayAttr(I32, (DYNAMIC_INDEX,)), TypeAttr(converter.llvm_type(element))
    return converter.op("llvm.getelementptr", pointer, count, rawConstantIndices=indices, elem_type=type_)


class Descriptor:
    """Reads a memref's parts, as constants where its type has them."""

    def __init__(self, converter: Converter, memref: Value) -> None:
        assert isinstance(memref.source_type, MemRefType)
        self.type = memref.source_type
        layout = strides_of(self.type) if self.type.ranked else None
        if layout is None:
            raise LoweringError(f"'{self.type}' has no strided layout")
        self.layout = layout
        self._converter, self._value = converter, memref

    def allocated(self) -> Value:
        return self._converter.extract(self._value, _ALLOCATED)

    def aligned(self) -> Value:
        return self._converter.extract(self._value, _ALIGNED)

    def offset(self) -> Value:
        return self._part(self.layout.offset, _OFFSET)

    def size(self, dimension: int) -> Value:
        return self._part(self.type.shape[dimension], _SIZES, dimension)

    def stride(self, dimension: int) -> Value:
        return self._part(self.layout.strides[dimension], _STRIDES, dimension)

    def address(self, indices: Sequence[Value] = ()) -> Value:
        """Of the element at these indices, or without any, of the first."""
        converter, pointer, total = self._converter, self.aligned(), None
        if self.layout.offset:
            pointer = advance(converter, pointer, self.type.element, self.offset())
        for dimension, index in enumerate(indices):
            term = (
                index
                if self.layout.strides[dimension] == 1
                else converter.op("llvm.mul", index, self.stride(dimension))
            )
            total = converter.op("llvm.add", total, term) if total else term
        return advance(converter, pointer, self.type.element, total) if total else pointer

    def _part(self, static: int, *position: int) -> Value:
        return (
            self._converter.extract(self._value, *position)
            if static == DYNAMIC
            else self._converter.constant(INDEX, static)
        )


def describe(
    converter: Converter,
    type_: MemRefType,
    allocated: Value,
    aligned: Value,
    offset: Value | int,
    sizes: Sequence[Value | int],
    strides: Sequence[Value | int],
) -> Value:
    parts: list[tuple[Value | int, tuple[int, ...]]] = [
        (allocated, (_ALLOCATED,)),
        (aligned, (_ALIGNED,)),
        (offset, (_OFFSET,)),
    ]
    parts += (
        (part, (field, at)) for field, row in ((_SIZES, sizes), (_STRIDES, strides)) for at, part in enumerate(row)
    )
    descriptor = converter.poison(type_)
    for part, position in parts:
        descriptor = converter.insert(
            descriptor, converter.constant(INDEX, part) if isinstance(part, int) else part, *position
        )
    return descriptor


def describe_static(converter: Converter, type_: MemRefType, pointer: Value) -> Value:
    """For a memref whose type gives its whole layout."""
    layout = strides_of(type_)
    if not type_.static or layout is None or DYNAMIC in (layout.offset, *layout.strides):
        raise LoweringError(f"'{type_}' must have a static shape and layout here")
    return describe(converter, type_, pointer, pointer, layout.offset, type_.shape, layout.strides)
