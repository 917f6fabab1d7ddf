"""The ops that only rearrange elements. Each says where an element of its result comes from."""

from __future__ import annotations

from operator import add

from mlir_gpu_grammar.dialects.vector.elements import POISON_INDEX
from mlir_gpu_grammar.ir.types import Type

from ....ir import Op, Value
from ...converter import Converter, converts
from ...unrolling import by_row
from .lanes import Index, Lane, Shuffler, indices, vector_type


@converts("vector.shuffle")
def _shuffle(converter: Converter, op: Op) -> Value:
    mask = op.form.value("mask")
    choices = [(vector, head) for vector in op.operands for head in indices(vector_type(vector).shape[:1])]

    def source_of(index: Index) -> Lane | None:
        if mask[index[0]] == POISON_INDEX:
            return None
        vector, head = choices[mask[index[0]]]
        return vector, head + index[1:]

    return Shuffler(converter).vector(vector_type(op.results[0]), source_of)


@converts("vector.extract_strided_slice")
def _extract_slice(converter: Converter, op: Op) -> Value:
    source, type_ = op.operands[0], vector_type(op.results[0])
    offsets = [each.value for each in op.form.value("offsets")]  # the verifier allows only unit strides
    offsets += [0] * (vector_type(source).rank - len(offsets))
    return Shuffler(converter).vector(type_, lambda index: (source, tuple(map(add, index, offsets))))


@converts("vector.insert_strided_slice")
def _insert_slice(converter: Converter, op: Op) -> Value:
    part, target = op.operands
    shape, width = vector_type(part).shape, vector_type(target).shape[-1]
    *offsets, start = (each.value for each in op.form.value("offsets"))
    shuffler, result = Shuffler(converter), target
    for inner in indices(shape[:-1]):
        position = tuple(map(add, (0,) * (len(offsets) - len(inner)) + inner, offsets))
        lanes = [
            (part, (*inner, at - start)) if 0 <= at - start < shape[-1] else (target, (*position, at))
            for (at,) in indices([width])
        ]
        result = converter.insert(result, shuffler.row(lanes), *position)
    return result


@converts("vector.shape_cast")
def _shape_cast(converter: Converter, op: Op) -> Value:
    source, type_ = op.operands[0], vector_type(op.results[0])
    origins = dict(zip(indices(type_.shape), indices(vector_type(source).shape), strict=True))
    return Shuffler(converter).vector(type_, lambda index: (source, origins[index]))


@converts("vector.transpose")
def _transpose(converter: Converter, op: Op) -> Value:
    source, permutation = op.operands[0], op.form.value("permutation")
    inverse = [permutation.index(dimension) for dimension in range(len(permutation))]
    type_ = vector_type(op.results[0])
    return Shuffler(converter).vector(type_, lambda index: (source, tuple(index[at] for at in inverse)))


@converts("vector.interleave")
def _interleave(converter: Converter, op: Op) -> Value:
    def source_of(index: Index) -> Lane:
        return op.operands[index[-1] % 2], (*index[:-1], index[-1] // 2)

    return Shuffler(converter).vector(vector_type(op.results[0]), source_of)


@converts("vector.deinterleave")
def _deinterleave(converter: Converter, op: Op) -> list[Value]:
    shuffler, source, type_ = Shuffler(converter), op.operands[0], vector_type(op.results[0])

    def half(parity: int) -> Value:
        return shuffler.vector(type_, lambda index: (source, (*index[:-1], 2 * index[-1] + parity)))

    return [half(0), half(1)]


@converts("vector.bitcast")
def _bitcast(converter: Converter, op: Op) -> Value:
    def cast(type_: Type, row: Value) -> Value:
        return converter.op("llvm.bitcast", row, type=type_)

    source, result = op.operands[0], op.results[0]
    return source if source.type is result.type else by_row(converter, vector_type(result), [source], cast)
