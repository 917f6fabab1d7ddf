"""Reductions, scans and products. Those that `vector.mask` can wrap take its mask as a third argument."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mlir_gpu_grammar.ir.types import FloatType, Type, VectorType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...unrolling import by_row
from .combining import Combiner, select
from .lanes import Index, Shuffler, check_size, from_rows, from_scalars, indices, splat, vector_type

MaskedConversion = Callable[[Converter, Op, Value | None], Value]
MASKABLE: dict[str, MaskedConversion] = {}


def _maskable(name: str) -> Callable[[MaskedConversion], MaskedConversion]:
    def register(function: MaskedConversion) -> MaskedConversion:
        MASKABLE[name] = function
        converts(name)(lambda converter, op: function(converter, op, None))
        return function

    return register


class _Iteration:
    """A space of points, of which the result has the `kept` dimensions. The others are reduced."""

    def __init__(self, shape: Sequence[int], kept: Sequence[int]) -> None:
        check_size(shape)
        reduced = [at for at in range(len(shape)) if at not in kept]
        self._order = [[*kept, *reduced].index(at) for at in range(len(shape))]
        self.reduced_shape = [shape[at] for at in reduced]

    def point(self, kept: Index, reduced: Index) -> Index:
        return _picked(kept + reduced, self._order)

    def runs(self, kept: Index) -> list[list[Index]]:
        """The points behind one element of the result, in rows along the last reduced dimension."""
        shape = self.reduced_shape
        return [[self.point(kept, outer + last) for last in indices(shape[-1:])] for outer in indices(shape[:-1])]


def _picked(index: Index, dimensions: Sequence[int]) -> Index:
    return tuple(index[at] for at in dimensions)


def _reduce_runs(
    converter: Converter,
    op: Op,
    space: _Iteration,
    row_of: Callable[[Shuffler, list[Index]], Value],
    start: Value | None,
    mask: Value | None,
) -> Value:
    combiner, shuffler, type_ = Combiner(converter, op), Shuffler(converter), op.results[0].source_type

    def element(index: Index) -> Value:
        total = shuffler.scalar(start, index) if start and isinstance(type_, VectorType) else start
        for run in space.runs(index):
            row_mask = shuffler.row([(mask, point) for point in run]) if mask else None
            total = combiner.reduce(row_of(shuffler, run), total, row_mask)
        assert total
        return total

    return from_scalars(converter, type_, element) if isinstance(type_, VectorType) else element(())


@_maskable("vector.reduction")
def _reduction(converter: Converter, op: Op, mask: Value | None) -> Value:
    source = op.operand("vector")
    check_size(vector_type(source).shape)
    return Combiner(converter, op).reduce(source, next(iter(op.named("acc")), None), mask)


@_maskable("vector.multi_reduction")
def _multi_reduction(converter: Converter, op: Op, mask: Value | None) -> Value:
    source, accumulator = op.operands
    shape = vector_type(source).shape
    kept = [at for at in range(len(shape)) if at not in op.form.value("reduction_dims")]
    space = _Iteration(shape, kept)
    if len(shape) - 1 not in kept:
        return _reduce_runs(converter, op, space, lambda rows, run: rows.row_of(source, run[0][:-1]), accumulator, mask)
    combiner = Combiner(converter, op)

    def row_at(position: Index) -> Value:  # the last dimension stays, so whole rows are combined
        total = converter.extract(accumulator, *position)
        for reduced in indices(space.reduced_shape):
            at = space.point((*position, 0), reduced)[:-1]
            combined = combiner.combine(total, converter.extract(source, *at))
            total = select(converter, converter.extract(mask, *at), combined, total) if mask else combined
        return total

    return from_rows(converter, vector_type(accumulator), row_at)


def _promoted(converter: Converter, factor: Value, element: Type) -> Value:
    type_ = vector_type(factor)
    if type_.element is element:
        return factor
    floating = isinstance(element, FloatType)
    widths = [getattr(converter.llvm_type(each), "width", 0) for each in (type_.element, element)]
    if isinstance(type_.element, FloatType) != floating or not 0 < widths[0] < widths[1]:
        raise LoweringError(f"'{type_.element}' cannot be promoted to the accumulator's '{element}'")
    return converter.op("arith.extf" if floating else "arith.extsi", factor, type=type_.with_element(element))


@_maskable("vector.contract")
def _contract(converter: Converter, op: Op, mask: Value | None) -> Value:
    accumulator, type_ = op.operand("acc"), op.results[0].source_type
    if accumulator.source_type is not type_:
        raise LoweringError("its accumulator and its result differ in type")
    *maps, kept = ([each.position for each in map_.results] for map_ in op.form.value("indexing_maps"))
    factors = [
        (_promoted(converter, factor, element_of(type_)), map_) for factor, map_ in zip(op.operands, maps, strict=False)
    ]
    sizes = {at: size for factor, map_ in factors for at, size in zip(map_, vector_type(factor).shape, strict=True)}
    space, combiner = _Iteration([sizes[at] for at in range(len(sizes))], kept), Combiner(converter, op)

    def products(shuffler: Shuffler, run: list[Index]) -> Value:
        rows = (shuffler.row([(factor, _picked(point, map_)) for point in run]) for factor, map_ in factors)
        return combiner.multiply(*rows)

    matrix_product = set(kept) == set(range(len(sizes) - 1)) and set(maps[0]) != set(maps[1])
    if mask or not matrix_product:
        return _reduce_runs(converter, op, space, products, accumulator, mask)
    # A matrix product takes in its accumulator last, as MLIR's does, so that floats round alike.
    sums = converter.viewed_as(_reduce_runs(converter, op, space, products, None, None), type_)
    return by_row(converter, type_, [sums, accumulator], lambda _, *rows: combiner.combine(*rows))


@_maskable("vector.outerproduct")
def _outer_product(converter: Converter, op: Op, mask: Value | None) -> Value:
    left, right, *accumulator = op.operands
    type_, combiner, shuffler = vector_type(op.results[0]), Combiner(converter, op), Shuffler(converter)

    def row_at(position: Index) -> Value:
        if position:
            factors = shuffler.row([(left, position)] * type_.shape[1]), right
        else:
            factors = left, splat(converter, type_, right)
        if not accumulator:
            return combiner.multiply(*factors)
        old = converter.extract(accumulator[0], *position)
        new = combiner.accumulate_product(*factors, old)
        return select(converter, converter.extract(mask, *position), new, old) if mask else new

    return from_rows(converter, type_, row_at)


@converts("vector.fma")
def _fma(converter: Converter, op: Op) -> Value:
    combiner = Combiner(converter, op)
    return by_row(
        converter, vector_type(op.results[0]), op.operands, lambda _, *rows: combiner.accumulate_product(*rows)
    )


@converts("vector.scan")
def _scan(converter: Converter, op: Op) -> list[Value]:
    source, initial = op.operands
    type_, slice_type, along = vector_type(source), vector_type(initial), op.form.value("reduction_dim")
    if along < 0:
        raise LoweringError(f"a vector has no dimension {along}")
    combiner, shuffler = Combiner(converter, op), Shuffler(converter)

    def slice_at(at: int) -> Value:
        part = shuffler.vector(slice_type, lambda index: (source, (*index[:along], at, *index[along:])))
        return converter.viewed_as(part, slice_type)

    # An inclusive scan starts from the first slice and does not use the initial value.
    inclusive = bool(op.form.value("inclusive"))
    totals = [slice_at(0) if inclusive else initial]
    for (at,) in indices([type_.shape[along] - 1]):
        operands = totals[-1], slice_at(at + inclusive)
        totals.append(by_row(converter, slice_type, operands, lambda _, *rows: combiner.combine(*rows)))
    return [
        shuffler.vector(type_, lambda index: (totals[index[along]], index[:along] + index[along + 1 :])),
        totals[-1],
    ]
