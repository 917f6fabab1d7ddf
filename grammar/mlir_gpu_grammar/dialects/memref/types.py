"""What the rules of several memref ops ask of their types."""

from __future__ import annotations

from ...ir.types import DYNAMIC, MemRefType
from ...problems import Code
from ...syntax.shape import Shape


def memref_of(op: Shape, name: str) -> MemRefType:
    type_ = op.type(name)
    assert isinstance(type_, MemRefType)
    return type_


def check_dynamic_sizes(op: Shape, memref: MemRefType, operand: str) -> None:
    found, wanted = len(op.types(operand)), memref.shape.count(DYNAMIC)
    if found != wanted:
        raise op.error(f"incorrect number of dynamic sizes, has {found}, expected {wanted}", Code.OPERAND, operand)


def check_same_space(op: Shape, source_noun: str, result_noun: str) -> None:
    """Of the op's `source` and its result. Each op has its own words for the two."""
    source, result = _ends(op)
    if source.memory_space is not result.memory_space:
        raise op.plain_error(
            f"different memory spaces {_both(op, source_noun, result_noun)}", Code.TYPE_MISMATCH, "source"
        )


def check_same_element(op: Shape, source_noun: str) -> None:
    source, result = _ends(op)
    if source.element is result.element:
        return
    if op.since("2026-08"):
        message = f"source element type ('{source.element}') does not match result element type ('{result.element}')"
        raise op.error(message, Code.TYPE_MISMATCH, "source")
    raise op.plain_error(f"different element types {_both(op, source_noun, 'result')}", Code.TYPE_MISMATCH, "source")


def _ends(op: Shape) -> tuple[MemRefType, MemRefType]:
    result = op.result_types[0]
    assert isinstance(result, MemRefType)
    return memref_of(op, "source"), result


def _both(op: Shape, source_noun: str, result_noun: str) -> str:
    source, result = _ends(op)
    return f"specified for {source_noun} type '{source}' and {result_noun} memref type '{result}'"
