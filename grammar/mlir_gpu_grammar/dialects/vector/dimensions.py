"""Vector types taken apart into their dimensions, and built from them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ...ir.types import ComplexType, FloatType, IntegerType, Type, VectorType
from ...syntax.form import OpForm


class Extent(NamedTuple):
    size: int
    scalable: bool = False

    def __str__(self) -> str:
        return f"[{self.size}]" if self.scalable else str(self.size)


def extents(type_: Type) -> list[Extent]:
    """Empty for a scalar."""
    if not isinstance(type_, VectorType):
        return []
    return [Extent(size, at in type_.scalable) for at, size in enumerate(type_.shape)]


def vector_of(dimensions: Iterable[Extent], element: Type) -> VectorType:
    listed = list(dimensions)
    scalable = tuple(at for at, extent in enumerate(listed) if extent.scalable)
    return VectorType(tuple(extent.size for extent in listed), element, True, scalable)


def vector_or_scalar(dimensions: list[Extent], element: Type) -> Type:
    return vector_of(dimensions, element) if dimensions else element


def vector(op: OpForm, name: str | None = None) -> VectorType:
    """The type of an operand that its constraint makes a vector, or else of the result, whose name varies."""
    type_ = op.type(name) if name else op.result_types[0]
    assert isinstance(type_, VectorType)
    return type_


def minor_bits(type_: Type) -> int:
    """The size of a scalar or of a vector's innermost dimension, under MLIR's default data layout."""
    if isinstance(type_, VectorType):
        return minor_bits(type_.element) * (type_.shape[-1] if type_.shape else 1)
    if isinstance(type_, ComplexType):
        return 2 * minor_bits(type_.element)
    return type_.width if isinstance(type_, IntegerType | FloatType) else 64
