"""`gpu.func` and `gpu.return`, and the `gpu.*` attributes that other dialects' modules and functions carry."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...document.tree import Operation
from ...hooks import attribute_rule, context_rule, op_parser, op_printer, rule
from ...ir.attributes import UNIT, TypeAttr
from ...ir.types import FunctionType, differ
from ...problems import Code
from ...syntax.form import OpForm
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Shape
from .. import functions
from . import attributions

CONTAINER_MODULE = "gpu.container_module"
_KERNEL_MARKS = ("gpu.kernel", "kernel")
_IN_THE_SYNTAX = {attributions.WORKGROUP_COUNT, "workgroup_attrib_attrs", "private_attrib_attrs"}
_SIZE_HINTS = ("gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size")


def _kernel_marks(function: OpForm) -> tuple[str, ...]:
    """The last is the one that the `kernel` keyword sets: a property in later versions of `gpu.func`."""
    return _KERNEL_MARKS if function.spec and "kernel" in function.spec.attributes else _KERNEL_MARKS[:1]


def is_kernel(function: OpForm) -> bool:
    return any(function.attributes.get(mark) is UNIT for mark in _kernel_marks(function))


@op_parser("gpu.func")
def _parse_func(parser: OpParser) -> None:
    parser.symbol_attribute()
    start = parser.position
    signature = functions.parse_signature(parser)
    if signature.inputs and not signature.arguments:
        raise parser.custom_error("gpu.func requires named arguments", start)
    parser.set_attribute("function_type", TypeAttr(FunctionType(signature.inputs, signature.results)))
    buffers = attributions.parse(parser, with_attributes=True)
    parser.flag_attribute("kernel", _kernel_marks(parser.shape)[-1])
    parser.attribute_dictionary(keyword=True)
    parser.regions["body"] = [parser.region(signature.arguments + buffers)]


@op_printer("gpu.func")
def _print_func(printer: OpPrinter) -> str:
    form, body = printer.form, printer.regions[0]
    buffers = attributions.text(printer, body.arguments[len(form.value("function_type").inputs) :])
    elsewhere = {*functions.SIGNATURE_ATTRIBUTES, *_IN_THE_SYNTAX, *_kernel_marks(form)}
    return (
        f" {functions.signature_text(printer)}{buffers}{' kernel' * is_kernel(form)}"
        f"{printer.attribute_dictionary(elsewhere, keyword=True)} {body.text(entry_label=False)}"
    )


@rule("gpu.func")
def _signature(op: Shape) -> None:
    if not isa(op.attributes.get("sym_name"), "#string"):
        raise op.error("requires string attribute 'sym_name'", Code.ATTRIBUTE)
    functions.check_signature_attributes(op)
    if is_kernel(op) and op.value("function_type").results:
        raise op.error("expected void return type for kernel function", Code.RESULT)


@context_rule("gpu.func")
def _body_matches_signature(op: Operation) -> None:
    inputs, entry = op.shape.value("function_type").inputs, op.regions[0].first_block
    if entry is None:
        raise op.error("expected body with at least one block", Code.REGION)
    if entry.shape and entry.shape.invalid:
        return
    types, least = entry.argument_types, len(inputs) + attributions.workgroup_count(op.shape)
    if len(types) < least:
        raise op.error(f"expected at least {least} arguments to body region", Code.REGION)
    for number, (wanted, found) in enumerate(zip(inputs, types, strict=False)):
        if differ(wanted, found):
            message = f"expected body region argument #{number} to be of type '{wanted}', got '{found}'"
            raise op.error(message, Code.TYPE_MISMATCH)
    attributions.check(op, types[len(inputs) :])


@context_rule("gpu.return")
def _return_matches_function(op: Operation) -> None:
    function = op.parent
    if not function or function.name != "gpu.func" or not function.shape.sound:
        return
    results, given = function.shape.value("function_type").results, op.shape.operand_types
    if len(given) != len(results):
        raise op.error(f"expected {len(results)} result operands", Code.OPERAND, "operands")
    for number, (found, wanted) in enumerate(zip(given, results, strict=True)):
        if differ(found, wanted):
            message = f"unexpected type `'{found}'' for operand #{number}"
            raise op.error(message, Code.TYPE_MISMATCH, op.shape.uses[number].span)


@attribute_rule("gpu")
def _dialect_attribute(op: Shape, name: str) -> None:
    if name in _SIZE_HINTS:
        if not isa(op.attributes[name], "#i32 array"):
            raise op.error(f"{name} must be a dense i32 array", Code.ATTRIBUTE, name)
        if len(op.value(name)) != 3:
            raise op.error(f"{name} must contain exactly 3 elements", Code.ATTRIBUTE, name)
    elif name == CONTAINER_MODULE and op.attributes[name] is UNIT and op.name != "builtin.module":
        raise op.plain_error(f"expected '{name}' attribute to be attached to 'builtin.module'", Code.ATTRIBUTE, name)
