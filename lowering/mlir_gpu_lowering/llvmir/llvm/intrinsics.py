"""The ops, of any dialect, whose catalog entry names their intrinsic; and `llvm.call_intrinsic`."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import TypedAttr
from mlir_gpu_grammar.ir.llvm_types import StructType

from ...ir import LoweringError, Op
from ..attributes import range_attribute, words
from ..builder import Builder, operands, result_type, translates
from ..facts import signature_of
from ..values import Number, Val, from_attribute
from .calls import bundles, result_prefix, with_attributes


def declared_intrinsic(builder: Builder, op: Op) -> Val:
    form, result = op.form, result_type(op)
    assert form.spec and form.spec.intrinsic
    name, overloaded_results, overloaded_operands, immediates = form.spec.intrinsic
    arguments = operands(op)[: len(op.operands) - len(op.named("op_bundle_operands"))]
    written = with_attributes(builder, op, arguments)
    for attribute, position in sorted(immediates.items(), key=lambda item: item[1]):
        arguments.insert(position, _immediate(op, attribute))
        written.insert(position, arguments[position].typed)
    several = isinstance(result, StructType) and len((signature_of(name) or ((),))[0]) != 1
    results = result.fields if several else (result,)  # type: ignore[attr-defined]
    overloads = [*(results[at] for at in overloaded_results), *(arguments[at].type for at in overloaded_operands)]
    prefix = result_prefix(builder, op) + words(form.has("range") and range_attribute(form.value("range")))
    return builder.intrinsic(name, arguments, result, overloads, prefix, written, bundles(op))


def _immediate(op: Op, name: str) -> Val:
    attribute = op.form.attributes.get(name)
    if isinstance(attribute, TypedAttr):
        return from_attribute(attribute.type, attribute)
    assert op.form.spec
    type_ = op.form.spec.attributes[name].constraint.literal_type
    if attribute or not type_:
        raise LoweringError(f"mlir-gpu has no lowering for its attribute '{name}'")
    return Number(type_, op.form.value(name))


@translates("llvm.call_intrinsic")
def _named_intrinsic(builder: Builder, op: Op) -> Val:
    given = name = op.form.value("intrin")
    while "." in name and not signature_of(name):  # what follows a known name is mangling, which is done afresh
        name = name.rpartition(".")[0]
    signature = signature_of(name)
    if not signature or (name != given and "any" not in signature.results + signature.parameters):
        raise LoweringError(f"'{given}' is not a generic, NVVM or AMDGCN intrinsic of LLVM 22")
    arguments = operands(op, "args")
    written = with_attributes(builder, op, arguments)
    return builder.intrinsic(name, arguments, result_type(op), None, result_prefix(builder, op), written, bundles(op))


@translates("llvm.intr.dbg.declare", "llvm.intr.dbg.value", "llvm.intr.dbg.label")
def _debug_info(_builder: Builder, _op: Op) -> None:
    """The preview leaves all debug information out."""
