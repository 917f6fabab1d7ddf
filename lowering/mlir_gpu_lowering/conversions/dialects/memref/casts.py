"""The same elements under another type, and questions about a memref."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.types import I64, INDEX

from ....ir import Op, Value
from ...converter import Converter, converts
from ...descriptors import (
    OFFSET,
    Descriptor,
    copy_bytes,
    describe,
    in_space,
    materialized,
    plus,
    size_in_bytes,
    stack_slot,
    times,
)
from ...types import pointer_of
from ...unranked import Unranked
from .parts import pointers_of, result_memref, type_of


@converts("memref.cast")
def _cast(converter: Converter, op: Op) -> Value:
    source, type_ = op.operands[0], result_memref(op)
    if type_of(source).ranked == type_.ranked:
        return source
    if type_.ranked:
        return converter.op("llvm.load", Unranked.of(converter, source).storage, type=type_)
    rank = converter.constant(INDEX, type_of(source).rank)
    result = Unranked(converter, type_, rank, stack_slot(converter, source.type))
    result.write(result.storage, source)
    return result.value()


@converts("memref.memory_space_cast")
def _memory_space_cast(converter: Converter, op: Op) -> Value:
    type_ = result_memref(op)
    pointers = [in_space(converter, each, pointer_of(type_)) for each in pointers_of(converter, op.operands[0])]
    if type_.ranked:
        ranked = Descriptor(converter, op.operands[0])
        return describe(converter, type_, pointers[0], pointers[1], ranked.start(), ranked.sizes(), ranked.strides())
    source = Unranked.of(converter, op.operands[0])
    result = Unranked(converter, type_, source.rank)
    result.write_pointers(pointers)
    numbers = plus(converter, times(converter, source.rank, 2), 1)
    copy_bytes(converter, source.field(OFFSET), result.field(OFFSET), size_in_bytes(converter, I64, numbers))
    return result.value()


@converts("memref.rank")
def _rank(converter: Converter, op: Op) -> Value:
    type_ = type_of(op.operands[0])
    return converter.constant(INDEX, type_.rank) if type_.ranked else Unranked.of(converter, op.operands[0]).rank


@converts("memref.dim")
def _dim(converter: Converter, op: Op) -> Value:
    memref, index = op.operands
    if not type_of(memref).ranked:
        unranked = Unranked.of(converter, memref)
        return unranked.read(unranked.size(index))
    source, known = Descriptor(converter, memref), converter.constant_of(index)
    if isinstance(known, IntegerAttr) and 0 <= known.value < source.type.rank:
        return source.size(known.value)
    size = converter.poison(INDEX)  # for a dimension that it does not have
    for at in range(source.type.rank):
        is_asked = converter.compare("eq", index, converter.constant(INDEX, at))
        size = converter.op("llvm.select", is_asked, source.size(at), size, type=INDEX)
    return size


@converts("memref.extract_aligned_pointer_as_index")
def _aligned_pointer(converter: Converter, op: Op) -> Value:
    return converter.op("llvm.ptrtoint", pointers_of(converter, op.operands[0])[1], type=INDEX)


@converts("memref.extract_strided_metadata")
def _strided_metadata(converter: Converter, op: Op) -> list[Value]:
    source = Descriptor(converter, op.operands[0])
    base = describe(converter, result_memref(op), source.allocated(), source.aligned(), 0, (), ())
    return [base, *(materialized(converter, part) for part in (source.start(), *source.sizes(), *source.strides()))]
