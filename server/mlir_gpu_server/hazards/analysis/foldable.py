"""Whether a value may have become a constant by the time that LLVM sees it."""

from __future__ import annotations

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.document.tree import Operation, Value

_VARYING = ("nvvm", "rocdl", "nvgpu", "amdgpu", "gpu")
_READS = (".load", ".call", ".atomicrmw", ".inline_asm", ".call_intrinsic")
_MOST_STEPS = 64


def may_be_constant(value: Value | None) -> bool:
    """False only if it surely depends on an argument, on memory or on the hardware."""
    pending = [value]
    for _ in range(_MOST_STEPS):
        if not pending:
            break
        if not (each := pending.pop()):
            continue
        op = each.owner
        if not isinstance(op, Operation):
            if (holder := op.region.owner) and holder.shape.spec:
                return False
        elif op.shape.sound and not op.written_regions and not op.name.endswith((".dim", ".rank", ".extractvalue")):
            if dialect_of(op.name) in _VARYING or op.name.endswith(_READS):
                return False
            pending += (op.region.resolve(op.names[use.slot]) for use in op.shape.uses)
    return True
