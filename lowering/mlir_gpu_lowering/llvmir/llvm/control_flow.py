"""Terminators. The values that they pass become phis when the function is put together."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import DenseElementsAttr

from ...ir import Op
from ..builder import Builder, operand, operands, translates
from ..values import Number, i32


def _labels(builder: Builder, op: Op) -> list[str]:
    return [f"label {builder.labels[block]}" for block in op.successors]


def _weights(builder: Builder, op: Op) -> str:
    weights = op.form.value("branch_weights")
    return ", !prof " + builder.module.node('!"branch_weights"', *map(i32, weights)) if weights else ""


@translates("llvm.return")
def _return(builder: Builder, op: Op) -> None:
    builder.emit(f"ret {next(iter(operands(op)), 'void')}")


@translates("llvm.unreachable")
def _unreachable(builder: Builder, _op: Op) -> None:
    builder.emit("unreachable")


@translates("llvm.br")
def _branch(builder: Builder, op: Op) -> None:
    builder.emit(f"br {_labels(builder, op)[0]}")


@translates("llvm.cond_br")
def _conditional_branch(builder: Builder, op: Op) -> None:
    builder.emit(f"br {operand(op, 'condition')}, {', '.join(_labels(builder, op))}{_weights(builder, op)}")


@translates("llvm.switch")
def _switch(builder: Builder, op: Op) -> None:
    value, (default, *labels), cases = operand(op, "value"), _labels(builder, op), op.form.attributes.get("case_values")
    builder.emit(f"switch {value}, {default} [")
    for case, label in zip(cases.elements if isinstance(cases, DenseElementsAttr) else (), labels, strict=True):
        builder.emit(f"  {Number(value.type, case)}, {label}")
    builder.emit(f"]{_weights(builder, op)}")
