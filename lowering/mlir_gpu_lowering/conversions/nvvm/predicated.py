from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice

from mlir_gpu_grammar.ir.llvm_types import PointerType

from ...ir import Op, Value
from ..inline_ptx import build_ptx
from ..rewriter import Rewriter, pattern

_SHARED = PointerType(3)
_PREDICATED = {
    "nvvm.mbarrier.init": "mbarrier.init{shared}.b64 [%0], %1;",
    "nvvm.mbarrier.arrive.expect_tx": "mbarrier.arrive.expect_tx{shared}.b64 _, [%0], %1;",
}


def _shared_suffix(op: Op) -> str:
    return ".shared" * (op.operand("addr").type is _SHARED)


def _reads(op: Op) -> list[Value]:
    """All operands but the predicate, which comes last."""
    return op.operands[: len(op.operands) - len(op.named("predicate"))]


def _placeholders(numbers: Iterator[int], how_many: int, separator: str) -> str:
    return separator.join(f"%{number}" for number in islice(numbers, how_many))


@pattern("nvvm.inline_ptx")
def _inline_ptx(rewriter: Rewriter, op: Op) -> list[Value]:
    return build_ptx(rewriter, op, op.form.value("ptxCode"), op.named("readOnlyArgs"), op.named("readWriteArgs"))


@pattern(*_PREDICATED)
def _predicated_mbarrier(rewriter: Rewriter, op: Op) -> list[Value] | None:
    if not op.named("predicate"):
        return None
    return build_ptx(rewriter, op, _PREDICATED[op.name].format(shared=_shared_suffix(op)), _reads(op))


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
    return build_ptx(rewriter, op, "\n\t".join(lines), op.operands)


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
    return build_ptx(rewriter, op, f"{name} {operands};", _reads(op))
