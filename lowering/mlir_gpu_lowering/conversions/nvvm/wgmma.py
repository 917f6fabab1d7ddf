"""A warpgroup's asynchronous product, for which LLVM has no intrinsic."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import wgmma_accumulator_size
from mlir_gpu_grammar.ir.types import I32

from ...ir import Op, Value
from ..inline_ptx import build_ptx
from ..rewriter import Rewriter, pattern


@pattern("nvvm.wgmma.mma_async")
def _warpgroup_mma(rewriter: Rewriter, op: Op) -> list[Value]:
    value, shape = op.form.value, op.form.value("shape")
    registers = wgmma_accumulator_size(op.form)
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
        f"{name} {{{', '.join(f'%{at}' for at in range(registers))}}}, %{first}, %{first + 1}, p{pairs};\n}}\n"
    )
    reads = [op.operand("descriptorA"), op.operand("descriptorB"), *(rewriter.constant(I32, n) for n in immediates)]
    return build_ptx(rewriter, op, ptx, reads, accumulator=op.operand("inouts"))
