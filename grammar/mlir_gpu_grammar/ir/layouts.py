"""The strides and offset that a memref's layout stands for."""

from __future__ import annotations

from .affine import AffineExpr, Binary, Constant, Dimension
from .attributes import AffineMapAttr, StridedLayoutAttr
from .types import DYNAMIC, MemRefType


def strides_of(memref: MemRefType) -> StridedLayoutAttr | None:
    """None where the layout is not a sum of strided dimensions."""
    if isinstance(memref.layout, StridedLayoutAttr):
        return memref.layout
    if memref.layout is None:
        return StridedLayoutAttr(row_major_strides(memref.shape))
    if not isinstance(memref.layout, AffineMapAttr) or len(memref.layout.results) != 1:
        return None
    terms = [0] * (memref.rank + 1)  # the last is the offset
    return StridedLayoutAttr(tuple(terms[:-1]), terms[-1]) if _collect(memref.layout.results[0], 1, terms) else None


def row_major_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    strides = [1]
    for size in reversed(shape):
        strides.append(times(strides[-1], size))
    return tuple(reversed(strides[:-1]))


def times(left: int, right: int) -> int:
    return DYNAMIC if DYNAMIC in (left, right) and left and right else left * right


def plus(left: int, right: int) -> int:
    return DYNAMIC if DYNAMIC in (left, right) else left + right


def _collect(expression: AffineExpr, factor: int, terms: list[int]) -> bool:
    match expression:
        case Binary("+", left, right):
            return _collect(left, factor, terms) and _collect(right, factor, terms)
        case Binary("*", left, right) if not left.symbolic:
            return _collect(left, times(factor, _value(right)), terms)
        case Dimension(position):
            terms[position] = plus(terms[position], factor)
        case _ if expression.symbolic:
            terms[-1] = plus(terms[-1], times(factor, _value(expression)))
        case _:
            return False
    return True


def _value(expression: AffineExpr) -> int:
    return expression.value if isinstance(expression, Constant) else DYNAMIC
