"""`nvvm.inline_ptx`, and the ops for which LLVM has no intrinsic, or none with a predicate."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice

from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import I1, I32

from ...ir import Op, Value
from ..inline_ptx import build_ptx
from ..rewriter import Rewriter, pattern

_SHARED = PointerType(3)
_PREDICATED = {
    "nvvm.mbarrier.init": "mbarrier.init{layout}{shared}.b64 [%0], %1;",
    "nvvm.mbarrier.arrive.expect_tx": "mbarrier.arrive.expect_tx{shared}.b64 _, [%0], %1;",
    "nvvm.prefetch": "prefetch.tensormap [%0];",
}
_LIST_THEIR_OPERANDS = ("nvvm.mbarrier.arrive.expect_tx", "nvvm.cp.async.bulk.tensor.shared.cluster.global")


def _shared_suffix(op: Op) -> str:
    return ".shared" * (op.operand("addr").type is _SHARED)


def _reads(op: Op) -> list[Value]:
    """All operands but the predicate, which comes last."""
    return op.operands[: len(op.operands) - len(op.named("predicate"))]


def _build(rewriter: Rewriter, op: Op, ptx: str) -> list[Value]:
    """MLIR passes an op's integer attributes too, even discardable ones, unless the op lists its operands itself."""
    lists_operands = op.name in _LIST_THEIR_OPERANDS or (
        op.name == "nvvm.mbarrier.init" and rewriter.catalog.since("2026-11")
    )
    attributes = [] if lists_operands else [op.form.attributes[name] for name in sorted(op.form.attributes)]
    integers = [-each.value if each.type is I1 else each.value for each in attributes if isinstance(each, IntegerAttr)]
    return build_ptx(rewriter, op, ptx, _reads(op), trailing=[rewriter.constant(I32, value) for value in integers])


def _placeholders(numbers: Iterator[int], how_many: int, separator: str) -> str:
    return separator.join(f"%{number}" for number in islice(numbers, how_many))


@pattern("nvvm.inline_ptx")
def _inline_ptx(rewriter: Rewriter, op: Op) -> list[Value]:
    ptx = op.form.value("ptxCode").partition("\0")[0]  # MLIR reads it as a C string
    return build_ptx(rewriter, op, ptx, op.named("readOnlyArgs"), op.named("readWriteArgs"))


@pattern(*_PREDICATED)
def _predicated(rewriter: Rewriter, op: Op) -> list[Value] | None:
    if not op.named("predicate"):
        return None
    ptx = _PREDICATED[op.name].format(layout=".layout::v1" * bool(op.form.value("layout")), shared=_shared_suffix(op))
    return _build(rewriter, op, ptx)


@pattern("nvvm.barrier.arrive")
def _arrive_at_barrier(rewriter: Rewriter, op: Op) -> list[Value] | None:
    if rewriter.catalog.since("2026-08"):
        return None
    return _build(rewriter, op, "bar.arrive %0, %1;" if op.named("barrierId") else "bar.arrive 0, %0;")


@pattern("nvvm.mbarrier.try_wait.parity")
def _wait_for_parity(rewriter: Rewriter, op: Op) -> list[Value]:
    lines = (
        "{",
        ".reg .pred       P1; ",
        "LAB_WAIT: ",
        f"mbarrier.try_wait.parity{_shared_suffix(op)}.b64 P1, [%0], %1, %2; ",
        "@P1 bra.uni DONE; ",
        "bra.uni     LAB_WAIT; ",
        "DONE: ",
        "}",
    )
    return _build(rewriter, op, "\n\t".join(lines))


@pattern("nvvm.cp.async.bulk.tensor.shared.cluster.global")
def _predicated_tensor_load(rewriter: Rewriter, op: Op) -> list[Value] | None:
    if not op.named("predicate"):
        return None
    rank, offsets, numbers = len(op.named("coordinates")), len(op.named("im2colOffsets")), count(2)
    name = f"cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes"
    operands = f"[%0], [%1, {{{_placeholders(numbers, rank, ',')}}} ], [%{next(numbers)}]"
    if offsets:
        name, operands = name + ".im2col", f"{operands},{{{_placeholders(numbers, offsets, ',')}}}"
    for operand, modifier in (("multicastMask", ".multicast::cluster"), ("l2CacheHint", ".L2::cache_hint")):
        if op.named(operand):
            name, operands = name + modifier, f"{operands}, %{next(numbers)}"
    return _build(rewriter, op, f"{name} {operands};")


@pattern("nvvm.cp.async.bulk.tensor.global.shared.cta")
def _predicated_tensor_store(rewriter: Rewriter, op: Op) -> list[Value] | None:
    if not op.named("predicate"):
        return None
    rank = len(op.named("coordinates"))
    operands = f"[%0, {{{_placeholders(count(2), rank, ', ')}}} ], [%1]"
    return _build(rewriter, op, f"cp.async.bulk.tensor.{rank}d.global.shared::cta.bulk_group {operands};")
