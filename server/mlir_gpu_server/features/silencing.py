"""The action that turns a warning off on its line."""

from __future__ import annotations

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.problems import Code, Severity

from .edits import Action, Edit

_LIST = "disable="


def silencing(document: Document, diagnostic: Diagnostic) -> Action | None:
    if diagnostic.severity != Severity.WARNING or diagnostic.code in (Code.SETTING, Code.EXPECTATION):
        return None
    number, code = diagnostic.range.start.line, diagnostic.code
    line = document.buffer.lines[number]
    comment = line[len(code_of(line)) :]
    if "mlir-gpu:" in comment and _LIST in comment:
        column, text = line.rindex(_LIST) + len(_LIST), f"{code},"
    elif comment:  # which may be a test's CHECK line, and must not change
        column, text = 0, f"{line[: len(line) - len(line.lstrip())]}// mlir-gpu: {_LIST}{code}\n"
    else:
        column, text = len(line), f"  // mlir-gpu: {_LIST}{code}"
    place = Position(number, column)
    return Action(f"Turn off '{code}' on this line", [Edit(Range(place, place), text)], diagnostic)
