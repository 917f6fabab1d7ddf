"""The ops that take vectors apart and put them together: by element, by position, and by strided slice."""

from __future__ import annotations

from collections.abc import Sequence

from ... import limits
from ...hooks import directive, result_types, rule
from ...ir.types import DYNAMIC, UNKNOWN, Type, VectorType
from ...problems import Code
from ...syntax.form import OpForm
from ...syntax.op_parser import OpParser
from ...syntax.shape import Shape, Use
from ..index_lists import DynamicIndexList
from ..mismatches import not_as_inferred
from .dimensions import Extent, extents, vector, vector_of, vector_or_scalar

POISON_INDEX = -1

directive("vector.DynamicIndexList")(DynamicIndexList)


def _whole_vector(parser: OpParser, name: str, type_: Type) -> VectorType:
    constraint = (parser.spec.operands | parser.spec.results)[name].constraint
    if not isinstance(type_, VectorType) or not constraint.holds(type_):
        summary = constraint.summary
        if parser.environment.since("2026-08"):
            summary = summary.replace("any type", "any non-token type")
        message = f"custom op '{parser.shape.name}' '{name}' must be {summary}, but got '{type_}'"
        raise parser.shape.plain_error(message, Code.OPERAND)
    return type_


@directive("vector.OperandPerElement")
class _OperandPerElement:
    @staticmethod
    def parse(parser: OpParser, elements: Sequence[Use], type_: Type) -> tuple[list[Type]]:
        if type_.foreign:
            return ([UNKNOWN] * len(elements),)
        whole = _whole_vector(parser, next(iter(parser.spec.results)), type_)
        if whole.element_count != len(elements):
            raise parser.shape.plain_error(
                f"custom op '{parser.shape.name}' number of operands and types do not match: "
                f"got {len(elements)} operands and {whole.element_count} types",
                Code.OPERAND,
            )
        return ([whole.element] * len(elements),)

    @staticmethod
    def print(*_: object) -> str:
        return ""


@directive("vector.ResultPerElement")
class _ResultPerElement:
    @staticmethod
    def parse(parser: OpParser, type_: Type) -> tuple[list[Type]]:
        if type_.foreign:
            return ([UNKNOWN] * sum(binding.size for binding in parser.shape.bindings),)
        whole = _whole_vector(parser, "source", type_)
        if whole.element_count > limits.RESULTS:
            raise parser.shape.plain_error(limits.TOO_MANY_RESULTS, Code.LIMIT)
        return ([whole.element] * whole.element_count,)

    print = _OperandPerElement.print


def _check_bounds(op: Shape, shape: Sequence[int], dimension: str) -> None:
    for at, (index, size) in enumerate(zip(op.value("static_position"), shape, strict=False), 1):
        if index != DYNAMIC and not POISON_INDEX <= index < size:
            raise op.error(
                f"expected position attribute #{at} to be a non-negative integer smaller than the corresponding "
                f"{dimension}",
                Code.ATTRIBUTE,
                "static_position",
            )


def _is_0d(type_: Type) -> bool:
    return isinstance(type_, VectorType) and not type_.rank


@rule("vector.extract")
def _extract(op: Shape) -> None:
    source, result, position = vector(op, "source"), op.result_types[0], op.value("static_position")
    if _is_0d(result):
        raise op.plain_error("expected a scalar instead of a 0-d vector as the result type", Code.RESULT)
    if position.count(DYNAMIC) != len(op.types("dynamic_position")):
        raise op.error(
            "mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) "
            "-- this can only happen due to an incorrect fold/rewrite",
            at="static_position",
        )
    if len(position) > source.rank:
        raise op.error("expected position attribute of rank no greater than vector rank", at="static_position")
    _check_bounds(op, source.shape, "vector dimension or poison (-1)")
    inferred = vector_or_scalar(extents(source)[len(position) :], source.element)
    if result is inferred:
        return
    # MLIR 22 lets a vector of one element stand for that element, and the reverse.
    shapes = {tuple(extent.size for extent in extents(type_)) for type_ in (inferred, result)}
    if shapes != {(), (1,)} or op.since("2026-08"):
        raise not_as_inferred(op, inferred)


@rule("vector.insert")
def _insert(op: Shape) -> None:
    value, target, depth = op.type("valueToStore"), vector(op, "dest"), len(op.value("static_position"))
    if _is_0d(value):
        message = "expected a scalar instead of a 0-d vector as the source operand"
        raise op.plain_error(message, Code.OPERAND, "valueToStore")
    if depth > target.rank:
        raise op.error("expected position attribute of rank no greater than dest vector rank", at="static_position")
    if depth + len(extents(value)) != target.rank:
        ranks = "+ source rank to match" if isinstance(value, VectorType) else "to match the"
        raise op.error(f"expected position attribute rank {ranks} dest vector rank", at="static_position")
    _check_bounds(op, target.shape, "dest vector dimension")


def _integers(op: Shape, name: str) -> list[int]:
    return [element.value for element in op.value(name)]


def _confine(op: Shape, name: str, values: Sequence[int], least: int, limits: Sequence[int], what: str = "") -> None:
    for at, (value, limit) in enumerate(zip(values, limits, strict=False)):
        if not least <= value < limit:
            message = f"expected {what or name} dimension {at} to be confined to [{least}, {limit})"
            raise op.error(message, Code.ATTRIBUTE, name)


def _check_unit_strides(op: Shape) -> None:
    if set(_integers(op, "strides")) - {1}:
        raise op.error("expected strides to be confined to [1, 2)", Code.ATTRIBUTE, "strides")


def _check_whole_if_scalable(op: Shape, at: int, size: int, base: Extent) -> None:
    if base.scalable and size != base.size:
        raise op.error(
            f"expected size at idx={at} to match the corresponding base size from the input vector "
            f"({size} vs {base.size})"
        )


@rule("vector.extract_strided_slice")
def _extract_slice(op: Shape) -> None:
    source, offsets, sizes = vector(op, "source"), _integers(op, "offsets"), _integers(op, "sizes")
    if not len(offsets) == len(sizes) == len(op.value("strides")):
        raise op.error("expected offsets, sizes and strides attributes of same size", Code.ATTRIBUTE, "offsets")
    if len(offsets) > source.rank:
        raise op.error("expected offsets attribute of rank no greater than vector rank", Code.ATTRIBUTE, "offsets")
    ends = [size + 1 for size in source.shape]
    _confine(op, "offsets", offsets, 0, source.shape)
    _confine(op, "sizes", sizes, 1, ends)
    _check_unit_strides(op)
    _confine(op, "sizes", [*map(sum, zip(offsets, sizes, strict=True))], 1, ends, "sum(offsets, sizes)")
    expected = VectorType((*sizes, *source.shape[len(sizes) :]), source.element, True, source.scalable)
    if op.result_types[0] is not expected:
        raise op.error(f"expected result type to be '{expected}'", Code.RESULT)
    for at, (size, base) in enumerate(zip(sizes, extents(source), strict=False)):
        _check_whole_if_scalable(op, at, size, base)


@rule("vector.insert_strided_slice")
def _insert_slice(op: Shape) -> None:
    source, target, offsets = vector(op, "valueToStore"), vector(op, "dest"), _integers(op, "offsets")
    if len(offsets) != target.rank:
        raise op.error("expected offsets of same size as destination vector rank", Code.ATTRIBUTE, "offsets")
    if len(op.value("strides")) != source.rank:
        raise op.error("expected strides of same size as source vector rank", Code.ATTRIBUTE, "strides")
    if (leading := target.rank - source.rank) < 0:
        raise op.error("expected source rank to be no greater than destination rank", at="valueToStore")
    _confine(op, "offsets", offsets, 0, target.shape)
    _check_unit_strides(op)
    # A dimension that the source lacks takes one element, which fits wherever its offset does.
    reach = [offset + size for offset, size in zip(offsets, (1,) * leading + source.shape, strict=True)]
    _confine(op, "offsets", reach, 1, [size + 1 for size in target.shape], "sum(offsets, source vector shape)")
    for at, (part, base) in enumerate(zip(extents(source), extents(target)[leading:], strict=True)):
        if part.scalable != base.scalable:
            raise op.error(f"mismatching scalable flags (at source vector idx={at})", at="valueToStore")
        _check_whole_if_scalable(op, at, part.size, base)


@rule("vector.scalable.extract", "vector.scalable.insert")
def _scalable_position(op: Shape) -> None:
    noun, part = ("source", vector(op, "valueToStore")) if op.has("dest") else ("result", vector(op))
    if op.value("pos") % 2**64 % part.element_count:
        raise op.error(f"failed to verify that position is a multiple of the {noun} length.", Code.ATTRIBUTE, "pos")


@result_types("vector.shuffle")
def _shuffled(op: OpForm) -> list[Type]:
    if not isinstance(first := op.type("v1"), VectorType):
        if isinstance(op, Shape) and not first.foreign and op.since("2026-08"):
            raise op.plain_error("expected vector type", Code.OPERAND, "v1")
        return [UNKNOWN]
    return [vector_of([Extent(max(1, len(op.value("mask") or ()))), *extents(first)[1:]], first.element)]


@rule("vector.shuffle")
def _shuffle(op: Shape) -> None:
    first, second, result, mask = vector(op, "v1"), vector(op, "v2"), vector(op), op.value("mask")
    if first.rank != second.rank or result.rank != max(1, first.rank):
        raise op.error("rank mismatch", Code.TYPE_MISMATCH, "v2")
    if not first.shape[1:] == second.shape[1:] == result.shape[1:]:
        raise op.error("dimension mismatch", Code.TYPE_MISMATCH, "v2")
    if len(mask) != result.shape[0]:
        raise op.error("mask length mismatch" if mask else "invalid mask length", Code.ATTRIBUTE, "mask")
    choices = first.shape[0] + second.shape[0] if first.rank else 2
    for at, index in enumerate(mask, 1):
        if not POISON_INDEX <= index < choices:
            raise op.error(f"mask index #{at} out of range", Code.ATTRIBUTE, "mask")
    if result is not (inferred := _shuffled(op)[0]):
        raise not_as_inferred(op, inferred)
