"""Fixes that add the missing step of a protocol."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from ...hazards.protocols.steps import Kind, steps_of
from ..edits import Edit
from .registry import Fault, Proposal, fixes

_COMMIT = "nvvm.wgmma.commit.group.sync.aligned"
_WAIT = "nvvm.wgmma.wait.group.sync.aligned 0"
_BEFORE = {
    Kind.WGMMA: "nvvm.wgmma.fence.aligned",
    Kind.COPY_WAIT: "nvvm.cp.async.commit.group",
    Kind.BULK_WAIT: "nvvm.cp.async.bulk.commit.group",
    Kind.CLUSTER_WAIT: "nvvm.cluster.arrive",
    Kind.WAVE_WAIT: "rocdl.s.barrier.signal id = -1",
}


@fixes(Code.WGMMA_WITHOUT_FENCE, Code.COPY_WITHOUT_COMMIT, Code.WAIT_WITHOUT_ARRIVE)
def _add_step_before(fault: Fault) -> Iterator[Proposal]:
    if isinstance(op := fault.node, Operation) and len(kinds := _kinds(op)) == 1 and kinds[0] in _BEFORE:
        text = _BEFORE[kinds[0]] + " {aligned}" * op.shape.has("aligned")
        # A commit just before a wait that leaves groups pending would be one of those.
        if kinds[0] not in (Kind.COPY_WAIT, Kind.BULK_WAIT) or not steps_of(op.shape)[0].number:
            yield _inserted(fault, op, [text])


@fixes(Code.WGMMA_WITHOUT_COMMIT, Code.WGMMA_WITHOUT_WAIT)
def _finish_product(fault: Fault) -> Iterator[Proposal]:
    """After the batch: the products, commits and waits that follow in the block, up to a use of this result."""
    if not isinstance(op := fault.node, Operation):
        return
    ops, names = op.block.operations, {value.name for value in op.results}
    last = at = ops.index(op)
    committed, waits = Kind.WGMMA_COMMIT in _kinds(op), False
    for later in ops[at + 1 :]:
        at, kinds = at + 1, _kinds(later)
        if Kind.WGMMA_WAIT in kinds:
            waits = not committed and not any(step.number for step in steps_of(later.shape))
            break
        if Kind.WGMMA in kinds or Kind.WGMMA_COMMIT in kinds:
            last, committed = at, Kind.WGMMA_COMMIT in kinds
        elif names.intersection(later.names):
            break
    if last + 1 < len(ops):
        yield _inserted(fault, ops[last + 1], [_COMMIT] * (not committed) + [_WAIT] * (not waits))


@fixes(Code.MIXED_CTA_GROUPS)
def _use_the_other_group(fault: Fault) -> Iterator[Proposal]:
    if written := re.search(r"\bcta_(?:group::)?([12])\b", fault.node.text):
        other = "2" if written[1] == "1" else "1"
        yield Proposal(f"Use CTA group {other}", fault.edits(written.span(1), other), 1)


def _kinds(op: Operation) -> list[Kind]:
    return [step.kind for step in steps_of(op.shape)]


def _inserted(fault: Fault, before: Operation, statements: list[str]) -> Proposal:
    at: Position = fault.document.range_of(before, (0, 0)).start
    lead = fault.document.buffer.lines[at.line][: at.column]
    gap = " " if lead.strip() else f"\n{lead}"
    title = "Add " + " and ".join(f"'{each}'" for each in statements)
    return Proposal(title, [Edit(Range(at, at), "".join(each + gap for each in statements))], 0.5)
