"""The arith dialect: `select`'s syntax, constants, and which casts are allowed."""

from __future__ import annotations

from collections.abc import Callable

from ..catalog.predicates import booleans_like
from ..hooks import op_parser, op_printer, rule
from ..ir.attributes import DenseElementsAttr, ElementsAttr, FloatAttr, IntegerAttr
from ..ir.interned import joined
from ..ir.types import I1, INDEX, FloatType, IntegerType, ShapedType, TensorType, Type, VectorType, element_of
from ..problems import Code
from ..syntax.op_parser import ALL_OPERANDS, OpParser
from ..syntax.op_printer import OpPrinter
from ..syntax.shape import Shape
from .mismatches import incompatible_cast


@op_parser("arith.select")
def _parse_select(parser: OpParser) -> None:
    start, operands = parser.position, parser.operands()
    if len(operands) != 3:
        raise parser.custom_error("expected 3 operands", start) if operands else parser.error("expected operand")
    parser.attribute_dictionary()
    first = parser.colon_type()
    condition, result = (first, parser.type()) if parser.accept(",") else (I1, first)
    parser.set_operands(ALL_OPERANDS, operands, [condition, result, result])
    parser.typed["result"] = [result]


@op_printer("arith.select")
def _print_select(printer: OpPrinter) -> str:
    types = [type_ for type_ in printer.form.types("condition") if type_ is not I1] + printer.form.result_types
    return f" {joined(printer.operands)}{printer.attribute_dictionary()} : {joined(types)}"


@rule("arith.select")
def _select(op: Shape) -> None:
    condition, result = op.type("condition"), op.type("result")
    if condition is I1:
        return
    if not isinstance(result, VectorType | TensorType):
        message = f"expected condition to be a signless i1, but got '{condition}'"
        raise op.error(message, Code.TYPE_MISMATCH, "condition")
    if condition is not booleans_like(result):
        raise op.error(
            "expected condition type to have the same shape as the result type, "
            f"expected '{booleans_like(result)}', but got '{condition}'",
            Code.TYPE_MISMATCH,
            "condition",
        )


@rule("arith.constant")
def _constant(op: Shape) -> None:
    value, type_ = op.attributes["value"], op.type("result")
    element = element_of(type_)
    if isinstance(element, IntegerType) and element.signedness and (element is type_ or op.since("2026-08")):
        raise op.error("integer return type must be signless", Code.RESULT, "value")
    if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
        raise op.error("value must be an integer, float, or elements attribute", Code.ATTRIBUTE, "value")
    splat = isinstance(value, DenseElementsAttr) and len(value.value) == 1
    if isinstance(type_, VectorType) and type_.scalable and not splat:
        verb = "initializing" if op.since("2026-08") else "intializing"
        message = f"{verb} scalable vectors with elements attribute is not supported unless it's a vector splat"
        raise op.error(message, Code.ATTRIBUTE, "value")


def _width(type_: Type) -> int:
    assert isinstance(type_, IntegerType | FloatType)
    return type_.width


def one_is_index(source: Type, target: Type) -> bool:
    return (source is INDEX) != (target is INDEX)


# What each cast asks of its element types, beyond the kinds that its constraints already demand.
_CASTS: dict[str, Callable[[Type, Type], bool]] = {
    f"arith.{name}": test
    for names, test in {
        "extf extsi extui scaling_extf": lambda source, target: _width(source) < _width(target),
        "truncf trunci scaling_truncf": lambda source, target: _width(source) > _width(target),
        "bitcast": lambda source, target: _width(source) == _width(target),
        "convertf": lambda source, target: _width(source) == _width(target) and source is not target,
        "index_cast index_castui": one_is_index,
        "fptosi fptoui sitofp uitofp": lambda _source, _target: True,
    }.items()
    for name in names.split()
}


@rule(*_CASTS)
def _cast(op: Shape) -> None:
    source, target = op.type("in"), op.type("out")
    encodings = {type_.encoding for type_ in (source, target) if isinstance(type_, TensorType) and type_.ranked}
    same_kind = isinstance(source, ShapedType) == isinstance(target, ShapedType)
    if len(encodings) > 1 or not same_kind or not _CASTS[op.name](element_of(source), element_of(target)):
        raise incompatible_cast(op)
