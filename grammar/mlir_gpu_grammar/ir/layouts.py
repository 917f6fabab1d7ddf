"""The strides and offset that a memref's layout stands for."""

from __future__ import annotations

from functools import partial, reduce

from .affine import AffineExpr, Binary, Constant, Dimension, Symbol, combine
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


def has_identity_layout(memref: MemRefType) -> bool:
    """`strided<[1]>` stands for the identity map too, which no other strides do."""
    layout = memref.layout
    return (
        layout is None or layout is StridedLayoutAttr((1,)) or (isinstance(layout, AffineMapAttr) and layout.identity)
    )


def symbol_count(memref: MemRefType) -> int:
    """How many values an allocation must give for the layout."""
    layout = linear_map(memref.layout) if isinstance(memref.layout, StridedLayoutAttr) else memref.layout
    return layout.symbols if isinstance(layout, AffineMapAttr) and not layout.identity else 0


def linear_map(layout: StridedLayoutAttr) -> AffineMapAttr:
    """With a symbol for each dynamic number, and its terms in the order that MLIR simplifies them to."""
    symbols = 0
    numbers: list[AffineExpr] = []
    for number in (layout.offset, *layout.strides):
        numbers.append(Symbol(symbols) if number == DYNAMIC else Constant(number))
        symbols += number == DYNAMIC
    offset, *strides = numbers
    terms = [combine("*", Dimension(position), stride) for position, stride in enumerate(strides)]
    terms.insert(1 if layout.offset == DYNAMIC and DYNAMIC in layout.strides else len(terms), offset)
    return AffineMapAttr(len(strides), symbols, (reduce(partial(combine, "+"), terms),))


def row_major_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    """MLIR takes the strides outside an empty dimension for dynamic."""
    strides = [1]
    for size in reversed(shape):
        strides.append(times(strides[-1], size) if size else DYNAMIC)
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
