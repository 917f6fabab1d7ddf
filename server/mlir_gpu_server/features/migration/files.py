"""Migrates a whole document, and says what stays behind."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.layout import Kind
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.pacing import building_aside, checkpoint
from mlir_gpu_grammar.problems import Code, Severity, contained

from ..edits import Edit, applied
from .rewriter import BrokenError, Rewriter
from .values import NoEquivalentError

_VERSION_SETTING = re.compile(r"//\s*mlir-gpu:(?:.*\s)?version=(?!auto\b)(\S+)")
_FIRST_WORD = re.compile(r"[^\s=(:]*")


class Migration(NamedTuple):
    edits: list[Edit]
    problems: list[Diagnostic]  # at their places in the text before the edits


def migrated(document: Document, target: str) -> Migration:
    if document.not_text:
        return Migration([], [document.not_text])
    edits, problems = list[Edit](), dict[Node, Diagnostic]()
    for section in document.sections:
        rewriter = Rewriter(document.buffer, section, target)
        for node in (*(each for each in section.definitions if each.head.kind is Kind.ALIAS), *section.body.walk()):
            checkpoint()
            try:
                edits += rewriter.migrated(node)
            except NoEquivalentError as error:
                problems[node] = _problem(document, node, f"has no equivalent in MLIR {target}: {error}")
            except BrokenError as error:
                problems[node] = _problem(document, node, f"is not migrated, since it has an error: {error}")
            except Exception as error:
                problems[node] = _problem(document, node, f"is not migrated: {contained(error, (0, 0)).message}")
    edits = _with_settings(edits, document, target)
    errors = list(_errors_after(document, edits, target, problems))
    return Migration(edits, sorted([*problems.values(), *errors]))


def _with_settings(edits: list[Edit], document: Document, target: str) -> list[Edit]:
    """In order. A comment inside an op that is written anew is part of that op's edit."""
    merged: list[Edit] = []
    for edit in sorted([*edits, *_settings_edits(document, target)], key=lambda edit: edit.range):
        if merged and edit.range.start < merged[-1].range.end:
            text = _VERSION_SETTING.sub(lambda found: found[0].removesuffix(found[1]) + target, merged[-1].text)
            merged[-1] = merged[-1]._replace(text=text)
        else:
            merged.append(edit)
    return merged


def _settings_edits(document: Document, target: str) -> Iterator[Edit]:
    for number in document.buffer.marked_lines("mlir-gpu:"):
        line = document.buffer.lines[number]
        if (found := _VERSION_SETTING.match(line, len(code_of(line)))) and found[1] != target:
            yield Edit(Range(Position(number, found.start(1)), Position(number, found.end(1))), target)


def _problem(document: Document, node: Node, complaint: str) -> Diagnostic:
    span = node.shape.name_span if isinstance(node, Operation) else _FIRST_WORD.match(node.text).span()  # type: ignore[union-attr]
    name = node.name if isinstance(node, Operation) and node.name else node.text[slice(*span)]
    return Diagnostic(document.range_of(node, span), Severity.ERROR, Code.CANNOT_MIGRATE, f"'{name}' {complaint}")


def _errors_after(
    document: Document, edits: list[Edit], target: str, reported: dict[Node, Diagnostic]
) -> Iterator[Diagnostic]:
    """Some rules look at more than one op, so the result is read as a whole too."""
    migrated_text = applied("\n".join(document.buffer.lines), edits)
    checkpoint()
    with building_aside():
        after = Document(migrated_text, target)
    starts, shifts = [0], [0]  # from each of these lines of the result on, how far lines have moved down
    for (start, end), text in edits:
        if growth := text.count("\n") - (end.line - start.line):
            starts.append(end.line + shifts[-1] + growth)
            shifts.append(shifts[-1] + growth)
    seen = set(reported)
    for error in after.diagnostics():
        if error.severity == Severity.ERROR:
            line, column = error.range.start
            before = document.buffer.clamp(Position(line - shifts[bisect_right(starts, line) - 1], column))
            node = document.statement_at(before).node
            if node is None:
                yield Diagnostic(Range(before, before), Severity.ERROR, Code.CANNOT_MIGRATE, error.message)
            elif node not in seen:
                seen.add(node)
                yield _problem(document, node, f"is not valid in MLIR {target}: {error.message}")
