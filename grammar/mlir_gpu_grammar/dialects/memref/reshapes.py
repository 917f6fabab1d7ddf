"""The rules for the ops that regroup a memref's dimensions."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...hooks import rule
from ...ir.attributes import StridedLayoutAttr
from ...ir.layouts import has_identity_layout, row_major_strides, strides_of, times
from ...ir.types import DYNAMIC, MemRefType
from ...problems import Code, InvalidError
from ...syntax.shape import Shape
from .types import check_dynamic_sizes, memref_of


@rule("memref.reshape")
def _shape_gives_the_rank(op: Shape) -> None:
    source, result, length = memref_of(op, "source"), memref_of(op, "result"), memref_of(op, "shape").shape[0]
    if source.element is not result.element:
        message = "element types of source and destination memref types should be the same"
        raise op.error(message, Code.TYPE_MISMATCH, "source")
    for noun, memref in (("source", source), ("result", result)):
        if not has_identity_layout(memref):
            raise op.error(f"{noun} memref type should have identity affine map", at=noun)
    if result.ranked and length == DYNAMIC:
        message = "cannot use shape operand with dynamic length to reshape to statically-ranked memref type"
        raise op.error(message, Code.OPERAND, "shape")
    if not result.ranked and length != DYNAMIC and op.since("2026-11"):
        message = "cannot use shape operand with static length to reshape to unranked memref type"
        raise op.error(message, Code.OPERAND, "shape")
    if result.ranked and length != result.rank:
        raise op.error("length of shape operand differs from the result's memref rank", Code.OPERAND, "shape")


@rule("memref.expand_shape")
def _result_is_expanded(op: Shape) -> None:
    source, result = memref_of(op, "src"), memref_of(op, "result")
    if source.rank > result.rank:
        raise _wrong_direction(op, "an expansion", ">")
    groups = _checked_groups(op, source.shape, result.shape)
    inner = [row_major_strides(tuple(result.shape[at] for at in group)) for group in groups]
    strides = [times(outer, each) for outer, part in zip(_strided(source).strides, inner, strict=True) for each in part]
    _check_result(op, "expanded", strides if groups else [1] * result.rank)
    sizes, values = op.value("static_output_shape"), len(op.types("output_shape"))
    if len(sizes) != result.rank:
        raise op.error(
            f"expected number of static shape bounds to be equal to the output rank ({result.rank}) "
            f"but found {len(sizes)} inputs instead",
            Code.ATTRIBUTE,
            "static_output_shape",
        )
    if values != sizes.count(DYNAMIC):
        raise op.error(
            "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has "
            f"{sizes.count(DYNAMIC)} dynamic dims while output_shape has {values} values",
            Code.OPERAND,
            "output_shape",
        )
    if values != result.shape.count(DYNAMIC) and op.since("2026-08"):
        check_dynamic_sizes(op, result, "output_shape")
    for position, (typed, given) in enumerate(zip(result.shape, sizes, strict=True)):
        if typed not in (DYNAMIC, given):
            raise op.error(f"invalid output shape provided at pos {position}", Code.ATTRIBUTE, "static_output_shape")


@rule("memref.collapse_shape")
def _result_is_collapsed(op: Shape) -> None:
    source, result = memref_of(op, "src"), memref_of(op, "result")
    if source.rank < result.rank:
        raise _wrong_direction(op, "a collapse", "<")
    groups = _checked_groups(op, result.shape, source.shape)
    _check_result(op, "collapsed", [_collapsed_stride(op, source, group) for group in groups])


def _collapsed_stride(op: Shape, source: MemRefType, group: Sequence[int]) -> int:
    """The stride of a unit dimension means nothing, and a dynamic dimension may turn out to be one."""
    sizes, strides = source.shape, _strided(source).strides
    if not group:
        return 1
    innermost = next((at for at in reversed(group) if sizes[at] != 1), group[0])
    step = stride = strides[innermost] if sizes[innermost] != DYNAMIC or innermost == group[0] else DYNAMIC
    for at in reversed(group[1:]) if source.layout else ():
        step = times(step, sizes[at])
        if sizes[at - 1] != 1 and DYNAMIC not in (step, strides[at - 1]) and step != strides[at - 1]:
            raise op.error("invalid source layout map or collapsing non-contiguous dims", Code.OPERAND, "src")
    return stride


def _strided(memref: MemRefType) -> StridedLayoutAttr:
    layout = strides_of(memref)
    assert layout  # the catalog's constraint
    return layout


def _wrong_direction(op: Shape, noun: str, relation: str) -> InvalidError:
    before, after = memref_of(op, "src").rank, memref_of(op, "result").rank
    message = f"has source rank {before} and result rank {after}. This is not {noun} ({before} {relation} {after})."
    return op.error(message, Code.TYPE_MISMATCH, "src")


def _check_result(op: Shape, adjective: str, strides: Sequence[int]) -> None:
    source, result = memref_of(op, "src"), memref_of(op, "result")
    layout = None if has_identity_layout(source) else StridedLayoutAttr(tuple(strides), _strided(source).offset)
    expected = MemRefType(result.shape, source.element, True, layout, source.memory_space)
    if result is not expected:
        raise op.error(f"expected {adjective} type to be '{expected}' but found '{result}'", Code.TYPE_MISMATCH)


def _checked_groups(op: Shape, collapsed: Sequence[int], expanded: Sequence[int]) -> list[list[int]]:
    """For each collapsed dimension, the expanded ones that it stands for."""
    groups = [[index.value for index in group.value] for group in op.value("reassociation")]
    if not all(groups) and op.since("2026-11"):
        raise op.error("reassociation indices must not be empty", Code.ATTRIBUTE, "reassociation")
    if fault := _reassociation_fault(groups, collapsed, expanded):
        raise op.error(fault, Code.ATTRIBUTE, "reassociation")
    return groups


def _reassociation_fault(groups: Sequence[Sequence[int]], collapsed: Sequence[int], expanded: Sequence[int]) -> str:
    if len(groups) != len(collapsed):
        return f"invalid number of reassociation groups: found {len(groups)}, expected {len(collapsed)}"
    seen = 0
    for dimension, (group, size) in enumerate(zip(groups, collapsed, strict=True)):
        for index in group:
            if index != seen:
                return "reassociation indices must be contiguous"
            if index >= len(expanded):
                return f"reassociation index {index} is out of bounds"
            seen += 1
        sizes = [expanded[index] for index in group]
        if (size == DYNAMIC) != (DYNAMIC in sizes):
            return f"collapsed dim ({dimension}) must be dynamic if and only if reassociation group is dynamic"
        if size not in (DYNAMIC, math.prod(sizes)):
            return f"collapsed dim size ({size}) must equal reassociation group size ({math.prod(sizes)})"
    if not collapsed and any(size != 1 for size in expanded):
        return "rank 0 memrefs can only be extended/collapsed with/from ones"
    if collapsed and seen != len(expanded):
        return f"expanded rank ({len(expanded)}) inconsistent with number of reassociation indices ({seen})"
    return ""
