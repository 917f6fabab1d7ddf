"""Fixes for launch bounds and register counts."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from .registry import Fault, Proposal, fixes

_IMPLIED_BY = {"nvvm.maxntid": "nvvm.reqntid", "nvvm.cluster_max_blocks": "nvvm.cluster_dim"}


@fixes(Code.REGISTER_COUNT_DIRECTION)
def _reverse_action(fault: Fault) -> Iterator[Proposal]:
    if written := re.search(r"\b(in|de)crease\b", fault.node.text):
        other = "decrease" if written[1] == "in" else "increase"
        yield Proposal(f"Use '{other}'", fault.edits(written.span(), other), 1)


@fixes(Code.LAUNCH_BOUND_CONFLICT)
def _remove_upper_bound(fault: Fault) -> Iterator[Proposal]:
    """The exact size beside it says more."""
    if not isinstance(op := fault.node, Operation):
        return
    for most, exact in _IMPLIED_BY.items():
        if op.shape.has(most) and op.shape.has(exact):
            start, end = op.shape.span_of(most)
            if comma := re.compile(r"\s*,\s*").match(op.text, end):
                end = comma.end()
            else:
                start = op.text.rindex(",", 0, start)
            yield Proposal(f"Remove '{most}'", fault.edits((start, end), ""), 0.5)
