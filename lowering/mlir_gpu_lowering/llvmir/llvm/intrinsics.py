"""The ops, of any dialect, whose catalog entry names their intrinsic; and `llvm.call_intrinsic`."""

from __future__ import annotations

import re
from typing import NoReturn

from mlir_gpu_grammar.ir.attributes import DialectAttr, TypedAttr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import Type

from ...ir import LimitError, LoweringError, Op
from ..builder import Builder, operands, result_type, translates
from ..facts import signature_of
from ..intrinsic_names import OTHER_TARGET, unmangled
from ..signatures import Mistyped, result_range, returned_type
from ..values import Number, Val, from_attribute
from .calls import bundles, result_prefix, with_attributes


def declared_intrinsic(builder: Builder, op: Op) -> Val:
    form, result = op.form, result_type(op)
    assert form.spec and form.spec.intrinsic
    name, overloaded_results, overloaded_operands, immediates = form.spec.intrinsic
    arguments = operands(op)[: len(op.operands) - len(op.named("op_bundle_operands"))]
    written = with_attributes(builder, op, arguments)
    for attribute, position in sorted(immediates.items(), key=lambda item: item[1]):
        arguments.insert(position, immediate(builder, op, attribute))
        written.insert(position, arguments[position].typed)
    several = isinstance(result, StructType) and len((signature_of(name) or ((),))[0]) != 1
    results = result.fields if several else (result,)  # type: ignore[attr-defined]
    if any(at >= len(results) for at in overloaded_results):
        raise LoweringError(f"{name} does not give '{result}'")
    overloads = [*(results[at] for at in overloaded_results), *(arguments[at].type for at in overloaded_operands)]
    prefix = result_prefix(builder, op) + _range(op, name, result)
    return builder.intrinsic(name, arguments, result, overloads, prefix, written, bundles(builder, op, name))


def _range(op: Op, intrinsic: str, claimed: Type) -> str:
    if not (op.form.has("range") and op.form.spec and "range" in op.form.spec.attributes):
        return ""
    bounds, signature = op.form.value("range"), signature_of(intrinsic)
    result = returned_type(signature, claimed, ()) if signature else claimed
    return result_range(bounds["type"], bounds["lower"], bounds["upper"], result)


def immediate(builder: Builder, op: Op, name: str) -> Val:
    """An attribute, or its default, as an argument. An enum gives its number."""
    attribute, value = op.form.attributes.get(name), op.form.value(name)
    if isinstance(attribute, TypedAttr):
        return from_attribute(attribute.type, attribute)
    assert op.form.spec
    constraint, catalog = op.form.spec.attributes[name].constraint, builder.module.catalog
    if isinstance(value, str | tuple):
        kind = f"#{attribute.name}" if isinstance(attribute, DialectAttr) else constraint.syntax
        wrapper = catalog.value(kind) if kind else None
        enum = next(iter(wrapper.parameters.values())).detail if wrapper else constraint.enum
        value = catalog.enum(enum).number(value)
    if not constraint.literal_type or not isinstance(value, int):
        raise LimitError(f"mlir-gpu has no lowering for its attribute '{name}'")
    return Number(constraint.literal_type, value)


@translates("llvm.call_intrinsic")
def _named_intrinsic(builder: Builder, op: Op) -> Val:
    name, arguments = _unmangled(builder, op.form.value("intrin")), operands(op, "args")
    written = with_attributes(builder, op, arguments)
    prefix, suffix = result_prefix(builder, op), bundles(builder, op, name)
    call = builder.intrinsic(name, arguments, result_type(op), None, prefix, written, suffix)
    if isinstance(call, Mistyped):
        raise LoweringError(f"{name} does not give '{result_type(op)}'")
    return call


@translates("llvm.intr.dbg.declare", "llvm.intr.dbg.value", "llvm.intr.dbg.label")
def _debug_info(_builder: Builder, _op: Op) -> None:
    """The preview leaves all debug information out."""


def _unmangled(builder: Builder, given: str) -> str:
    """What follows a known name is mangling, which is done afresh. A name that cannot be checked stays as it is."""
    if name := unmangled(given, version := builder.module.catalog.version):
        return name if signature_of(name, version) else given
    return given if re.match(OTHER_TARGET, given) else _unknown(given)


def _unknown(name: str) -> NoReturn:
    raise LoweringError(f"'{name}' is not an LLVM intrinsic")


@translates("llvm.intr.fake.use")
def _fake_use(builder: Builder, op: Op) -> None:
    builder.intrinsic("llvm.fake.use", operands(op))
