"""Affine expressions, simplified as they are built."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import cached_property

from .interned import Interned

_FOLD: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda left, right: -(-left // right),
}


class AffineExpr(Interned):
    def leaves(self) -> Iterator[AffineExpr]:
        yield self

    @cached_property
    def symbolic(self) -> bool:
        return (
            self.left.symbolic and self.right.symbolic if isinstance(self, Binary) else not isinstance(self, Dimension)
        )


class Constant(AffineExpr):
    value: int

    def spell(self) -> str:
        return str(self.value)


class Dimension(AffineExpr):
    position: int

    def spell(self) -> str:
        return f"d{self.position}"


class Symbol(AffineExpr):
    position: int

    def spell(self) -> str:
        return f"s{self.position}"


class Binary(AffineExpr):
    operator: str
    left: AffineExpr
    right: AffineExpr

    def leaves(self) -> Iterator[AffineExpr]:
        yield from self.left.leaves()
        yield from self.right.leaves()

    def spell(self) -> str:
        if self.operator == "*" and self.right is Constant(-1):
            return f"-{_tight(self.left)}"
        if self.operator != "+":
            return f"{_tight(self.left)} {self.operator} {_tight(self.right)}"
        match self.right:
            case Constant(value) if value < 0:
                return f"{self.left} - {-value}"
            case Binary("*", term, Constant(-1)):
                return f"{self.left} - {_tight(term) if isinstance(term, Binary) and term.operator == '+' else term}"
            case Binary("*", term, Constant(value)) if value < 0:
                return f"{self.left} - {_tight(term)} * {-value}"
        return f"{self.left} + {self.right}"


def _tight(expression: AffineExpr) -> str:
    return f"({expression})" if isinstance(expression, Binary) else expression.text


def combine(symbol: str, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    commutes = symbol in "+*"
    if isinstance(left, Constant) and isinstance(right, Constant) and (commutes or right.value > 0):
        return Constant(_FOLD[symbol](left.value, right.value))
    if commutes and (isinstance(left, Constant) or (left.symbolic and not right.symbolic)):
        left, right = right, left
    if isinstance(right, Constant):
        if right.value == (symbol != "+"):
            return Constant(0) if symbol == "mod" else left
        if symbol == "*" and not right.value:
            return right
    if commutes and isinstance(left, Binary) and left.operator == symbol and isinstance(left.right, Constant):
        if isinstance(right, Constant):
            return combine(symbol, left.left, combine(symbol, left.right, right))
        return combine(symbol, combine(symbol, left.left, right), left.right)
    return Binary(symbol, left, right)


def negate(expression: AffineExpr) -> AffineExpr:
    return combine("*", expression, Constant(-1))
