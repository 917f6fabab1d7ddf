"""The `// expected-error {{...}}` comments of a lit test."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.tree import Definition, Operation
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_grammar.syntax.shape import AliasShape
from mlir_gpu_grammar.text_cache import TextCache

_EXPECTATION = re.compile(
    r"expected-(?P<kind>error|warning|note|remark)(?P<regex>-re)? *"
    r"(?:@(?P<where>[+-]\d+|above|below|unknown))? *\{\{(?P<text>.*)\}\}\s*$"
)
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING}  # mlir-gpu gives no notes or remarks
_ECHO = re.compile("failed to (?:parse|infer)|are incompatible with return type")
_UNFINISHED = ("block with no terminator", "empty block: expect", "expected '}' to close this region")
_LONGEST_TEST = 500  # lines; a section that is read again for each version must be short enough to type in
_fitting: TextCache[str, list[Diagnostic] | None] = TextCache()
# One command of a RUN line that parses and verifies at most.
_ONLY_VERIFIES = re.compile(
    r"\s*(?:not\s+)?(?:FileCheck\b.*|mlir-gpu check\b.*|[\w%-]*opt(?:-\d+)?(?:\s+(?:[^-\s]\S*|-|--?(?:o"
    r"|split-input-file|verify-(?:diagnostics|roundtrip|each)|allow-unregistered-dialect|mlir-[\w-]+"
    r"|no-implicit-module)(?:=\S*)?))*)?\s*"
)


class Expectation(NamedTuple):
    comment: Range
    kind: str
    line: int | None  # None for `@unknown`
    text: str
    regex: bool

    def met_by(self, diagnostic: Diagnostic) -> bool:
        if diagnostic.severity != _SEVERITIES.get(self.kind):
            return False
        if not self.regex:
            return self.text in diagnostic.message
        parts = re.split(r"\{\{(.*?)\}\}", self.text)
        pattern = "".join(f"(?:{part})" if at % 2 else re.escape(part) for at, part in enumerate(parts))
        return bool(re.search(pattern, diagnostic.message))


class Outcome(NamedTuple):
    diagnostics: list[Diagnostic]
    expected: set[Diagnostic]
    unmet: list[tuple[Expectation, str]]  # each with its message


def surprises(document: Document, found: list[Diagnostic]) -> list[Diagnostic]:
    """As `--verify-diagnostics` reports: the errors that nothing expects, and the expectations that nothing meets."""
    diagnostics, expected, unmet = _outcome(document, found)
    missed = (
        Diagnostic(each.comment, Severity.ERROR, Code.EXPECTATION, message)
        for each, message in unmet
        if each.kind in _SEVERITIES
    )
    errors = (each for each in diagnostics if each.severity == Severity.ERROR and each not in expected)
    return sorted([*missed, *(each._replace(message=f"unexpected error: {each.message}") for each in errors)])


def as_shown(document: Document, found: list[Diagnostic]) -> list[Diagnostic]:
    """What is expected becomes a hint, and an expectation that surely fails becomes a warning."""
    if not document.buffer.marked_lines("expected-"):
        return found
    diagnostics, expected, unmet = _outcome(document, found)
    if not expected and not unmet:
        return diagnostics
    shown = [each._replace(severity=Severity.HINT) if each in expected else each for each in diagnostics]
    if unmet and not _runs_passes(document.buffer):
        failing = {document.section_at(each.range.start) for each in diagnostics if each.severity == Severity.ERROR}
        for each, message in unmet:
            attached = each.kind == "note" and document.section_at(each.comment.start) in failing
            if not attached and not _left_to_others(document, each):
                shown.append(Diagnostic(each.comment, Severity.WARNING, Code.EXPECTATION, message))
    return sorted(shown)


def _outcome(document: Document, diagnostics: list[Diagnostic]) -> Outcome:
    """Tests leave a function unfinished after the error that they expect, since MLIR stops there."""
    outcome = _best_outcome(document, diagnostics)
    stopped = {document.section_at(each.range.start) for each in outcome.expected if each.severity == Severity.ERROR}
    unfinished = (each for each in outcome.diagnostics if stopped and each.message.startswith(_UNFINISHED))
    outcome.expected.update(each for each in unfinished if document.section_at(each.range.start) in stopped)
    return outcome


def _best_outcome(document: Document, diagnostics: list[Diagnostic]) -> Outcome:
    """Wording differs between versions, so under `auto` a section's expectations also tell which one it is for."""
    outcome = _compare(document.buffer, diagnostics)
    doubtful = {document.section_at(each.comment.start) for each, _ in outcome.unmet if each.kind == "error"}
    tests = [
        lines for lines in map(document.lines_of, doubtful) if len(lines) <= _LONGEST_TEST and not document.version
    ]
    fitting = {lines: found for lines in tests if (found := _in_fitting_version(document, lines)) is not None}
    if not fitting:
        return outcome
    reread = {line for lines in fitting for line in lines}
    kept = [each for each in diagnostics if each.range.start.line not in reread or each.severity != Severity.ERROR]
    for lines, errors in fitting.items():
        for error in errors:
            start, end = (Position(line + lines.start, column) for line, column in error.range)
            kept.append(error._replace(range=Range(start, end)))
    return _compare(document.buffer, sorted(kept))


def _in_fitting_version(document: Document, lines: range) -> list[Diagnostic] | None:
    """The errors of those lines alone, in a version where they include all that are expected."""
    text = "\n".join(document.buffer.lines[lines.start : lines.stop])
    if text not in _fitting:
        outcomes = (_compare(each.buffer, each.diagnostics()) for each in (Document(text, v) for v in VERSIONS))
        met = (each.diagnostics for each in outcomes if all(missed.kind != "error" for missed, _ in each.unmet))
        errors = ([each for each in found if each.severity == Severity.ERROR] for found in met)
        _fitting.store(text, min(errors, key=len, default=None), len(text))
    return _fitting[text]


def _compare(buffer: Buffer, diagnostics: list[Diagnostic]) -> Outcome:
    outcome, by_line = Outcome(diagnostics, set(), []), defaultdict[int | None, list[Diagnostic]](list)
    expectations = list(_expectations_in(buffer))
    for diagnostic in diagnostics if expectations else ():
        for line in {None, *(position.line for position in diagnostic.range)}:  # MLIR may blame the next token
            by_line[line].append(diagnostic)
    answered = set[int | None]()
    for expectation in expectations:
        message = f'expected {expectation.kind} "{expectation.text}" was not produced'
        try:
            met = list(filter(expectation.met_by, by_line[expectation.line]))
        except re.error as error:
            met, message = [], f"invalid regex: {error}"
        outcome.expected.update(met)
        outcome.unmet.extend([(expectation, message)] * (not met))
        answered.update([expectation.line] * bool(met))
    # MLIR follows some errors with another, from the parser or verifier that it was called by. We give only the first.
    outcome.unmet[:] = [
        pair for pair in outcome.unmet if pair[0].line not in answered or not _ECHO.search(pair[0].text)
    ]
    return outcome


def _expectations_in(buffer: Buffer) -> Iterator[Expectation]:
    lines = ((number, buffer.lines[number]) for number in buffer.marked_lines("expected-"))
    comments = {number: found for number, line in lines if (found := _expectation_on(line))}
    subjects = {"above": dict[int, int](), "below": dict[int, int]()}  # the nearest line that is no expectation
    for above, below in zip(comments, reversed(comments), strict=True):
        subjects["above"][above] = subjects["above"].get(above - 1, above - 1)
        subjects["below"][below] = subjects["below"].get(below + 1, below + 1)
    for number, found in comments.items():
        where, line = found["where"] or "+0", number
        if where in subjects:
            line = subjects[where][number]
        elif where != "unknown":
            line += int(where[:20])
        comment = Range(Position(number, found.start()), Position(number, found.end()))
        target = None if where == "unknown" else line
        yield Expectation(comment, found["kind"], target, found["text"], bool(found["regex"]))


def _expectation_on(line: str) -> re.Match[str] | None:
    return _EXPECTATION.search(line, len(code_of(line))) if line.rstrip().endswith("}}") else None


def _runs_passes(buffer: Buffer) -> bool:
    script = "\n".join(buffer.lines[number].partition("RUN:")[2].rstrip() for number in buffer.marked_lines("RUN:"))
    return not all(map(_ONLY_VERIFIES.fullmatch, re.split(r"[|;\n]|&&", script.replace("\\\n", " "))))


def _left_to_others(document: Document, expectation: Expectation) -> bool:
    """Whether a dialect that we do not know has a say on its line."""
    line = expectation.line
    if line is None or not 0 <= line < len(document.buffer.lines):
        return line is None and bool(document.section_at(expectation.comment.start).foreign_ops)
    node = document.statement_at(Position(line, len(document.buffer.lines[line]))).node
    if isinstance(node, Definition):
        return isinstance(node.shape, AliasShape) and bool(node.shape.value and node.shape.value.foreign)
    op = node if node is None or isinstance(node, Operation) else node.region.owner
    return op is not None and any(not each.shape.sound and not each.shape.invalid for each in (op, *op.ancestors()))
