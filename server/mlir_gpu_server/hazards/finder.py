"""Runs the checks on what has changed since the last time."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.hooks import import_all
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Severity
from mlir_gpu_grammar.verify.nodes import Finding
from mlir_gpu_lowering.backend.chips import vendor_of
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.backend.targets import Named, named_around, named_by
from mlir_gpu_lowering.units import Unit, units_of

from . import checks
from .program import Member, Module, Target
from .registry import MODULE_CHECKS, op_checks

import_all(checks.__name__)


class _CheckedMember(NamedTuple):
    stamp: object
    member: Member
    findings: list[Finding]


class _CheckedSection:
    def __init__(self) -> None:
        self.stamp: object = None
        self.findings: list[Finding] = []
        self.members: dict[Operation, _CheckedMember] = {}


class Finder:
    """For one file. It keeps what it has done when it is interrupted."""

    def __init__(self) -> None:
        self._sections: dict[Section, _CheckedSection] = {}

    def find(self, document: Document, options: Options) -> list[Diagnostic]:
        self._sections = {each: self._sections.get(each) or _CheckedSection() for each in document.sections}
        for section, checked in self._sections.items():
            if checked.stamp != (stamp := (section.revision, options)):
                checked.members = {op: each for op, each in checked.members.items() if op.alive}
                found = [each for unit in units_of(section) for each in _check(document, unit, options, checked)]
                wrong = {each.node for each in section.findings() if each.problem.severity == Severity.ERROR}
                checked.stamp, checked.findings = stamp, [each for each in found if each.node not in wrong]
        return sorted({document.diagnostic(each) for checked in self._sections.values() for each in checked.findings})


def _check(document: Document, unit: Unit, options: Options, checked: _CheckedSection) -> list[Finding]:
    module, findings, around = Module(unit), list[Finding](), named_around(document, unit)
    for op in unit.members:
        targets = _targets(around or list(named_by(document, op)), options)
        stamp = op.revision, unit.section.outline_revision, targets
        if op not in checked.members or checked.members[op].stamp != stamp:
            checked.members[op] = _CheckedMember(stamp, member := Member(op, targets), _check_ops(member))
        module.members.append(checked.members[op].member)
        findings += checked.members[op].findings
    return findings + [each for check in MODULE_CHECKS for each in _contained(partial(check, module))]


def _targets(in_ir: list[Named], options: Options) -> tuple[Target, ...]:
    fallback = [Named(options.fallback_target)] if options.fallback_target else []
    named = (
        [next((each for each in in_ir if each.chip == options.target), Named(options.target))]
        if options.target
        else in_ir or fallback
    )
    return tuple(Target(vendor.name.lower(), *each) for each in named if (vendor := vendor_of(each.chip)))


def _check_ops(member: Member) -> list[Finding]:
    findings = []
    for name, ops in member.by_name.items():
        for check in op_checks(name):
            for op in ops:
                checkpoint()
                if op.shape.sound:
                    findings += _contained(partial(check, op, member))
    return findings


def _contained(check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    try:
        return list(check())
    except Exception:
        logging.getLogger(__name__).exception("a check failed; please report it")
        return []
