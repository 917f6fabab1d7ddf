"""GPU instructions that no function holds."""

from __future__ import annotations

from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..program import Module
from ..registry import checks_module, warning

_GPU_OPS = ("nvvm.*", "rocdl.*", "gpu.*", "nvgpu.*", "amdgpu.*", "llvm.call_intrinsic", "llvm.inline_asm")


@checks_module
def _outside_function(module: Module) -> Iterator[Finding]:
    if module.unit.section.is_excerpt:
        return
    for member in module.members:
        checkpoint()
        for op in () if _may_hold_code(member.op) else member.ops(*_GPU_OPS):
            is_instruction = op.shape.sound and op.shape.symbol is None and not op.has_trait("Terminator")
            if is_instruction and not any(map(_may_hold_code, op.ancestors())):
                message = f"no function holds '{op.name}', so it cannot be translated; move it into one"
                yield warning(op, Code.OUTSIDE_FUNCTION, message)


def _may_hold_code(op: Operation) -> bool:
    return op.shape.spec is None or op.shape.opaque or op.has_trait("Function") or op.name == "gpu.launch"
