from __future__ import annotations

from ...ir import LoweringError, Op
from ..builder import Builder, operands, optional_operand, translates
from ..values import i32


@translates("nvvm.barrier0", "nvvm.barrier")
def _barrier(builder: Builder, op: Op) -> None:
    if op.form.has("reductionOp"):
        raise LoweringError("mlir-gpu has no lowering for a barrier with a reduction")
    threads, aligned = operands(op, "numberOfThreads"), op.form.value("aligned") in (None, True)
    name = f"llvm.nvvm.barrier.cta.sync{'.aligned' * aligned}.{'count' if threads else 'all'}"
    builder.intrinsic(name, [optional_operand(op, "barrierId") or i32(0), *threads])
