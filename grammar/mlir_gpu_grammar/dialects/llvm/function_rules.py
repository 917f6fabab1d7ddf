"""Rules for `llvm.func`, and for the `llvm.*` attributes on any function's arguments and results."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...document.tree import Operation
from ...hooks import context_rule, parameter_rule, rule
from ...ir.attributes import Attribute
from ...ir.llvm_types import VOID, is_llvm_compatible
from ...problems import Code
from ...syntax.shape import Shape
from .. import functions
from .branch_rules import check_exception_types
from .symbol_rules import check_comdat

# The kind of each attribute's value, and of the type that it may be attached to.
PARAMETER_ATTRIBUTES = {
    f"llvm.{name}": kinds
    for names, kinds in {
        "noalias readonly readnone writeonly nest nocapture nofree nonnull": ("a unit", "pointer"),
        "sret byval byref elementtype inalloca preallocated": ("a type", "pointer"),
        "signext zeroext": ("a unit", "integer"),
        "align dereferenceable dereferenceable_or_null": ("an integer", "pointer"),
        "alignstack": ("an integer", ""),
        "noundef inreg returned": ("a unit", ""),
    }.items()
    for name in names.split()
}
_KINDS = {"a unit": "#unit", "a type": "#type", "an integer": "#integer", "pointer": "!llvm.ptr", "integer": "integer"}
_ARGUMENTS_ONLY = {
    *("allocalign", "allocptr", "byval", "byref", "inalloca", "nest", "nocapture", "nofree", "preallocated"),
    *("readnone", "readonly", "returned", "alignstack", "sret", "writeonly"),
}

rule("llvm.func")(functions.check_signature_attributes)
context_rule("llvm.func")(functions.check_entry_block)


@context_rule("llvm.func")
def _function_attributes(op: Operation) -> None:
    function, linkage = op.shape, op.shape.value("linkage")
    if linkage == "common":
        raise op.error("functions cannot have 'common' linkage", Code.ATTRIBUTE, "linkage")
    check_comdat(op)
    if not op.regions[0].block_count:
        if linkage not in ("external", "extern_weak"):
            message = "external functions must have 'external' or 'extern_weak' linkage"
            raise op.error(message, Code.ATTRIBUTE, "linkage")
        if function.has(count := "function_entry_count") and op.since("2026-11"):
            raise op.error(f'external functions cannot have "{count}" attribute', Code.ATTRIBUTE, count)
        return
    if function.has("no_inline") and function.has("always_inline"):
        raise op.plain_error("no_inline and always_inline attributes are incompatible", Code.ATTRIBUTE, "always_inline")
    if function.has("optimize_none") and not function.has("no_inline"):
        raise op.error("with optimize_none must also be no_inline", Code.ATTRIBUTE, "optimize_none")
    check_exception_types(op)
    for number, type_ in enumerate(function.value("function_type").inputs):
        if not is_llvm_compatible(type_):
            raise op.error(f"entry block argument #{number} is not of LLVM type", Code.REGION)


@parameter_rule("llvm")
def _parameter_attribute(op: Shape, noun: str, position: int, name: str, value: Attribute) -> None:
    signature = op.value("function_type")
    type_ = (signature.inputs if noun == "argument" else signature.results)[position]
    value_kind, type_kind = PARAMETER_ATTRIBUTES.get(name, ("", ""))
    if noun == "result" and type_ is VOID:
        message = "cannot attach result attributes to functions with a void return"
    elif noun == "result" and name.removeprefix("llvm.") in _ARGUMENTS_ONLY:
        message = f'"{name}" is not a valid result attribute'
    elif value_kind and not isa(value, _KINDS[value_kind]) and not value.foreign:
        message = f'"{name}" should be {value_kind} attribute'
    # A type that LLVM lacks is yet to be converted, and may become anything.
    elif type_kind and not isa(type_, _KINDS[type_kind]) and not type_.foreign and is_llvm_compatible(type_):
        message = f'"{name}" attribute attached to non-{type_kind} LLVM type'
    else:
        return
    start = op.text.find(name)
    raise op.plain_error(message, Code.ATTRIBUTE, (start, start + len(name)) if start >= 0 else "")
