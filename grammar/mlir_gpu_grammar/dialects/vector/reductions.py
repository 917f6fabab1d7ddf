"""The ops that combine elements with a `kind`: reductions, scans and outer products."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import op_parser, op_printer, rule
from ...ir.interned import joined
from ...ir.types import UNKNOWN, Type, VectorType
from ...problems import Code
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Shape
from .dimensions import extents, vector, vector_of, vector_or_scalar


def combines(op: Shape) -> bool:
    """Whether the op's `kind` is defined for the elements of its result."""
    kind, result = op.value("kind"), op.result_types[0]
    element = result.element if isinstance(result, VectorType) else result
    if kind in ("add", "mul"):
        return isa(element, "integer", "index", "float")
    return isa(element, "float") if kind.endswith("f") else isa(element, "integer", "index")


def check_written_kind(op: Shape) -> None:
    """Hand-written syntax has its own message for a `kind` that is something else."""
    if (kind := op.attributes.get("kind")) and not kind.foreign and not isa(kind, "#vector.kind"):
        message = "expected 'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')"
        raise op.error(message, Code.ATTRIBUTE, "kind")


@rule("vector.reduction")
def _reduction(op: Shape) -> None:
    if (rank := vector(op, "vector").rank) > 1:
        raise op.error(f"unsupported reduction rank: {rank}", Code.OPERAND, "vector")
    if not combines(op) or isinstance(op.result_types[0], VectorType):
        message = f"unsupported reduction type ''{op.result_types[0]}'' for kind '{op.value('kind')}'"
        raise op.error(message, Code.ATTRIBUTE, "kind")


@rule("vector.multi_reduction")
def _multi_reduction(op: Shape) -> None:
    source, result, reduced = vector(op, "source"), op.result_types[0], op.value("reduction_dims")
    for at, dimension in enumerate(reduced):
        if not 0 <= dimension < source.rank and op.since("2026-11"):
            raise op.error(f"reduction dimension out of range: {dimension}", Code.ATTRIBUTE, "reduction_dims")
        if dimension in reduced[:at] and op.since("2026-11"):
            raise op.error(f"duplicate reduction dimension: {dimension}", Code.ATTRIBUTE, "reduction_dims")
    kept = [extent for at, extent in enumerate(extents(source)) if at not in reduced]
    if result is not vector_or_scalar(kept, source.element):
        message = f"destination type '{result}' is incompatible with source type '{source}'"
        raise op.error(message, Code.TYPE_MISMATCH, "reduction_dims")


@rule("vector.scan")
def _scan(op: Shape) -> None:
    source, initial, dimension = vector(op, "source"), vector(op, "initial_value"), op.value("reduction_dim")
    if dimension >= source.rank:
        message = f"reduction dimension {dimension} has to be less than {source.rank}"
        raise op.error(message, Code.ATTRIBUTE, "reduction_dim")
    if initial.rank != source.rank - 1:
        message = f"initial value rank {initial.rank} has to be equal to {source.rank - 1}"
        raise op.error(message, Code.TYPE_MISMATCH, "initial_value")
    if initial.shape != tuple(size for at, size in enumerate(source.shape) if at != dimension):
        raise op.error("incompatible input/initial value shapes", Code.TYPE_MISMATCH, "initial_value")
    if not combines(op):
        message = f"unsupported reduction type '{source.element}' for kind '{op.value('kind')}'"
        raise op.error(message, Code.ATTRIBUTE, "kind")


@op_parser("vector.outerproduct")
def _parse_outer_product(parser: OpParser) -> None:
    operands = parser.operands()
    parser.attribute_dictionary()
    left = parser.colon_type()
    parser.expect(",")
    right = parser.type()
    if len(operands) < 2:
        raise parser.shape.plain_error("custom op 'vector.outerproduct' expected at least 2 operands", Code.OPERAND)
    check_written_kind(parser.shape)
    result: Type = UNKNOWN
    if isinstance(left, VectorType) and not right.foreign:
        result = vector_of(extents(left)[:1] + extents(right)[:1], left.element)
    elif not left.foreign and not right.foreign:
        message = "custom op 'vector.outerproduct' expected vector type for operand #1"
        raise parser.shape.plain_error(message, Code.OPERAND, operands[0].span)
    parser.set_operands("lhs", operands[:1], [left])
    parser.set_operands("rhs", operands[1:2], [right])
    parser.set_operands("acc", operands[2:3], [result] * len(operands[2:3]))
    parser.typed[next(iter(parser.spec.results))] = [result]


@op_printer("vector.outerproduct")
def _print_outer_product(printer: OpPrinter) -> str:
    form, dictionary = printer.form, printer.attribute_dictionary()
    if form.has("acc") and not dictionary:  # with an accumulator, even the default kind is shown
        dictionary = f" {{kind = #vector.kind<{form.value('kind')}>}}"
    return f" {joined(printer.operands)}{dictionary} : {joined(form.operand_types[:2])}"


@rule("vector.outerproduct")
def _outer_product(op: Shape) -> None:
    left, right, result = vector(op, "lhs"), op.type("rhs"), vector(op)
    factors = {"lhs": left, "rhs": right} if isinstance(right, VectorType) else {"lhs": left}
    for number, (name, factor) in enumerate(factors.items(), 1):
        if factor.rank != 1:
            raise op.error(f"expected 1-d vector for operand #{number}", Code.OPERAND, name)
    if result.rank != len(factors):
        raise op.error(f"expected {len(factors)}-d vector result", Code.RESULT)
    for number, (name, factor) in enumerate(factors.items(), 1):
        if factor.shape[0] != result.shape[number - 1]:
            raise op.error(f"expected #{number} operand dim to match result dim #{number}", Code.TYPE_MISMATCH, name)
    if left.scalable and isinstance(right, VectorType) and not right.scalable:
        raise op.error("expected either both or only #2 operand dim to be scalable", Code.TYPE_MISMATCH, "lhs")
    if op.has("acc") and op.type("acc") is not result:
        raise op.error("expected operand #3 of same type as result type", Code.TYPE_MISMATCH, "acc")
    if not combines(op):
        raise op.error("unsupported outerproduct type", Code.ATTRIBUTE, "kind")
