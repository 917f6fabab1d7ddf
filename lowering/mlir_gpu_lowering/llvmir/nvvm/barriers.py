"""The barriers of a CTA and of a cluster."""

from __future__ import annotations

from mlir_gpu_grammar.ir.llvm_types import VOID
from mlir_gpu_grammar.ir.types import I1, I32

from ...ir import Op
from ..builder import Builder, operand, operands, optional_operand, translates
from ..signatures import Mistyped
from ..values import Val, i32


def _barrier_id(op: Op) -> Val:
    return optional_operand(op, "barrierId") or i32(0)


def _aligned(op: Op) -> str:
    """MLIR 22 has only the aligned forms."""
    return ".aligned" * (op.form.value("aligned") in (None, True))


@translates("nvvm.barrier0", "nvvm.barrier", "nvvm.barrier.arrive", "nvvm.barrier.reduction")
def _barrier(builder: Builder, op: Op) -> Val | None:
    if op.form.has("reductionOp"):
        return _reduction(builder, op)
    threads, action = operands(op, "numberOfThreads"), "arrive" if op.name.endswith("arrive") else "sync"
    name = f"llvm.nvvm.barrier.cta.{action}{_aligned(op)}.{'count' if threads else 'all'}"
    builder.intrinsic(name, [_barrier_id(op), *threads])
    return Mistyped(I32, name, VOID) if op.results else None


def _reduction(builder: Builder, op: Op) -> Val:
    kind = op.form.value("reductionOp")
    vote = builder.compare("icmp", "ne", operand(op, "reductionPredicate"), i32(0), I1)
    name = f"llvm.nvvm.barrier.cta.red.{kind}{_aligned(op)}.all"
    return builder.cast("zext", builder.intrinsic(name, [_barrier_id(op), vote], I32 if kind == "popc" else I1), I32)


@translates("nvvm.cluster.arrive", "nvvm.cluster.arrive.relaxed", "nvvm.cluster.wait")
def _cluster_barrier(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"llvm.nvvm.barrier.{op.name.removeprefix('nvvm.')}{'.aligned' * op.form.has('aligned')}")
