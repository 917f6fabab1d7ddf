"""Rules for calls: their callees, operand bundles and variadic types."""

from __future__ import annotations

from contextlib import suppress

from ...catalog.predicates import isa
from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.attributes import LocationAttr, StringAttr
from ...ir.llvm_types import VOID, LLVMFunctionType, PointerType
from ...problems import Code, InvalidError
from ...syntax.cursor import Cursor
from ...syntax.shape import Shape

_SHARED_CALL_RULES = "2026-11"  # from which `llvm.invoke` is checked like a call, in the words used for all dialects


@rule("llvm.call_intrinsic")
def _intrinsic_name(op: Shape) -> None:
    if not op.value("intrin").startswith("llvm."):
        raise op.error("intrinsic name must start with 'llvm.'", Code.ATTRIBUTE, "intrin")


@rule("llvm.call", "llvm.invoke", "llvm.call_intrinsic", "llvm.intr.assume")
def _one_tag_for_each_bundle(op: Shape) -> None:
    tags, bundles = op.value("op_bundle_tags") or (), len(op.value("op_bundle_sizes"))
    if not all(isinstance(tag, StringAttr) for tag in tags):
        raise op.plain_error("operand bundle tag must be a StringAttr", Code.ATTRIBUTE, "op_bundle_tags")
    if len(tags) != bundles:
        message = f"expected {bundles} operand bundle tags, but actually got {len(tags)}"
        raise op.plain_error(message, Code.ATTRIBUTE, "op_bundle_tags")


@rule("llvm.call", "llvm.invoke")
def _variadic_type_matches(op: Shape) -> None:
    if not (callee := op.value("var_callee_type")):
        return
    given = op.types("callee_operands")[not op.has("callee") :]
    mismatch = next((pair for pair in zip(callee.inputs, given, strict=False) if pair[0] is not pair[1]), None)
    if not callee.variadic:
        message = "expected var_callee_type to be a variadic function type"
    elif len(callee.inputs) > len(given):
        message = f"expected var_callee_type to have at most {len(given)} parameters"
    elif mismatch:
        message = "var_callee_type parameter type mismatch: '{}' != '{}'".format(*mismatch)
    elif not op.result_types and callee.result is not VOID:
        message = "expected var_callee_type to return void"
    elif op.result_types and op.result_types[0] is not callee.result:
        message = f"var_callee_type return type mismatch: '{callee.result}' != '{op.result_types[0]}'"
    else:
        return
    raise op.error(message, Code.TYPE_MISMATCH, "var_callee_type")


@rule("llvm.call", "llvm.invoke")
def _indirect_callee(op: Shape) -> None:
    if op.has("callee") or not (op.name == "llvm.call" or op.since(_SHARED_CALL_RULES)):
        return
    if not op.uses:
        raise op.error("must have either a `callee` attribute or at least an operand", Code.OPERAND)
    if not isinstance(type_ := op.operand_types[0], PointerType):
        raise op.error(f"indirect call expects a pointer as callee: '{type_}'", Code.OPERAND, op.uses[0].span)


@rule("llvm.inline_asm")
def _assembly_is_no_tail_call(op: Shape) -> None:
    if op.value("tail_call_kind") == "musttail":
        raise op.error("tail call kind 'musttail' is not supported by this operation", Code.ATTRIBUTE, "tail_call_kind")


@context_rule("llvm.call", "llvm.invoke")
def _call_matches_callee(op: Operation) -> None:
    call = op.shape
    if not call.has("callee") or not (op.name == "llvm.call" or op.since(_SHARED_CALL_RULES)):
        return
    name = call.value("callee")
    if not (callee := op.require_symbol("callee", f"'{name}' does not reference a symbol in the current scope")):
        return
    if callee.name not in ("llvm.func", "llvm.mlir.ifunc"):
        if callee.name == "llvm.mlir.alias" and op.since("2026-08"):
            return
        others = ", IFunc, or alias" if op.since("2026-08") else " or IFunc"
        raise op.error(f"'{name}' does not reference a valid LLVM function{others}", Code.UNDEFINED_SYMBOL, "callee")
    _check_debug_location(op, callee)
    type_ = callee.shape.value("function_type" if callee.name == "llvm.func" else "i_func_type")
    if not isinstance(type_, LLVMFunctionType):
        raise op.error(f"callee does not have a functional type: '{type_}'", Code.TYPE_MISMATCH, "callee")
    if type_.variadic and not call.has("var_callee_type"):
        raise op.error("missing var_callee_type attribute for vararg call", Code.ATTRIBUTE)
    checks = (_check_arguments, _check_result)
    for check in reversed(checks) if op.since(_SHARED_CALL_RULES) else checks:
        check(op, type_)


def _check_result(op: Operation, callee: LLVMFunctionType) -> None:
    results = op.shape.result_types
    if not results and callee.results:
        raise op.error("expected function call to produce a value", Code.RESULT)
    if results and not callee.results:
        raise op.error("calling function with void result must not produce values", Code.RESULT)
    if results and results[0] is not callee.result:
        raise op.error(f"result type mismatch: '{results[0]}' != '{callee.result}'", Code.TYPE_MISMATCH)


def _check_arguments(op: Operation, callee: LLVMFunctionType) -> None:
    given, wanted, shared = op.shape.types("callee_operands"), callee.inputs, op.since(_SHARED_CALL_RULES)
    if shared:
        fixed = op.shape.value("var_callee_type").inputs if op.shape.has("var_callee_type") else given
        if len(fixed) != len(wanted):
            message = f"incorrect number of operands for callee: expected {len(wanted)}, but got {len(fixed)}"
            raise op.error(message, Code.OPERAND)
    elif len(given) < len(wanted) or (len(given) > len(wanted) and not callee.variadic):
        which = "varargs callee (expecting at least" if callee.variadic else "callee (expecting"
        raise op.error(f"incorrect number of operands ({len(given)}) for {which}: {len(wanted)})", Code.OPERAND)
    for number, (found, expected) in enumerate(zip(given, wanted, strict=False)):
        if found is not expected:
            detail = (
                f": expected operand type '{expected}', but provided '{found}' for operand number {number}"
                if shared
                else f" for operand {number}: '{found}' != '{expected}'"
            )
            raise op.error(f"operand type mismatch{detail}", Code.TYPE_MISMATCH, op.shape.uses[number].span)


def _check_debug_location(op: Operation, callee: Operation) -> None:
    if not callee.written_regions or str(_location(op)) != "loc(unknown)":
        return
    caller = next((each for each in op.ancestors() if each.has_trait("Function")), None)
    if caller and _names_subprogram(_location(caller)) and _names_subprogram(_location(callee)):
        raise op.plain_error(
            "inlinable function call in a function with a DISubprogram location must have a debug location"
        )


def _location(op: Operation) -> object:
    """None if it is left out, or broken, which is reported elsewhere."""
    with suppress(InvalidError):
        return op.tail.location and Cursor(op.tail.location, op.region.section.readings.environment).attribute()
    return None


def _names_subprogram(part: object) -> bool:
    return (
        any(map(_names_subprogram, part.parts)) if isinstance(part, LocationAttr) else isa(part, "#llvm.di_subprogram")
    )
