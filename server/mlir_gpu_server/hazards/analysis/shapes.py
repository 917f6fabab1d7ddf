"""Groups a member's ops, so that a check asks once for all that are written alike."""

from __future__ import annotations

from collections import defaultdict

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.shape import Shape

from ..program import Member


def ops_by_shape(member: Member) -> dict[Shape, list[Operation]]:
    """For `Member.fact`."""
    groups: defaultdict[Shape, list[Operation]] = defaultdict(list)
    for ops in member.by_name.values():
        checkpoint()
        for op in ops:
            groups[op.shape].append(op)
    return groups
