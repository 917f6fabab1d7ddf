"""The ops that become constants, and so write no instruction."""

from __future__ import annotations

from contextlib import suppress

from mlir_gpu_grammar.ir.llvm_types import POINTER, PointerType
from mlir_gpu_grammar.ir.types import VectorType

from ...ir import LoweringError, Op
from ...listing import Member
from ..builder import Builder, result_type, translates
from ..layout import DataLayout
from ..metadata import metadata_operand
from ..types import identifier
from ..validity import check_addressable
from ..values import Constant, Global, NullVector, Undefined, Val, from_attribute, zero

_INTERPOSABLE = ("weak", "linkonce", "common", "extern_weak")


@translates("llvm.mlir.constant")
def _constant(builder: Builder, op: Op) -> Val:
    return from_attribute(result_type(op), op.form.attributes["value"], builder.module)


@translates("llvm.mlir.undef", "llvm.mlir.poison")
def _undefined(_builder: Builder, op: Op) -> Val:
    return Undefined(result_type(op), op.name.removeprefix("llvm.mlir."))


@translates("llvm.mlir.zero")
def _zero(builder: Builder, op: Op) -> Val:
    type_ = result_type(op)
    if isinstance(type_, VectorType) and isinstance(type_.element, PointerType) and builder.since("2026-08"):
        return NullVector(type_)
    return zero(type_)


@translates("llvm.mlir.none")
def _none(_builder: Builder, op: Op) -> Val:
    return Constant(result_type(op), "none")


@translates("llvm.mlir.addressof")
def _address(builder: Builder, op: Op) -> Val:
    name, type_ = op.form.value("global_name"), result_type(op)
    if not (symbol := builder.module.symbol(name)):
        return Constant(type_, identifier("@", name))
    check_addressable(symbol.form)
    form, size, alignment = symbol.form, 0, symbol.form.value("alignment")
    linkage, variable = form.value("linkage"), form.name == "llvm.mlir.global"
    if variable:
        with suppress(LoweringError):  # an opaque type has no size
            size, alignment = _extent(builder.module.layout, symbol)
    direct = form.name != "llvm.mlir.alias"
    return Global(
        type_,
        identifier("@", name),
        size * (linkage != "extern_weak"),
        alignment or 1,
        never_null=direct and linkage != "extern_weak" and type_ is POINTER,
        unique=direct
        and linkage not in _INTERPOSABLE
        and form.value("unnamed_addr") != "unnamed_addr"
        and (size > 0 or not variable),
    )


def _extent(layout: DataLayout, variable: Member) -> tuple[int, int]:
    """Its size, and the alignment that it is sure to get."""
    form = variable.form
    type_, linkage = form.value("global_type"), form.value("linkage")
    size = -(-layout.bits(type_) // 8)
    defined = linkage != "external" or form.has("value") or bool((variable.op or variable.source).regions[0].blocks)
    if form.value("alignment") or not defined or linkage not in ("external", "internal", "private"):
        return size, form.value("alignment") or layout.alignment(type_)
    return size, max(layout.alignment(type_, preferred=True), 16 * (size > 16))


@translates("llvm.dso_local_equivalent")
def _local_equivalent(builder: Builder, op: Op) -> Val:
    builder.module.symbol(op.form.value("function_name"))
    return Constant(result_type(op), f"dso_local_equivalent {identifier('@', op.form.value('function_name'))}")


@translates("llvm.mlir.metadata_as_value")
def _metadata(builder: Builder, op: Op) -> Val:
    return Val(result_type(op), metadata_operand(builder.module, op.form.attributes["metadata"]))
