"""The rules of the ops that give the same elements another shape or type."""

from __future__ import annotations

from ...hooks import directive, rule
from ...ir.attributes import StridedLayoutAttr
from ...ir.interned import joined
from ...ir.layouts import row_major_strides, strides_of
from ...ir.types import MemRefType, Type, VectorType, element_of
from ...problems import Code
from ...syntax.op_parser import OpParser
from ...syntax.shape import Shape
from .dimensions import Extent, extents, minor_bits, vector, vector_of


@rule("vector.broadcast")
def _broadcast(op: Shape) -> None:
    source, result = op.type("source"), vector(op)
    if source is result.element:
        return
    if not isinstance(source, VectorType):
        raise op.error("source type is not a vector", Code.OPERAND, "source")
    if source.rank > result.rank:
        raise op.error("source rank higher than destination rank", Code.TYPE_MISMATCH, "source")
    for found, wanted in zip(extents(source), extents(result)[result.rank - source.rank :], strict=True):
        if found not in (wanted, Extent(1)):
            raise op.error(f"dimension mismatch ({found} vs. {wanted})", Code.TYPE_MISMATCH, "source")


@rule("vector.shape_cast")
def _shape_cast(op: Shape) -> None:
    source, result = vector(op, "source"), vector(op)
    if source.element is not result.element:
        message = "has different source and result element types"
        if op.since("2026-08"):
            message = (
                f"source element type ('{source.element}') does not match result element type ('{result.element}')"
            )
        raise op.error(message, Code.TYPE_MISMATCH, "source")
    for what, before, after in (
        ("elements", source.element_count, result.element_count),
        ("scalable dims", len(source.scalable), len(result.scalable)),
    ):
        if before != after:
            message = f"has different number of {what} at source ({before}) and result ({after})"
            raise op.error(message, Code.TYPE_MISMATCH, "source")


@rule("vector.bitcast")
def _bitcast(op: Shape) -> None:
    source, result = vector(op, "source"), vector(op)
    for at in range(source.rank - 1):
        if source.shape[at] != result.shape[at]:
            raise op.error(f"dimension size mismatch at: {at}", Code.TYPE_MISMATCH, "source")
    if minor_bits(source) != minor_bits(result):
        what = "minor 1-D vectors" if source.rank else "0-D vector element types"
        raise op.error(f"source/result bitwidth of the {what} must be equal", Code.TYPE_MISMATCH, "source")


@rule("vector.type_cast")
def _type_cast(op: Shape) -> None:
    source, result = op.type("memref"), op.result_types[0]
    assert isinstance(source, MemRefType)
    assert isinstance(result, MemRefType)
    if strides_of(source) is not StridedLayoutAttr(row_major_strides(source.shape)):
        raise op.error("expects operand to be a memref with identity layout", Code.OPERAND, "memref")
    if result.layout:
        raise op.error("expects result to be a memref with identity layout", Code.RESULT)
    if result.memory_space is not source.memory_space:
        raise op.error("expects result in same memory space", Code.RESULT)
    if element_of(source.element) is not element_of(result.element):
        raise op.error(f"expects result and operand with same underlying scalar type: '{result}'", Code.RESULT)
    if len({(*memref.shape, *(each.size for each in extents(memref.element))) for memref in (source, result)}) > 1:
        raise op.error(f"expects concatenated result and operand shapes to be equal: '{result}'", Code.RESULT)


@rule("vector.transpose")
def _transpose(op: Shape) -> None:
    source, result, permutation = vector(op, "vector"), vector(op), op.value("permutation")
    if source.rank != result.rank:
        raise op.error(f"vector result rank mismatch: {result.rank}", Code.RESULT)
    if len(permutation) != result.rank:
        raise op.error(f"transposition length mismatch: {len(permutation)}", Code.ATTRIBUTE, "permutation")
    for at, index in enumerate(permutation):
        if not 0 <= index < result.rank:
            raise op.error(f"transposition index out of range: {index}", Code.ATTRIBUTE, "permutation")
        if index in permutation[:at]:
            raise op.error(f"duplicate position index: {index}", Code.ATTRIBUTE, "permutation")
        if result.shape[at] != source.shape[index]:
            raise op.error(f"dimension size mismatch at: {index}", Code.TYPE_MISMATCH, "permutation")


@rule("vector.interleave")
def _interleave(op: Shape) -> None:
    source = vector(op, "lhs")
    *leading, last = extents(source) or [Extent(1)]
    if op.result_types[0] is not vector_of([*leading, last._replace(size=last.size * 2)], source.element):
        raise op.error("failed to verify that type of 'result' is double the width of the inputs", Code.TYPE_MISMATCH)


@directive("vector.SameType")
class _SameType:
    """In place of a relation, which would be checked before the rule's other conditions and not after them."""

    @staticmethod
    def parse(_parser: OpParser, type_: Type) -> tuple[Type]:
        return (type_,)

    @staticmethod
    def print(*_: object) -> str:
        return ""


@rule("vector.deinterleave")
def _deinterleave(op: Shape) -> None:
    assert op.spec
    source, (even, odd) = vector(op, "source"), op.result_types
    *leading, last = extents(source)
    if last.size % 2:
        failed = "the trailing dimension of the source vector has an even number of elements"
    elif even is not vector_of([*leading, last._replace(size=last.size // 2)], source.element):
        failed = "the trailing dimension of the results is half the width of source trailing dimension"
    elif odd is not even:
        failed = f"all of {{{joined(op.spec.results)}}} have same type"
    else:
        return
    raise op.error(f"failed to verify that {failed}", Code.TYPE_MISMATCH, "source")
