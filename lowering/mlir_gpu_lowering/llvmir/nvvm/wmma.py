"""The `nvvm.wmma.*` ops. Verification has left only the variants that have an intrinsic."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import geometry

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..values import Val
from .mma import type_suffix


def _call(builder: Builder, op: Op, variant: str) -> Val:
    m, n, k = geometry(op.form)
    return builder.intrinsic(f"llvm.nvvm.wmma.m{m}n{n}k{k}.{variant}", operands(op), result_type(op))


@translates("nvvm.wmma.load", "nvvm.wmma.store")
def _move(builder: Builder, op: Op) -> Val:
    value = op.form.value
    access = f"load.{value('frag')}" if op.results else "store.d"
    return _call(builder, op, f"{access}.{value('layout')}.stride.{value('eltype')}")


@translates("nvvm.wmma.mma")
def _product(builder: Builder, op: Op) -> Val:
    value = op.form.value
    element, accumulator = value("eltypeA"), value("eltypeB")
    types = type_suffix(element, element, accumulator, accumulator)
    return _call(builder, op, f"mma.{value('layoutA')}.{value('layoutB')}.{types}")
