"""How a check registers, and what it reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code, Problem, Severity, Span
from mlir_gpu_grammar.verify.nodes import Finding

from .program import Member, Module

OpCheck = Callable[[Operation, Member], Iterable[Finding]]
ModuleCheck = Callable[[Module], Iterable[Finding]]

_op_checks: list[tuple[tuple[str, ...], OpCheck]] = []
MODULE_CHECKS: list[ModuleCheck] = []


def checks_op(*patterns: str) -> Callable[[OpCheck], OpCheck]:
    """For each sound op whose name matches, as `nvvm.tcgen05.*`.

    What it finds is kept until an edit in the op's function, or outside all functions. So it may look at those parts,
    but not into the body of another function.
    """

    def register(check: OpCheck) -> OpCheck:
        _op_checks.append((patterns, check))
        return check

    return register


def checks_module(check: ModuleCheck) -> ModuleCheck:
    """It may look anywhere in the module, and runs after every edit there, so it should start from `Member.ops`."""
    MODULE_CHECKS.append(check)
    return check


@cache
def op_checks(name: str) -> list[OpCheck]:
    return [check for patterns, check in _op_checks if any(fnmatchcase(name, each) for each in patterns)]


def warning(op: Operation, code: Code, message: str, at: str | Span = "") -> Finding:
    """`at` names the operand or attribute at fault. The message says why, and how to mend it."""
    span = op.shape.blame(op.shape.span_of(at) if isinstance(at, str) else at)
    return Finding(op, Problem(span, code, message, Severity.WARNING))
