"""The syntax and rules that the branches of all dialects share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..ir.attributes import DenseElementsAttr, dense_attr, wrapped
from ..ir.interned import joined
from ..ir.types import Type, VectorType
from ..problems import Code
from ..syntax.op_parser import OpParser
from ..syntax.shape import Shape, Successor, Use


class Destination(NamedTuple):
    successor: Successor
    operands: list[Use]
    types: list[Type]


def parse_typed_operands(parser: OpParser, allow_empty: bool = True) -> tuple[list[Use], list[Type]]:
    """`(%a, %b : type, type)` or `()`."""
    parser.expect("(")
    operands, types = parser.operands(), []
    if operands or not allow_empty:
        parser.expect(":")
        types = parser.types()
    parser.expect(")")
    return operands, types


def parse_destination(parser: OpParser, allow_empty: bool = True) -> Destination:
    successor = parser.successor()
    return Destination(successor, *(parse_typed_operands(parser, allow_empty) if parser.peek("(") else ([], [])))


def destination_text(label: str, operands: Sequence[str], types: Sequence[Type]) -> str:
    return f"{label}({joined(operands)} : {joined(types)})" if operands else label


def columns(destinations: Sequence[Destination]) -> tuple[list[Successor], list[list[Use]], list[list[Type]]]:
    """As a directive returns a variadic successor, its operands and their types."""
    return [d.successor for d in destinations], [d.operands for d in destinations], [d.types for d in destinations]


def parse_case(parser: OpParser) -> tuple[int, Destination]:
    value = parser.integer()
    parser.expect(":")
    return value, parse_destination(parser, allow_empty=False)


def case_values(type_: Type, values: Sequence[int]) -> DenseElementsAttr | None:
    return (
        dense_attr(VectorType((len(values),), type_), [wrapped(type_, value) for value in values]) if values else None
    )


def case_texts(
    values: DenseElementsAttr | None,
    labels: Sequence[str],
    operands: Sequence[Sequence[str]],
    types: Sequence[Sequence[Type]],
) -> list[str]:
    cases = zip(values.elements if values else (), labels, operands, types, strict=True)
    return [f"{value}: {destination_text(label, names, typed)}" for value, label, names, typed in cases]


def check_case_values(op: Shape) -> None:
    values, flag, destinations = op.attributes.get("case_values"), op.operand_types[0], len(op.successors) - 1
    typed = values.type if isinstance(values, DenseElementsAttr) else VectorType((0,), flag)
    if typed.element is not flag:
        message = f"'flag' type ('{flag}') should match case value type ('{typed.element}')"
        raise op.error(message, Code.TYPE_MISMATCH, "case_values")
    if typed.element_count != destinations:
        message = (
            f"number of case values ({typed.element_count}) should match number of case destinations ({destinations})"
        )
        raise op.error(message, Code.BRANCH, "case_values")


def check_weights(op: Shape) -> None:
    weights, successors = op.value("branch_weights"), len(op.successors)
    if weights and len(weights) != successors:
        message = f"expects number of branch weights to match number of successors: {len(weights)} vs {successors}"
        raise op.plain_error(message, Code.ATTRIBUTE, "branch_weights")
    if weights and not any(weights):
        raise op.plain_error("branch weights cannot all be zero", Code.ATTRIBUTE, "branch_weights")
