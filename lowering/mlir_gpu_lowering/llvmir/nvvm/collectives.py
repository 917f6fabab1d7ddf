"""Shuffles, votes and reductions among the threads of a warp."""

from __future__ import annotations

from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I1, I32

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..values import Val, i32


@translates("nvvm.shfl.sync")
def _shuffle(builder: Builder, op: Op) -> Val:
    form = op.form
    name = f"llvm.nvvm.shfl.sync.{form.value('kind')}.{form.type('val')}{'p' * form.has('return_value_and_is_valid')}"
    return builder.intrinsic(name, operands(op), result_type(op))


@translates("nvvm.vote.sync")
def _vote(builder: Builder, op: Op) -> Val:
    return builder.intrinsic(f"llvm.nvvm.vote.{op.form.value('kind')}.sync", operands(op), result_type(op))


@translates("nvvm.match.sync")
def _match(builder: Builder, op: Op) -> Val:
    kind = op.form.value("kind")
    name = f"llvm.nvvm.match.{kind}.sync.{op.form.type('val')}{'p' * (kind == 'all')}"
    return builder.intrinsic(name, operands(op), result_type(op))


@translates("nvvm.redux.sync")
def _reduce(builder: Builder, op: Op) -> Val:
    value = op.form.value
    name = f"llvm.nvvm.redux.sync.{value('kind')}{'.abs' * value('abs')}{'.NaN' * value('nan')}"
    return builder.intrinsic(name, operands(op), result_type(op))


@translates("nvvm.elect.sync")
def _elect(builder: Builder, op: Op) -> Val:
    lane_and_flag = builder.intrinsic("llvm.nvvm.elect.sync", operands(op) or [i32(-1)], StructType((I32, I1)))
    return builder.extract(lane_and_flag, [1], I1)
