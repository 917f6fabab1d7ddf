"""The ops that make masks, and `vector.mask`, which applies one to the op in its region."""

from __future__ import annotations

from collections.abc import Sequence
from operator import lt

from mlir_gpu_grammar.ir.attributes import DenseElementsAttr, IntegerAttr
from mlir_gpu_grammar.ir.types import I64, VectorType

from ....ir import Op, Value
from ...converter import Converter, Values, converts
from ...unrolling import by_row, row_type
from . import transfers
from .combining import select
from .elements import constant_vector
from .lanes import Index, from_rows, indices, splat, vector_type
from .reductions import MASKABLE


def _known_mask(converter: Converter, type_: VectorType, sizes: Sequence[int]) -> Value:
    return constant_vector(converter, type_, [all(map(lt, index, sizes)) for index in indices(type_.shape or (1,))])


@converts("vector.constant_mask")
def _constant_mask(converter: Converter, op: Op) -> Value:
    return _known_mask(converter, vector_type(op.results[0]), op.form.value("mask_dim_sizes"))


@converts("vector.create_mask")
def _create_mask(converter: Converter, op: Op) -> Value:
    type_ = vector_type(op.results[0])
    known = [size.value for size in map(converter.constant_of, op.operands) if isinstance(size, IntegerAttr)]
    if len(known) == len(op.operands):
        return _known_mask(converter, type_, known)
    lane_type = row_type(type_).with_element(I64)
    steps = constant_vector(converter, lane_type, [at for (at,) in indices(lane_type.shape)])
    set_row = converter.compare("slt", steps, splat(converter, lane_type, op.operands[-1]))

    def row_at(position: Index) -> Value:
        row = set_row
        for at, size in zip(position, op.operands, strict=False):
            inside = converter.compare("slt", converter.constant(I64, at), size)
            row = select(converter, inside, row, converter.constant(row.type, 0))
        return row

    return from_rows(converter, type_, row_at)


@converts("vector.mask")
def _mask(converter: Converter, op: Op) -> Value | Values | None:
    mask, passthru = op.operand("mask"), next(iter(op.named("passthru")), None)
    body = [inner for block in op.regions[0].blocks for inner in block.ops]
    if not body:
        return None
    masked = body[0]
    if masked.name == "vector.yield":
        if not passthru:
            return masked.operands
        operands = mask, masked.operands[0], passthru
        return by_row(converter, passthru.source_type, operands, lambda _, *rows: select(converter, *rows))
    if isinstance(known := converter.constant_of(mask), DenseElementsAttr) and all(known.value):
        converter.convert(masked)
        return masked.results
    converter.retype(masked.results)
    converter.origin = masked.origin
    if masked.name in MASKABLE:
        return MASKABLE[masked.name](converter, masked, mask)
    return transfers.masked(converter, masked, mask, passthru)
