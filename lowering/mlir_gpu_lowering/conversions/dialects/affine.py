from __future__ import annotations

from functools import reduce

from mlir_gpu_grammar.ir.affine import AffineExpr, Binary, Constant, Dimension, Symbol
from mlir_gpu_grammar.ir.attributes import AffineMapAttr
from mlir_gpu_grammar.ir.types import INDEX

from ...ir import LoweringError, Op, Value
from ..converter import Converter, Values, converts

_OPERATORS = {"+": "arith.addi", "*": "arith.muli", "floordiv": "arith.floordivsi", "ceildiv": "arith.ceildivsi"}


def evaluate(converter: Converter, map_: AffineMapAttr, operands: Values) -> list[Value]:
    """The map's results, for its dimensions followed by its symbols."""

    def value_of(expression: AffineExpr) -> Value:
        match expression:
            case Constant(number):
                return converter.constant(INDEX, number)
            case Dimension(position):
                return operands[position]
            case Symbol(position):
                return operands[map_.dimensions + position]
            case Binary("mod" | "floordiv" | "ceildiv" as operator, _, Constant(number)) if number <= 0:
                raise LoweringError(f"the right side of '{operator}' must be positive, but is {number}")
            case Binary("mod", left, right):
                return _modulo(converter, value_of(left), value_of(right))
        assert isinstance(expression, Binary)
        return converter.op(_OPERATORS[expression.operator], value_of(expression.left), value_of(expression.right))

    return list(map(value_of, map_.results))


def _modulo(converter: Converter, left: Value, right: Value) -> Value:
    """Never negative, unlike a remainder."""
    remainder = converter.op("llvm.srem", left, right)
    negative = converter.compare("slt", remainder, converter.constant(INDEX, 0))
    return converter.op("llvm.select", negative, converter.op("llvm.add", remainder, right), remainder, type=INDEX)


@converts("affine.apply", "affine.min", "affine.max")
def _apply(converter: Converter, op: Op) -> Value:
    map_ = op.form.attributes["map"]
    assert isinstance(map_, AffineMapAttr)
    combine = "arith.minsi" if op.name == "affine.min" else "arith.maxsi"
    return reduce(lambda left, right: converter.op(combine, left, right), evaluate(converter, map_, op.operands))
