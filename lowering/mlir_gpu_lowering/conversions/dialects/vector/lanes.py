"""Builds vectors of any rank from the elements of others, in few shuffles."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.ir.attributes import DenseArrayAttr
from mlir_gpu_grammar.ir.types import I32, I64, VectorType

from ....ir import LoweringError, TooLargeError, Value
from ...converter import Converter
from ...unrolling import row_type

Index = tuple[int, ...]
Lane = tuple[Value, Index]  # one element of a vector
_LANES_PER_OP = 64  # of a shuffle's mask take as long as an op does


def vector_type(value: Value) -> VectorType:
    type_ = value.source_type
    assert isinstance(type_, VectorType)
    if type_.scalable:
        raise LoweringError("no GPU has scalable vectors")
    return type_


def indices(shape: Sequence[int]) -> Iterator[Index]:
    """In row-major order."""
    check_size(shape)
    return product(*map(range, shape))


def check_size(shape: Sequence[int]) -> None:
    if prod(shape) > limits.UNROLLED_ELEMENTS:
        raise TooLargeError(limits.UNROLLS_TOO_MANY)


def row_indices(type_: VectorType, position: Index) -> list[Index]:
    """Of the elements in the row at this position."""
    return [position + last for last in indices(type_.shape[-1:])]


def from_rows(converter: Converter, type_: VectorType, row_at: Callable[[Index], Value]) -> Value:
    if type_.rank < 2:
        return row_at(())
    check_size(type_.shape)
    result = converter.poison(type_)
    for position in indices(type_.shape[:-1]):
        result = converter.insert(result, row_at(position), *position)
    return result


def from_scalars(converter: Converter, type_: VectorType, scalar_at: Callable[[Index], Value]) -> Value:
    def row_at(position: Index) -> Value:
        row = converter.poison(row_type(type_))
        for at, index in enumerate(row_indices(type_, position)):
            row = converter.op("llvm.insertelement", row, scalar_at(index), converter.constant(I64, at))
        return row

    return from_rows(converter, type_, row_at)


def splat(converter: Converter, type_: VectorType, scalar: Value) -> Value:
    first = converter.op("llvm.insertelement", converter.poison(row_type(type_)), scalar, converter.constant(I64, 0))
    return Shuffler(converter).vector(type_, lambda _: (first, (0,)))


class Shuffler:
    """Reuses the rows that it has made, so it serves one op in one block."""

    def __init__(self, converter: Converter) -> None:
        self._converter = converter
        self._extracted: dict[tuple[Value, Index], Value] = {}
        self._shuffled: dict[tuple[Lane | None, ...], Value] = {}

    def vector(self, type_: VectorType, source_of: Callable[[Index], Lane | None]) -> Value:
        """An element that has no source is poison."""

        def row_at(position: Index) -> Value:
            lanes = list(map(source_of, row_indices(type_, position)))
            return self.row(lanes) if any(lanes) else self._converter.poison(row_type(type_))

        return from_rows(self._converter, type_, row_at)

    def row(self, lanes: Sequence[Lane | None]) -> Value:
        """A one-dimensional vector of these elements."""
        key = tuple(lanes)
        if key not in self._shuffled:
            self._shuffled[key] = self._gather(lanes)
        return self._shuffled[key]

    def row_of(self, vector: Value, position: Index) -> Value:
        if (vector, position) not in self._extracted:
            self._extracted[vector, position] = self._converter.extract(vector, *position)
        return self._extracted[vector, position]

    def scalar(self, vector: Value, index: Index) -> Value:
        row, at = self.row_of(vector, index[:-1]), self._converter.constant(I64, index[-1] if index else 0)
        return self._converter.op("llvm.extractelement", row, at, type=vector_type(vector).element)

    def _gather(self, lanes: Sequence[Lane | None]) -> Value:
        width = len(lanes)
        moves: dict[Value, dict[int, int]] = {}  # for each source row, which of its lanes goes to each of the result's
        for at, lane in enumerate(lanes):
            if lane:
                vector, index = lane
                moves.setdefault(self.row_of(vector, index[:-1]), {})[at] = index[-1] if index else 0
        (result, placed), *others = moves.items()
        for row, taken in others:
            if row.type is not result.type:  # LLVM shuffles only vectors of one length
                result, placed = self._moved(result, placed, width), _in_place(placed)
                if row.type is not result.type:
                    row, taken = self._moved(row, taken, width), _in_place(taken)
            placed |= {at: lane + _width(result) for at, lane in taken.items()}
            result, placed = self._shuffle(result, row, placed, width), _in_place(placed)
        return self._moved(result, placed, width)

    def _moved(self, row: Value, moves: dict[int, int], width: int) -> Value:
        if _width(row) == width and moves == _in_place(moves):
            return row
        return self._shuffle(row, self._converter.poison(row.type), moves, width)

    def _shuffle(self, first: Value, second: Value, moves: dict[int, int], width: int) -> Value:
        self._converter.spend(width // _LANES_PER_OP)
        mask = DenseArrayAttr(I32, tuple(moves.get(at, -1) for at in range(width)))
        type_ = VectorType((width,), vector_type(first).element)
        return self._converter.op("llvm.shufflevector", first, second, type=type_, mask=mask)


def _in_place(moves: dict[int, int]) -> dict[int, int]:
    return {at: at for at in moves}


def _width(row: Value) -> int:
    return vector_type(row).element_count
