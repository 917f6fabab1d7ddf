"""Searches for the fewest small steps that make a statement valid. The rules judge each, so none is repeated here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from .attributes import additions, other_cases, removals
from .drafts import Draft, Step
from .registry import Fault, Proposal, fixes
from .spelling import op_names, respellings

_MOST_STEPS = 3
_MOST_FOLLOWED = 4  # of the drafts that only moved on to another error
_MOST_DRAFTS = 120  # tried from each of those
_SLIP = 0.45  # a step with less doubt says what was meant, so choices of meaning are not offered beside it


@fixes(
    Code.SYNTAX,
    Code.UNKNOWN_OP,
    Code.ATTRIBUTE,
    Code.OPERAND,
    Code.RESULT,
    Code.TYPE_MISMATCH,
    Code.INVALID_OP,
    Code.STORE_ASYNC_SCOPE,
    Code.STORE_ASYNC_MMIO_SCOPE,
    Code.STORE_ASYNC_MMIO_MULTIMEM,
    Code.FENCE_ORDER,
    Code.FENCE_PROXY_KIND,
    Code.FENCE_PROXY_SPACE,
    Code.FENCE_PROXY_DIRECTION,
)
def _repair(fault: Fault) -> Iterator[Proposal]:
    """A broken op says little of its version, so the section may be read in another once the op is mended."""
    node, section = fault.node, fault.node.region.section
    starts = [Draft(node, section.version, node.text)]
    if isinstance(node, Operation) and not node.shape.sound:
        starts += (Draft(node, each, node.text) for each in section.readings.versions if each != section.version)
    for draft in next(filter(None, map(_valid_drafts, starts)), list[Draft]()):
        first, *others = (step.title for step in draft.steps)
        title = " and ".join([first, *(each[0].lower() + each[1:] for each in others)])
        yield Proposal(title, [edit for change in draft.changes for edit in fault.edits(*change)], _doubt(draft))


def _valid_drafts(start: Draft) -> list[Draft]:
    frontier, seen = [start] if start.problem else [], {start.text}
    for _ in range(_MOST_STEPS):
        valid, moved_on = list[Draft](), list[Draft]()
        for draft in frontier:
            for step in islice(_steps(draft), _MOST_DRAFTS):
                new = draft.after(step)
                if new.text not in seen and not any(_overwrites(step, earlier) for earlier in draft.steps):
                    seen.add(new.text)
                    valid += [new] * (new.problem is None)
                    moved_on += [new] * _moved_on(draft, new)
        if valid:
            slips = [draft for draft in valid if draft.steps[-1].doubt < _SLIP]
            return slips or valid
        frontier = sorted(moved_on, key=_doubt)[:_MOST_FOLLOWED]
    return []


def _steps(draft: Draft) -> Iterator[Step]:
    return chain(op_names(draft), respellings(draft), additions(draft), removals(draft), other_cases(draft))


def _moved_on(old: Draft, new: Draft) -> bool:
    """Whether one error gave way to another, in text that still parses."""
    if not old.problem or not new.problem or new.problem.message == old.problem.message:
        return False
    if new.shape and not new.shape.opaque:
        return True
    return new.steps[-1].doubt < _SLIP and new.problem.span[0] > old.problem.span[1]


def _overwrites(step: Step, earlier: Step) -> bool:
    if step.attribute and earlier.attribute:
        return step.attribute == earlier.attribute
    return step.change.span[0] == earlier.change.span[0] and bool(earlier.change.text)


def _doubt(draft: Draft) -> float:
    return sum(step.doubt for step in draft.steps)
