"""The rules for the ops that give the same memory another type, or take its type apart."""

from __future__ import annotations

from ...hooks import rule
from ...ir.affine import Dimension
from ...ir.attributes import AffineMapAttr, StridedLayoutAttr
from ...ir.layouts import has_identity_layout, linear_map, row_major_strides, strides_of
from ...ir.types import DYNAMIC, INDEX, MemRefType, Type
from ...problems import Code
from ...syntax.shape import Shape
from ..mismatches import incompatible_cast, not_as_inferred
from .types import check_dynamic_sizes, check_same_space, memref_of


@rule("memref.cast")
def _cast_keeps_what_is_static(op: Shape) -> None:
    source, result = memref_of(op, "source"), memref_of(op, "dest")
    if source.element is not result.element or source.memory_space is not result.memory_space:
        raise incompatible_cast(op)
    if source.ranked and result.ranked:
        sizes_agree = source.rank == result.rank and all(map(_may_equal, source.shape, result.shape))
        if not sizes_agree or not _layouts_agree(op, source, result):
            raise incompatible_cast(op)
    elif not source.ranked and not result.ranked and not op.since("2026-08"):
        raise incompatible_cast(op)


def _layouts_agree(op: Shape, source: MemRefType, result: MemRefType) -> bool:
    if source.layout is result.layout:
        return True
    before, after = strides_of(source), strides_of(result)
    if not before or not after or not _may_equal(before.offset, after.offset):
        return False
    dimensions = zip(before.strides, after.strides, source.shape, result.shape, strict=True)
    return all(_may_equal(old, new) or (1 in sizes and op.since("2026-08")) for old, new, *sizes in dimensions)


def _may_equal(first: int, second: int) -> bool:
    return first == second or DYNAMIC in (first, second)


@rule("memref.memory_space_cast")
def _only_the_space_changes(op: Shape) -> None:
    source, result = memref_of(op, "source"), memref_of(op, "dest")
    if MemRefType(source.shape, source.element, source.ranked, source.layout, result.memory_space) is not result:
        raise incompatible_cast(op)


@rule("memref.view")
def _view_is_contiguous(op: Shape) -> None:
    result = memref_of(op, "result0")
    for noun, memref in (("base", memref_of(op, "source")), ("result", result)):
        if not has_identity_layout(memref):
            message = f"unsupported map for {noun} memref type '{memref}'"
            raise op.plain_error(message, at="source" if noun == "base" else "")
    check_same_space(op, "base memref", "view")
    check_dynamic_sizes(op, result, "sizes")


@rule("memref.transpose")
def _result_is_permuted(op: Shape) -> None:
    source, result, permutation = memref_of(op, "in"), memref_of(op, "result0"), op.value("permutation")
    assert isinstance(permutation, AffineMapAttr)
    order = [each.position if isinstance(each, Dimension) else -1 for each in permutation.results]
    if permutation.symbols or sorted(order) != list(range(permutation.dimensions)):
        raise op.error("expected a permutation map", Code.ATTRIBUTE, "permutation")
    if len(order) != source.rank:
        raise op.error("expected a permutation map of same rank as the input", Code.ATTRIBUTE, "permutation")
    strided = strides_of(source)
    assert strided
    shape = tuple(source.shape[at] for at in order)
    layout = StridedLayoutAttr(tuple(strided.strides[at] for at in order), strided.offset)
    expected = _canonical(MemRefType(shape, source.element, True, layout, source.memory_space))
    if _canonical(result) is not expected:
        message = f"result type '{result}' is not equivalent to the canonical transposed input type '{expected}'"
        raise op.error(message, Code.TYPE_MISMATCH)


def _canonical(memref: MemRefType) -> MemRefType:
    """With its layout in the one spelling that MLIR compares."""
    strided = strides_of(memref)
    if not strided or has_identity_layout(memref):
        return memref
    row_major = strided is StridedLayoutAttr(row_major_strides(memref.shape))
    return MemRefType(
        memref.shape, memref.element, True, None if row_major else linear_map(strided), memref.memory_space
    )


@rule("memref.extract_strided_metadata")
def _results_describe_source(op: Shape) -> None:
    source = memref_of(op, "source")
    inferred: list[Type] = [MemRefType((), source.element, memory_space=source.memory_space)]
    inferred += [INDEX] * (1 + 2 * source.rank)
    if op.result_types != inferred:
        raise not_as_inferred(op, *inferred)


@rule("memref.assume_alignment")
def _alignment_is_a_power_of_two(op: Shape) -> None:
    if op.value("alignment").bit_count() != 1:
        raise op.error("alignment must be power of 2", Code.ATTRIBUTE, "alignment")


@rule("memref.distinct_objects")
def _objects_pass_through(op: Shape) -> None:
    if op.operand_types != op.result_types:
        raise op.error("operand types and result types must match", Code.TYPE_MISMATCH)
    if not op.operand_types:
        raise op.error("expected at least one operand", Code.OPERAND)
