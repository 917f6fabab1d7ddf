"""The rules for the ops that take offsets, sizes and strides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce

from ...hooks import rule
from ...ir.attributes import StridedLayoutAttr
from ...ir.layouts import plus, strides_of, times
from ...ir.types import DYNAMIC, MemRefType
from ...problems import Code
from ...syntax.shape import Shape
from ..index_lists import check_index_list
from .types import check_same_element, check_same_space, memref_of

_LISTS = ("offsets", "sizes", "strides")


def _checked_lists(op: Shape, offset_count: int, rank: int) -> list[tuple[int, ...]]:
    """The constants of the three lists."""
    lists = [op.value(f"static_{name}") for name in _LISTS]
    for name, constants in zip(_LISTS, lists, strict=True):
        values, marks = len(op.types(name)), constants.count(DYNAMIC)
        if values != marks:
            raise op.plain_error(
                f"expected the number of '{name}' to match the number of dynamic entries in 'static_{name}' "
                f"({values} vs {marks})",
                Code.OPERAND,
                name,
            )
    lengths = dict(zip(_LISTS, map(len, lists), strict=True))
    for first, second in (("offsets", "sizes"), ("sizes", "strides")):
        one_offset = first == "offsets" and lengths[first] == offset_count == 1
        if lengths[first] != lengths[second] and not one_offset:
            raise op.plain_error(
                f"expected mixed {first} rank to match mixed {second} rank ({lengths[first]} vs {lengths[second]}) "
                "so the rank of the result type is well-formed.",
                Code.OPERAND,
                f"static_{first}",
            )
    for name, count in zip(_LISTS, (offset_count, rank, rank), strict=True):
        check_index_list(op, name.removesuffix("s"), count, f"static_{name}", name)
    for name, constants in zip(("offsets", "sizes"), lists, strict=False):
        if negative := [number for number in constants if DYNAMIC < number < 0]:
            message = f"expected {name} to be non-negative, but got {negative[0]}"
            raise op.plain_error(message, Code.OPERAND, f"static_{name}")
    return lists


@rule("memref.reinterpret_cast")
def _result_has_the_given_layout(op: Shape) -> None:
    result = memref_of(op, "result")
    offsets, sizes, strides = _checked_lists(op, 1, result.rank)
    check_same_space(op, "source", "result")
    check_same_element(op, "source")
    layout = strides_of(result)
    assert layout
    parts = (("size", sizes, result.shape), ("offset", offsets, (layout.offset,)), ("stride", strides, layout.strides))
    for noun, given, typed in parts:
        for dimension, (wanted, found) in enumerate(zip(given, typed, strict=True)):
            if wanted != found and (found != DYNAMIC or op.since("2026-11")):
                where = f" in dim = {dimension}" * (noun != "offset")
                message = f"expected result type with {noun} = {_spelled(wanted)} instead of {_spelled(found)}{where}"
                raise op.plain_error(message, Code.TYPE_MISMATCH, f"static_{noun}s")


def _spelled(number: int) -> str:
    return "dynamic" if number == DYNAMIC else str(number)


@rule("memref.subview")
def _result_is_the_slice(op: Shape) -> None:
    source, result = memref_of(op, "source"), memref_of(op, "result")
    offsets, sizes, strides = _checked_lists(op, source.rank, source.rank)
    check_same_space(op, "base memref", "subview")
    if not (base := strides_of(source)):
        raise op.plain_error(f"base type '{source}' is not strided", Code.OPERAND, "source")
    offset = reduce(plus, map(times, offsets, base.strides), base.offset)
    layout = StridedLayoutAttr(tuple(map(times, base.strides, strides)), offset)
    expected = MemRefType(sizes, source.element, True, layout, source.memory_space)
    mismatch = f"type to be '{expected}' or a rank-reduced version. (mismatch of result "
    if result.rank > expected.rank:
        wanted = "rank to be smaller or equal to the source rank"
    elif dropped_by_size(sizes, result.shape) is None:
        wanted = f"{mismatch}sizes)"
    elif result.element is not source.element:
        wanted = f"element type to be '{source.element}'"
    elif not _layout_survives(op, sizes, layout, result):
        wanted = f"{mismatch}layout)"
    else:
        return _check_bounds(op, source.shape, offsets, sizes, strides)
    raise op.plain_error(f"expected result {wanted}, but got '{result}'", Code.TYPE_MISMATCH)


def dropped_by_size(sizes: Sequence[int], reduced: Sequence[int]) -> set[int] | None:
    """The unit dimensions that `reduced` leaves out, as far right as they can be."""
    dropped: set[int] = set()
    for at, size in enumerate(sizes):
        kept = at - len(dropped)
        if kept == len(reduced) or reduced[kept] != size:
            dropped.add(at)
    fits = len(sizes) - len(dropped) == len(reduced) and all(sizes[at] == 1 for at in dropped)
    return dropped if fits else None


def _dropped_by_stride(sizes: Sequence[int], strides: Sequence[int], reduced: Sequence[int]) -> set[int] | None:
    """Where only some unit dimensions go, those whose strides the result lacks."""
    units = [at for at, size in enumerate(sizes) if size == 1]
    if len(sizes) - len(units) == len(reduced):
        return set(units)
    missing, dropped = Counter(strides) - Counter(reduced), set()
    for at in units:
        if missing[strides[at]]:
            missing[strides[at]] -= 1
            dropped.add(at)
    return dropped if len(sizes) - len(dropped) == len(reduced) else None


def _layout_survives(op: Shape, sizes: Sequence[int], full: StridedLayoutAttr, result: MemRefType) -> bool:
    found = strides_of(result)
    if not found or found.offset != full.offset:
        return False
    dropped = _dropped_by_stride(sizes, full.strides, found.strides)
    telling = any(stride != DYNAMIC for stride in (*full.strides[:-1], *found.strides[:-1]))
    if (dropped is None or not telling) and op.since("2026-08"):
        dropped = dropped_by_size(sizes, result.shape)
    return dropped is not None and found.strides == tuple(s for at, s in enumerate(full.strides) if at not in dropped)


def _check_bounds(op: Shape, *columns: Sequence[int]) -> None:
    for dimension, (extent, offset, size, stride) in enumerate(zip(*columns, strict=True)):
        if DYNAMIC in (extent, offset):
            continue
        if offset >= extent:
            message = f"offset {dimension} is out-of-bounds: {offset} >= {extent}"
            raise op.plain_error(message, Code.OPERAND, "static_offsets")
        if DYNAMIC not in (size, stride) and (last := offset + (size - 1) * stride) >= extent:
            message = f"slice along dimension {dimension} runs out-of-bounds: {last} >= {extent}"
            raise op.plain_error(message, Code.OPERAND, "static_sizes")
