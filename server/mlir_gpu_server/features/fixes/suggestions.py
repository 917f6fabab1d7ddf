"""Makes the change that a warning about a name or a result type spells out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from .registry import Fault, Proposal, fixes

_SUGGESTION = re.compile(r"'([^']+)'.*did you mean '([^']+)'\?")
_RESULT = re.compile(r"gives '([^']+)', not '([^']+)'")


@fixes(Code.UNKNOWN_ATTRIBUTE, Code.UNKNOWN_INTRINSIC, Code.SYNC_SCOPE)
def _respelling(fault: Fault) -> Iterator[Proposal]:
    """A function is renamed together with its calls."""
    found, op = _SUGGESTION.search(fault.diagnostic.message), fault.node
    if not found or not isinstance(op, Operation):
        return
    written, meant = found.groups()
    word, title = re.compile(rf"(?<![\w.%$]){re.escape(written)}(?![\w.$])"), f"Change to '{meant}'"
    if written in (op.shape.symbol, *op.shape.symbols_used):
        ops = (each for each in op.region.section.body.walk() if isinstance(each, Operation))
        users = [each for each in ops if written in (each.shape.symbol, *each.shape.symbols_used)]
        places = [(each, place.span()) for each in users for place in word.finditer(each.text)]
        edits = [edit for each, span in places for edit in fault._replace(node=each).edits(span, meant)]
        yield Proposal(title, edits, 0.2)
    if place := word.search(op.text, fault.span[0]):
        yield Proposal(title, fault.edits(place.span(), meant), 0.3)


@fixes(Code.INTRINSIC_RESULT)
def _result_type(fault: Fault) -> Iterator[Proposal]:
    if (found := _RESULT.search(fault.diagnostic.message)) and (at := fault.node.text.rfind(found[2])) >= 0:
        yield Proposal(f"Change the result to '{found[1]}'", fault.edits((at, at + len(found[2])), found[1]), 0.3)
