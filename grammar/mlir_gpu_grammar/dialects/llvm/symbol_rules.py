"""Rules for the LLVM dialect's functions, and for the ops that refer to symbols."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, rule
from ...ir.llvm_types import VOID, LLVMFunctionType, PointerType
from ...problems import Code
from .. import functions

rule("llvm.func")(functions.check_signature_attributes)
context_rule("llvm.func")(functions.check_entry_block)

_ADDRESSABLE = ("llvm.mlir.global", "llvm.mlir.alias", "llvm.func", "llvm.mlir.ifunc")


@context_rule("llvm.return")
def _return_matches_function(op: Operation) -> None:
    function = next((each for each in op.ancestors() if each.name == "llvm.func"), None)
    if not function or not function.shape.sound:
        return
    expected = function.shape.value("function_type").result
    if expected is VOID:
        if op.shape.has("arg"):
            raise op.error("expected no operands", Code.OPERAND, "arg")
    elif not op.shape.has("arg"):
        raise op.error("expected 1 operand", Code.OPERAND)
    elif op.shape.type("arg") is not expected:
        raise op.error("mismatching result types", Code.TYPE_MISMATCH, "arg")


@context_rule("llvm.mlir.addressof")
def _address_of_a_global(op: Operation) -> None:
    message = (
        "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or 'llvm.mlir.ifunc'"
    )
    if not (target := op.require_symbol("global_name", message)):
        return
    if target.name not in _ADDRESSABLE:
        raise op.error(message, Code.UNDEFINED_SYMBOL, "global_name")
    if target.name == "llvm.mlir.global" and op.shape.type("res") is not PointerType(target.shape.value("addr_space")):
        raise op.error("pointer address space must match address space of the referenced global or alias")


@context_rule("llvm.call")
def _call_matches_callee(op: Operation) -> None:
    call = op.shape
    if not call.has("callee"):
        return
    name = call.value("callee")
    if not (callee := op.require_symbol("callee", f"'{name}' does not reference a symbol in the current scope")):
        return
    type_ = callee.shape.value("function_type" if callee.name == "llvm.func" else "i_func_type")
    if not isinstance(type_, LLVMFunctionType):
        raise op.error(f"'{name}' does not reference a valid LLVM function or IFunc", Code.UNDEFINED_SYMBOL, "callee")
    if type_.variadic and not call.has("var_callee_type"):
        raise op.error("missing var_callee_type attribute for vararg call", Code.ATTRIBUTE)
    _check_arguments(op, type_)
    if not call.result_types and type_.results:
        raise op.error("expected function call to produce a value", Code.RESULT)
    if call.result_types and not type_.results:
        raise op.error("calling function with void result must not produce values", Code.RESULT)
    if call.result_types and call.result_types[0] is not type_.result:
        raise op.error(f"result type mismatch: '{call.result_types[0]}' != '{type_.result}'", Code.TYPE_MISMATCH)


def _check_arguments(op: Operation, callee: LLVMFunctionType) -> None:
    given, wanted = op.shape.types("callee_operands"), callee.inputs
    if len(given) < len(wanted) or (len(given) > len(wanted) and not callee.variadic):
        which = "varargs callee (expecting at least" if callee.variadic else "callee (expecting"
        raise op.error(f"incorrect number of operands ({len(given)}) for {which}: {len(wanted)})", Code.OPERAND)
    for number, (found, expected) in enumerate(zip(given, wanted, strict=False)):
        if found is not expected:
            message = f"operand type mismatch for operand {number}: '{found}' != '{expected}'"
            raise op.error(message, Code.TYPE_MISMATCH, op.shape.uses[number].span)
