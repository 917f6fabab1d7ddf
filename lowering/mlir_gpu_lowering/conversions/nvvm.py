"""The NVVM ops that become inline PTX, always or when they have a predicate."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice

from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import I32

from ..ir import Op, Value
from .inline_ptx import build_ptx
from .rewriter import Rewriter, pattern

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


@pattern("nvvm.wgmma.mma_async")
def _warpgroup_mma(rewriter: Rewriter, op: Op) -> list[Value]:
    value, shape = op.form.value, op.form.value("shape")
    registers = shape["n"] // (4 if value("typeD") == "f16" else 2)
    immediates = [int(value("scaleD") == "one")]
    if value("typeD") != "s32":
        immediates += (-1 if value(scale) == "neg" else 1 for scale in ("scaleA", "scaleB"))
    if value("typeA") in ("f16", "bf16"):  # the only types that can be transposed
        immediates += (int(value("layoutA") == "col"), int(value("layoutB") == "row"))
    first = 2 * registers  # after the outputs and the inputs tied to them
    pairs = "".join(f", %{first + at},  %{first + at + 1}" for at in range(3, len(immediates) + 1, 2))
    name = (
        f"wgmma.mma_async.sync.aligned.m{shape['m']}n{shape['n']}k{shape['k']}"
        f".{value('typeD')}.{value('typeA')}.{value('typeB')}{'.satfinite' * (value('satfinite') == 'satfinite')}"
    )
    ptx = (
        f"{{\n.reg .pred p;\nsetp.ne.b32 p, %{first + 2}, 0;\n"
        f"{name} {{{_placeholders(count(), registers, ', ')}}}, %{first}, %{first + 1}, p{pairs};\n}}\n"
    )
    reads = [op.operand("descriptorA"), op.operand("descriptorB"), *(rewriter.constant(I32, n) for n in immediates)]
    return build_ptx(rewriter, op, ptx, reads, accumulator=op.operand("inouts"))
