from __future__ import annotations

from ..document.tree import Operation
from ..hooks import context_rule, directive, op_parser, op_printer, rule
from ..ir.attributes import Attribute, TypeAttr, string_attr
from ..ir.interned import joined
from ..ir.types import FunctionType, differ
from ..problems import Code
from ..syntax.op_parser import OpParser
from ..syntax.op_printer import OpPrinter
from . import functions

_CALL_ATTRIBUTES = ("arg_attrs", "res_attrs")
_IN_SIGNATURE = ("sym_visibility", "sym_name", "function_type")

rule("func.func")(functions.check_signature_attributes)
context_rule("func.func")(functions.check_entry_block)


@op_parser("func.func")
def _parse_func(parser: OpParser) -> None:
    if visibility := parser.optional_keyword(("public", "private", "nested")):
        parser.set_attribute("sym_visibility", string_attr(visibility))
    parser.symbol_attribute()
    signature = functions.parse_signature(parser)
    parser.set_attribute("function_type", TypeAttr(FunctionType(signature.inputs, signature.results)))
    _parse_other_attributes(parser)
    start = parser.position
    functions.parse_body(parser, signature.arguments)
    if "body" in parser.regions and parser.regions["body"][0].written is None and not signature.arguments:
        raise parser.custom_error("expected non-empty function body", start)


def _parse_other_attributes(parser: OpParser) -> None:
    start, attributes = parser.position, parser.shape.attributes
    written = {name: attributes.pop(name, None) for name in _IN_SIGNATURE}
    parser.attribute_dictionary(keyword=True)
    for name, value in written.items():
        if name in attributes:
            message = (
                f"'{name}' is an inferred attribute and should not be specified in the explicit attribute dictionary"
            )
            raise parser.custom_error(message, start)
        parser.set_attribute(name, value)


@op_printer("func.func")
def _print_func(printer: OpPrinter) -> str:
    head = " ".join(filter(None, (printer.form.value("sym_visibility"), functions.signature_text(printer))))
    attributes = printer.attribute_dictionary(functions.SIGNATURE_ATTRIBUTES | {"sym_visibility"}, keyword=True)
    return f" {head}{attributes}{functions.body_text(printer)}"


@directive("func.CallAttributes")
class _CallAttributes:
    """`arg_attrs = [...], res_attrs = [...]`, both optional, in either order."""

    @staticmethod
    def parse(parser: OpParser) -> tuple[Attribute | None, ...]:
        found: dict[str, Attribute] = {}

        def clause() -> None:
            if not (name := parser.optional_keyword(set(_CALL_ATTRIBUTES) - found.keys())):
                raise parser.custom_error("expected oilist clause after separator")
            parser.expect("=")
            found[name] = parser.attribute()

        if parser.peek_keyword() in _CALL_ATTRIBUTES:
            parser.separated(clause)
        return tuple(map(found.get, _CALL_ATTRIBUTES))

    @staticmethod
    def print(_printer: OpPrinter, *values: Attribute | None) -> str:
        return joined(f"{name} = {value}" for name, value in zip(_CALL_ATTRIBUTES, values, strict=True) if value)


@context_rule("func.func")
def _declaration_is_not_public(op: Operation) -> None:
    if not op.regions[0].block_count and op.shape.value("sym_visibility") in (None, "public"):
        raise op.error("symbol declaration cannot have public visibility")


@context_rule("func.return", "llvm.return")
def _return_matches_function(op: Operation) -> None:
    """From 2026-08 a function checks whatever returns from it."""
    if op.name != "func.return" and not op.since("2026-08"):
        return
    function = op.parent
    if not function or function.name != "func.func" or not function.shape.sound:
        return
    name, results, given = function.shape.symbol, function.shape.value("function_type").results, op.shape.operand_types
    if len(given) != len(results):
        raise op.error(f"has {len(given)} operands, but enclosing function (@{name}) returns {len(results)}")
    for number, (found, wanted) in enumerate(zip(given, results, strict=True)):
        if differ(found, wanted):
            raise op.plain_error(
                f"type of return operand {number} ('{found}') doesn't match function result type ('{wanted}') "
                f"in function @{name}",
                Code.TYPE_MISMATCH,
                op.shape.uses[number].span,
            )


@context_rule("func.call")
def _call_matches_callee(op: Operation) -> None:
    call = op.shape
    message = f"'{call.value('callee')}' does not reference a valid function"
    if not (callee := op.require_symbol("callee", message)):
        return
    if callee.name != "func.func":
        raise op.error(message, Code.UNDEFINED_SYMBOL, "callee")
    type_ = callee.shape.value("function_type")
    _check_count(op, "operand", len(type_.inputs), len(call.operand_types))
    for number, (wanted, found) in enumerate(zip(type_.inputs, call.operand_types, strict=True)):
        if wanted is not found:
            raise op.error(
                f"operand type mismatch: expected operand type '{wanted}', but provided '{found}' "
                f"for operand number {number}",
                Code.TYPE_MISMATCH,
                call.uses[number].span,
            )
    _check_count(op, "result", len(type_.results), len(call.result_types))
    for number, (wanted, found) in enumerate(zip(type_.results, call.result_types, strict=True)):
        if wanted is not found:
            raise op.error(f"result type mismatch at index {number}", Code.TYPE_MISMATCH)


def _check_count(call: Operation, noun: str, wanted: int, found: int) -> None:
    if wanted != found:
        counts = f": expected {wanted}, but got {found}" * call.since("2026-11")
        raise call.error(f"incorrect number of {noun}s for callee{counts}", Code(noun))


@context_rule("func.constant")
def _constant_matches_function(op: Operation) -> None:
    message = f"reference to undefined function '{op.shape.value('value')}'"
    if not (function := op.require_symbol("value", message)):
        return
    if function.name != "func.func":
        raise op.error(message, Code.UNDEFINED_SYMBOL, "value")
    if function.shape.value("function_type") is not op.shape.result_types[0]:
        raise op.error("reference to function with mismatched type", Code.TYPE_MISMATCH)
