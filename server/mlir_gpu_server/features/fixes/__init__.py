"""Quick fixes. Each module proposes edits, and only those that turn out to clear the diagnostic are offered.

To give a diagnostic a fix, write a function with `@fixes(ITS_CODE)` and import its module here.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from mlir_gpu_grammar.document.buffer import Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.pacing import checkpoint

from ..edits import Action, Edit
from . import (  # noqa: F401 - they register their fixes
    inline_assembly,
    limits,
    memory,
    mismatches,
    names,
    protocols,
    repairs,
    suggestions,
    terminators,
)
from .look_alikes import look_alike_fixes
from .registry import FIXERS, Fault, Proposal
from .trial import Trial

_MOST_DIAGNOSTICS = 50  # a selection can hold thousands
_MOST_TRIALS = 12
_MOST_FIXES = 8
_GUESS = 1.5  # from this doubt on, a fix is not preferred even if it is the only one
_HARM = 10  # the doubt in a fix that makes another op wrong


def diagnostics_at(diagnostics: Iterable[Diagnostic], range_: Range) -> list[Diagnostic]:
    """Those on the range's lines, and first those that it touches."""
    start, end = range_
    last = end.line - (end.column == 0 and end.line > start.line)
    near = (each for each in diagnostics if each.range.start.line <= last and each.range.end.line >= start.line)
    return sorted(islice(near, _MOST_DIAGNOSTICS), key=lambda each: each.range.start > end or each.range.end < start)


def fixes_for(document: Document, diagnostic: Diagnostic, others: Iterable[Action] = ()) -> list[Action]:
    """The surest first. `others` are fixes from elsewhere, which stand the same trial."""
    line = diagnostic.range.start.line
    if diagnostic in document.with_strays((), range(line, line + 1)):  # which a trial does not see
        return [] if document.not_text else look_alike_fixes(document, diagnostic)
    proposals = [Proposal(action.title, action.edits, 0.2 if action.preferred else 0.7) for action in others]
    if fault := Fault.of(document, diagnostic):
        proposals += (proposal for fixer in FIXERS.get(diagnostic.code, ()) for proposal in fixer(fault))
    distinct: dict[tuple[Edit, ...], Proposal] = {}
    for proposal in sorted(proposals, key=_doubt):
        distinct.setdefault(tuple(proposal.edits), proposal)
    if not distinct:
        return []
    trial, passed = Trial(document, diagnostic), list[Proposal]()
    for proposal in islice(distinct.values(), _MOST_TRIALS):
        checkpoint()
        if (harm := trial.harm_of(proposal.edits)) is not None:
            passed.append(proposal._replace(doubt=proposal.doubt + _HARM * bool(harm)))
    passed.sort(key=_doubt)
    bar = min([_GUESS, *map(_doubt, passed[1:])])
    return [Action(each.title, each.edits, diagnostic, each.doubt < bar) for each in passed[:_MOST_FIXES]]


def _doubt(proposal: Proposal) -> float:
    return proposal.doubt
