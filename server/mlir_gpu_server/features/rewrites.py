"""Code actions that write one op anew: in its other form, or for another MLIR version."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.layout import Kind
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.problems import Severity, contained

from .edits import Action, Edit
from .migration.rewriter import BrokenError, Rewriter
from .migration.values import NoEquivalentError


def other_versions(document: Document) -> list[str]:
    """Those that some section of the file is not read as."""
    current = {section.version for section in document.sections}
    return [version for version in VERSIONS if current != {version}]


def rewrites_at(document: Document, range_: Range) -> list[Action]:
    op = _node_at(document, range_.start)
    if not isinstance(op, Operation) or op.shape.invalid or op.unclosed:
        return []
    section, actions = op.region.section, []
    if op.shape.spec and not op.shape.opaque:
        edits = _unless_impossible(partial(Rewriter(document.buffer, section, section.version).in_other_form, op))
        actions.append(Action(f"Convert to {'custom' if op.shape.generic else 'generic'} form", edits))
    for version in VERSIONS:
        if version != section.version:
            edits = _unless_impossible(partial(_with_its_aliases, document, op, version))
            actions.append(Action(f"Rewrite this op for MLIR {version}", edits))
    return [action for action in actions if action.edits]


def rewrites_mending(document: Document, diagnostic: Diagnostic) -> list[Action]:
    node = _node_at(document, diagnostic.range.start)
    if node is None or diagnostic.severity > Severity.WARNING or node.head.kind is Kind.RESOURCES:
        return []
    shape, section = getattr(node, "shape", None), node.region.section
    if not shape or not any(diagnostic.code == problem.code for problem in shape.problems):
        return []
    edits = _unless_impossible(partial(Rewriter(document.buffer, section, section.version).migrated, node))
    return [Action(f"Rewrite for MLIR {section.version}", edits, diagnostic, preferred=True)] if edits else []


def _node_at(document: Document, position: Position) -> Node | None:
    """The indentation before a statement, and the location or comment after it, count as its own."""
    line, column = document.buffer.clamp(position)
    text = document.buffer.lines[line]
    statement = document.statement_at(Position(line, max(column, len(text) - len(text.lstrip()))))
    last_line = document.buffer.line_of(statement.order) + statement.text.count("\n")
    return statement.node if line <= last_line else None


def _with_its_aliases(document: Document, op: Operation, version: str) -> list[Edit]:
    section = op.region.section
    rewriter = Rewriter(document.buffer, section, version)
    edits, names = rewriter.migrated(op), rewriter.versions.aliases_in(op.text)
    for name in names if edits else ():  # the list grows by the aliases that these use
        edits += rewriter.migrated(section.aliases[name])
        names += (used for used in rewriter.versions.aliases_in(section.aliases[name].text) if used not in names)
    return edits


def _unless_impossible(rewrite: Callable[[], list[Edit]]) -> list[Edit]:
    try:
        return rewrite()
    except (BrokenError, NoEquivalentError):
        return []
    except Exception as error:
        contained(error, (0, 0))  # logs it
        return []
