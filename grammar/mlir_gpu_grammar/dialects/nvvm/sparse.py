"""Rules for compressing a vector into structured sparse form, and back."""

from __future__ import annotations

import math

from ...hooks import rule
from ...ir.types import I8, element_of
from ...problems import Code
from ...syntax.shape import Shape
from .matrix_fragments import vector_length

_REPETITIONS = (1, 2, 4, 8, 16, 32, 64)
_POWER_OF_TWO = "where repFactor is a power of two up to 64"


def _element_bits(op: Shape) -> int:
    element = element_of(op.type("data"))
    if element is not element_of(op.type("compressed_data")):
        raise op.error("expects data and compressed data to have the same element type", Code.TYPE_MISMATCH)
    return 8 if element is I8 else 16


def _check_metadata(op: Shape) -> None:
    """It holds one index for each element that is kept."""
    registers = math.ceil(vector_length(op, "compressed_data") * op.value("idxSize") / 32)
    if vector_length(op, "metadata") != registers:
        raise op.error(f"expects metadata to occupy {registers} 32-bit register(s)", at="metadata")


@rule("nvvm.sparse.compress")
def _keeps_two_of_four(op: Shape) -> None:
    dense = vector_length(op, "data")
    if dense * _element_bits(op) / 64 not in _REPETITIONS:
        raise op.error(f"expects data to occupy 2 * repFactor 32-bit registers, {_POWER_OF_TWO}", at="data")
    if 2 * vector_length(op, "compressed_data") != dense:
        raise op.error("expects compressed data to have half as many elements as data", Code.RESULT)
    _check_metadata(op)


@rule("nvvm.sparse.decompress")
def _spreads_whole_groups(op: Shape) -> None:
    bits, group = _element_bits(op), op.value("numTgt")
    dense, compressed = vector_length(op, "data"), vector_length(op, "compressed_data")
    groups, left_over = divmod(dense, group)
    if left_over or groups not in _REPETITIONS:
        raise op.error(f"expects data to have repFactor * num_tgt elements, {_POWER_OF_TWO}", at="numTgt")
    kept = compressed / groups
    if kept not in (1, 2, 4) or kept >= group:
        raise op.error(
            f"unsupported sparsity factor: compressed data has {compressed} elements for {groups} group(s) of "
            f"{group} elements",
            at="compressed_data",
        )
    if not 32 <= dense * bits <= 4096:
        raise op.error("expects data to be between 32 and 4096 bits", Code.RESULT)
    if kept * bits > 32:
        raise op.error("expects at most 32 bits of compressed data per group", at="compressed_data")
    if op.value("idxSize") == 2 and group > 4:
        raise op.error("expects num_tgt to be at most 4 if idx_size is 2", at="numTgt")
    _check_metadata(op)
