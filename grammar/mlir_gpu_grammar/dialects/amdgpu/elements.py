"""How wide and how many the elements of a scalar or vector are."""

from __future__ import annotations

from ...ir.types import FloatType, IntegerType, Type, VectorType, element_of


def element_width(type_: Type) -> int:
    """0 for a type without a fixed width, which no rule accepts."""
    element = element_of(type_) if isinstance(type_, VectorType) else type_
    return element.width if isinstance(element, IntegerType | FloatType) else 0


def length(type_: Type) -> int:
    return type_.element_count if isinstance(type_, VectorType) else 1


def is_float(type_: Type, *widths: int) -> bool:
    """Whether the elements are floats, and of one of these widths if any are given."""
    element = element_of(type_)
    return isinstance(element, FloatType) and (not widths or element.width in widths)
