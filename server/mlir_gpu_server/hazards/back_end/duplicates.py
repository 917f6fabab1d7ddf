"""Tells whether a check that runs as the user types has already reported what the back end finds."""

from __future__ import annotations

import re
from collections.abc import Iterable

from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_lowering.backend.review import Fault
from mlir_gpu_lowering.units import Unit

# Causes that span a function, so that the two may blame different ops: the back end's words, and ours.
_TOPICS = (
    (r"shared data|local memory \(", r"shared.memory|\bLDS\b"),
    (r"uses single CTA", r"cta.group"),
    (r"GMMA in function|instructions are serialized", r"wgmma|warpgroup"),
    (r"'setmaxnreg' ignored", r"setmaxreg|setmaxnreg|nvvm\.kernel"),
    (r"maxntid|reqntid|maxnreg |minnctapersm|register count of", r"ntid|maxnreg|minctasm|launch|block.size"),
)


class AlreadySaid:
    def __init__(self, document: Document, warnings: Iterable[Diagnostic]) -> None:
        self._words: dict[Operation, str] = {}
        for each in warnings:
            if isinstance(op := document.statement_at(each.range.start).node, Operation):
                self._words[op] = f"{self._words.get(op, '')} {each.code} {each.message}"

    def covers(self, fault: Fault, ops: list[Operation], unit: Unit) -> bool:
        """`ops` are those behind the fault's lines."""
        topic = next((ours for theirs, ours in _TOPICS if re.search(theirs, fault.reason)), "")
        if ops and ops[0] in self._words:
            return True
        if fault.exact and ops and not topic:  # a bad operand may be blamed where it is made
            operands = (ops[0].region.resolve(ops[0].names[use.slot]) for use in ops[0].shape.uses)
            return any(value and value.owner in self._words for value in operands)
        scope = _reach(ops[0], unit) if ops else set(unit.members)
        nearby = (words for op, words in self._words.items() if not scope.isdisjoint((op, *op.ancestors())))
        return any(re.search(topic, words, re.IGNORECASE) for words in nearby)


def _reach(op: Operation, unit: Unit) -> set[Operation]:
    """The function around it, with the globals and functions that this needs."""
    reached = [each for each in (op, *op.ancestors()) if each in unit.shapes]
    for member in reached:  # which grows
        used = {name for shape in unit.shapes[member] for name in shape.symbols_used}
        reached += [each for each in unit.members if each.shape.symbol in used and each not in reached]
    return set(reached)
