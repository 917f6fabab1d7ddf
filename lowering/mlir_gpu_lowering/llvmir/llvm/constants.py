"""The ops that become constants, and so write no instruction."""

from __future__ import annotations

from ...ir import Op
from ..builder import Builder, result_type, translates
from ..types import identifier
from ..values import Constant, Undefined, Val, from_attribute, zero


@translates("llvm.mlir.constant")
def _constant(_builder: Builder, op: Op) -> Val:
    return from_attribute(result_type(op), op.form.attributes["value"])


@translates("llvm.mlir.undef", "llvm.mlir.poison")
def _undefined(_builder: Builder, op: Op) -> Val:
    return Undefined(result_type(op), op.name.removeprefix("llvm.mlir."))


@translates("llvm.mlir.zero")
def _zero(_builder: Builder, op: Op) -> Val:
    return zero(result_type(op))


@translates("llvm.mlir.none")
def _none(_builder: Builder, op: Op) -> Val:
    return Constant(result_type(op), "none")


@translates("llvm.mlir.addressof")
def _address(builder: Builder, op: Op) -> Val:
    builder.module.symbol(op.form.value("global_name"))
    return Constant(result_type(op), identifier("@", op.form.value("global_name")))
