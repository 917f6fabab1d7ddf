"""The rules of loads, stores, gathers and scatters, with or without a mask."""

from __future__ import annotations

from ...hooks import rule
from ...ir.layouts import strides_of
from ...ir.types import DYNAMIC, MemRefType, ShapedType, VectorType
from ...problems import Code
from ...syntax.shape import Shape
from .dimensions import vector


def base_of(op: Shape) -> ShapedType:
    base = op.type("base")
    assert isinstance(base, ShapedType)
    return base


def moved_vector(op: Shape) -> tuple[str, VectorType]:
    """The vector that is stored or loaded, with the name that messages give it."""
    return ("valueToStore", vector(op, "valueToStore")) if op.has("valueToStore") else ("result", vector(op))


def check_index_count(op: Shape, name: str = "indices") -> None:
    if len(op.types(name)) != (rank := base_of(op).rank):
        raise op.error(f"requires {rank} indices", Code.OPERAND, name)


def _check_element(op: Shape) -> None:
    base, (name, moved) = base_of(op), moved_vector(op)
    if base.element is not moved.element:
        message = f"base and {name} element type should match"
        if op.since("2026-08"):
            message = f"base element type ('{base.element}') does not match {name} element type ('{moved.element}')"
        raise op.error(message, Code.TYPE_MISMATCH, "base")


def _check_forward_strides(op: Shape) -> None:
    layout = strides_of(base) if isinstance(base := base_of(op), MemRefType) else None
    if layout and any(DYNAMIC < stride < 0 for stride in layout.strides) and op.since("2026-08"):
        raise op.error("memref strides must be non-negative", Code.OPERAND, "base")


def _check_contiguous(op: Shape, since: str) -> None:
    """A vector of more than one element needs its elements side by side in memory."""
    base, moved = base_of(op), moved_vector(op)[1]
    layout = strides_of(base) if isinstance(base, MemRefType) else None
    contiguous = layout is not None and layout.strides[-1:] in ((), (1,))
    if not contiguous and (moved.scalable or moved.element_count != 1) and op.since(since):
        raise op.error("most minor memref dim must have unit stride", Code.OPERAND, "base")
    _check_forward_strides(op)


def _check_same_shape(op: Shape, other: str, noun: str) -> None:
    name, moved = moved_vector(op)
    if moved.shape != vector(op, other).shape:
        raise op.error(f"expected {name} {noun} to match {other} {noun}", Code.TYPE_MISMATCH, other)


def _check_pass_through(op: Shape) -> None:
    if op.has("pass_thru") and op.type("pass_thru") is not op.result_types[0]:
        raise op.error("expected pass_thru of same type as result type", Code.TYPE_MISMATCH, "pass_thru")


@rule("vector.load", "vector.store")
def _plain(op: Shape) -> None:
    base, (name, moved), loads = base_of(op), moved_vector(op), op.name == "vector.load"
    _check_contiguous(op, since="22")
    if base.rank < moved.rank:
        side, what = ("destination", "result vector") if loads else ("source", "vector to store")
        raise op.error(f"{side} memref has lower rank than the {what}", Code.TYPE_MISMATCH, "base")
    if isinstance(base.element, VectorType):
        if base.element is not moved:
            raise op.error(f"base memref and {name} vector types should match", Code.TYPE_MISMATCH, "base")
    elif base.element is not moved.element:
        raise op.error(f"base and {name} element type{'s' * loads} should match", Code.TYPE_MISMATCH, "base")
    check_index_count(op)


@rule("vector.maskedload", "vector.maskedstore")
def _masked(op: Shape) -> None:
    _check_contiguous(op, since="2026-08")
    _check_element(op)
    check_index_count(op)
    _check_same_shape(op, "mask", "shape")
    _check_pass_through(op)


@rule("vector.gather", "vector.scatter")
def _indexed(op: Shape) -> None:
    base = base_of(op)
    if not base.ranked:
        raise op.error("requires base to be a memref or ranked tensor type", Code.OPERAND, "base")
    _check_forward_strides(op)
    _check_element(op)
    check_index_count(op, "offsets")
    _check_same_shape(op, "indices", "dim")
    _check_same_shape(op, "mask", "dim")
    _check_pass_through(op)
    if op.has("alignment") and not isinstance(base, MemRefType) and op.since("2026-08"):
        raise op.error("alignment is only supported for memref bases, not tensor bases", Code.ATTRIBUTE, "alignment")


@rule("vector.expandload", "vector.compressstore")
def _packed(op: Shape) -> None:
    _check_contiguous(op, since="2026-08")
    _check_element(op)
    check_index_count(op)
    (name, moved), mask = moved_vector(op), vector(op, "mask")
    if moved.shape == mask.shape and moved.scalable != mask.scalable and op.since("2026-08"):
        raise op.error(f"expected {name} scalable dims to match mask scalable dims", Code.TYPE_MISMATCH, "mask")
    if moved.shape != mask.shape:
        if op.since("2026-08"):
            _check_same_shape(op, "mask", "shape")
        elif moved.shape[0] != mask.shape[0]:
            _check_same_shape(op, "mask", "dim")
    _check_pass_through(op)
