"""`gpu.warp_execute_on_lane_0`. Its vectors are gathered and handed out by shuffles, which needs no shared memory."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from mlir_gpu_grammar.ir.types import I32, Type, VectorType

from ....ir import Op, Value
from ...converter import Converter, Values, converts
from ..vector.lanes import Index, Shuffler, check_size, from_scalars, vector_type
from .ids import lane_id
from .shuffles import check_lanes, shuffle
from .targets import most_lanes


@converts("gpu.warp_execute_on_lane_0")
def _on_lane_zero(converter: Converter, op: Op) -> Values:
    (block,), member = op.regions[0].blocks, converter.op("llvm.trunc", op.operand("laneid"), type=I32)
    check_lanes(converter, op.form.value("warp_size"))
    first = converter.op("llvm.sub", lane_id(converter), member)  # a subgroup may hold several such warps
    arguments = [
        _gathered(converter, share, whole.source_type, first)
        for share, whole in zip(op.named("args"), block.arguments, strict=True)
    ]
    types = [value.source_type for value in block.ops[-1].operands]
    yielded = converter.choose(
        converter.compare("eq", member, converter.constant(I32, 0)),
        types,
        lambda: converter.inline(block, arguments).operands,
        lambda: [converter.poison(type_) for type_ in types],
    )
    return [
        _share(converter, _of_lane(converter, whole, first), result.source_type, member)
        for whole, result in zip(yielded, op.results, strict=True)
    ]


def _of_lane(converter: Converter, value: Value, lane: Value) -> Value:
    moved = shuffle(converter, "idx", value, lane, converter.constant(I32, most_lanes(converter)))
    return converter.viewed_as(moved, value.source_type)


def _lanes_along(whole: VectorType, share: VectorType) -> list[int]:
    """The lanes tile the whole vector in row-major order; this is how many lie along each dimension."""
    check_size(whole.shape)
    return [size // part for size, part in zip(whole.shape, share.shape, strict=True)]


def _linear(position: Sequence[int], shape: Sequence[int]) -> int:
    return sum(index * prod(shape[at + 1 :]) for at, index in enumerate(position))


def _gathered(converter: Converter, share: Value, whole: Type, first: Value) -> Value:
    if not isinstance(whole, VectorType) or whole is share.source_type:
        return share
    tile, shuffler = vector_type(share), Shuffler(converter)
    lanes = _lanes_along(whole, tile)

    def element(position: Index) -> Value:
        owner, within = zip(*map(divmod, position, tile.shape), strict=True)
        lane = converter.op("llvm.add", first, converter.constant(I32, _linear(owner, lanes)))
        return _of_lane(converter, shuffler.scalar(share, within), lane)

    return from_scalars(converter, whole, element)


def _share(converter: Converter, whole: Value, tile: Type, member: Value) -> Value:
    if not isinstance(tile, VectorType) or tile is whole.source_type:
        return whole
    type_ = vector_type(whole)
    lanes, start = _lanes_along(type_, tile), converter.constant(I32, 0)
    flat = converter.op("vector.shape_cast", whole, type=VectorType((type_.element_count,), type_.element))
    for at, count in enumerate(lanes):
        row = converter.op("llvm.udiv", member, converter.constant(I32, prod(lanes[at + 1 :])))
        place = converter.op("llvm.urem", row, converter.constant(I32, count))
        step = converter.constant(I32, tile.shape[at] * prod(type_.shape[at + 1 :]))
        start = converter.op("llvm.add", start, converter.op("llvm.mul", place, step))

    def element(position: Index) -> Value:
        index = converter.op("llvm.add", start, converter.constant(I32, _linear(position, type_.shape)))
        return converter.op("llvm.extractelement", flat, index, type=tile.element)

    return from_scalars(converter, tile, element)
