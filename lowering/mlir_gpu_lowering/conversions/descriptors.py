"""A ranked memref as MLIR passes it: two pointers, an offset, and a size and a stride for each dimension."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import product

from mlir_gpu_grammar.dialects.llvm.directives import DYNAMIC_INDEX
from mlir_gpu_grammar.ir.attributes import Attribute, DenseArrayAttr, IntegerAttr, StridedLayoutAttr, TypeAttr
from mlir_gpu_grammar.ir.layouts import strides_of
from mlir_gpu_grammar.ir.llvm_types import POINTER, PointerType
from mlir_gpu_grammar.ir.types import DYNAMIC, I1, I32, INDEX, MemRefType, Type, VectorType

from ..ir import LoweringError, Value
from .converter import Converter

ALLOCATED, ALIGNED, OFFSET, SIZES, STRIDES = range(5)
Index = Value | int  # an int where it is known
_AMD_STACK = PointerType(5)


def materialized(converter: Converter, index: Index) -> Value:
    return converter.constant(INDEX, index) if isinstance(index, int) else index


def times(converter: Converter, *factors: Index) -> Index:
    known = math.prod(factor for factor in factors if isinstance(factor, int))
    return known and _combined(converter, "llvm.mul", factors, known, neutral=1)


def plus(converter: Converter, *terms: Index) -> Index:
    return _combined(converter, "llvm.add", terms, sum(term for term in terms if isinstance(term, int)), neutral=0)


def _combined(converter: Converter, name: str, indices: Sequence[Index], known: int, neutral: int) -> Index:
    values = [index for index in indices if isinstance(index, Value)]
    if values and known != neutral:
        values.append(converter.constant(INDEX, known))
    return reduce(partial(converter.op, name), values) if values else known


def mixed(constants: Sequence[int], values: Sequence[Value]) -> list[Index]:
    """The constants, with the next value in place of each dynamic one."""
    if constants.count(DYNAMIC) > len(values):
        raise LoweringError(f"it has the number {DYNAMIC}, which MLIR keeps as the mark of a dynamic one")
    remaining = iter(values)
    return [next(remaining) if constant == DYNAMIC else constant for constant in constants]


def advance(converter: Converter, pointer: Value, element: Type, count: Index) -> Value:
    """The pointer `count` elements further on. A vector of counts gives a vector of pointers."""
    if count == 0:
        return pointer
    indices, type_ = DenseArrayAttr(I32, (DYNAMIC_INDEX,)), TypeAttr(converter.llvm_type(element))
    count = materialized(converter, count)
    result = count.type.with_element(pointer.type) if isinstance(count.type, VectorType) else pointer.type
    return converter.op("llvm.getelementptr", pointer, count, type=result, rawConstantIndices=indices, elem_type=type_)


def size_in_bytes(converter: Converter, element: Type, count: Index = 1) -> Value:
    """As an offset from null, so that it holds under any data layout."""
    end = advance(converter, converter.op("llvm.mlir.zero", type=POINTER), element, count)
    return converter.op("llvm.ptrtoint", end, type=INDEX)


def in_space(converter: Converter, pointer: Value, type_: Type) -> Value:
    return pointer if pointer.type is type_ else converter.op("llvm.addrspacecast", pointer, type=type_)


def stack_pointer_type(converter: Converter) -> PointerType:
    return _AMD_STACK if converter.module.vendor == "amd" else POINTER


def stack_slot(
    converter: Converter, element: Type, count: Index = 1, pointer: Type = POINTER, alignment: Attribute | None = None
) -> Value:
    slot = converter.op(
        "llvm.alloca",
        materialized(converter, count),
        type=stack_pointer_type(converter) if pointer is POINTER else pointer,
        elem_type=TypeAttr(converter.llvm_type(element)),
        alignment=alignment,
    )
    return in_space(converter, slot, pointer)


def copy_bytes(converter: Converter, source: Value, target: Value, count: Value) -> None:
    operands = {"dst": [target], "src": [source], "len": [count]}
    converter.create("llvm.intr.memcpy", operands, isVolatile=IntegerAttr(I1, 0))


class Descriptor:
    """Reads a memref's parts, as constants where its type has them."""

    def __init__(self, converter: Converter, memref: Value) -> None:
        assert isinstance(memref.source_type, MemRefType)
        self.type = memref.source_type
        self.layout = layout_of(self.type)
        self._converter, self._value = converter, memref

    def allocated(self) -> Value:
        return self._converter.extract(self._value, ALLOCATED)

    def aligned(self) -> Value:
        return self._converter.extract(self._value, ALIGNED)

    def offset(self) -> Value:
        return materialized(self._converter, self.start())

    def size(self, dimension: int) -> Value:
        return materialized(self._converter, self._part(self.type.shape[dimension], SIZES, dimension))

    def stride(self, dimension: int) -> Value:
        return materialized(self._converter, self._part(self.layout.strides[dimension], STRIDES, dimension))

    def start(self) -> Index:
        """The offset, for arithmetic that folds."""
        return self._part(self.layout.offset, OFFSET)

    def sizes(self) -> list[Index]:
        return [self._part(size, SIZES, at) for at, size in enumerate(self.type.shape)]

    def strides(self) -> list[Index]:
        return [self._part(stride, STRIDES, at) for at, stride in enumerate(self.layout.strides)]

    def address(self, indices: Sequence[Index] = ()) -> Value:
        """Of the element at these indices, or without any, of the first."""
        converter, element = self._converter, self.type.element
        first = advance(converter, self.aligned(), element, self.start())
        terms = map(partial(times, converter), indices, self.strides() if indices else ())
        return advance(converter, first, element, plus(converter, *terms))

    def _part(self, static: int, *position: int) -> Index:
        return self._converter.extract(self._value, *position) if static == DYNAMIC else static


def layout_of(type_: MemRefType) -> StridedLayoutAttr:
    layout = strides_of(type_) if type_.ranked else None
    if layout is None:
        raise LoweringError(f"'{type_}' has no strided layout")
    return layout


def describe(
    converter: Converter,
    type_: MemRefType,
    allocated: Value,
    aligned: Value,
    offset: Index,
    sizes: Sequence[Index],
    strides: Sequence[Index],
) -> Value:
    """What the type says of a part wins: the stride of a unit dimension can be worked out in more than one way."""
    layout = layout_of(type_)
    descriptor = converter.insert(converter.poison(type_), allocated, ALLOCATED)
    descriptor = converter.insert(descriptor, aligned, ALIGNED)
    positions = [(OFFSET,), *product((SIZES, STRIDES), range(type_.rank))]
    statics = (layout.offset, *type_.shape, *layout.strides)
    for position, static, part in zip(positions, statics, (offset, *sizes, *strides), strict=True):
        known = materialized(converter, part if static == DYNAMIC else static)
        descriptor = converter.insert(descriptor, known, *position)
    return descriptor


def packed_strides(converter: Converter, sizes: Sequence[Index], innermost: Index = 1) -> list[Index]:
    """Row-major, without gaps."""
    strides = [innermost] if sizes else []
    for size in reversed(sizes[1:]):
        strides.insert(0, times(converter, strides[0], size))
    return strides


def describe_contiguous(
    converter: Converter, type_: MemRefType, allocated: Value, aligned: Value, sizes: Sequence[Index]
) -> Value:
    return describe(converter, type_, allocated, aligned, 0, sizes, packed_strides(converter, sizes))


def describe_static(converter: Converter, type_: MemRefType, pointer: Value) -> Value:
    """For a memref whose type gives its whole layout."""
    layout = layout_of(type_)
    if not type_.static or (type_.layout and DYNAMIC in (layout.offset, *layout.strides)):
        raise LoweringError(f"'{type_}' must have a static shape and layout here")
    return describe_contiguous(converter, type_, pointer, pointer, type_.shape)
