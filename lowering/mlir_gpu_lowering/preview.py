"""Lowers a document as far as it goes: what fails leaves a marked gap and a problem, and the rest still shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.problems import Code, Problem, Severity, contained
from mlir_gpu_grammar.verify.nodes import Finding

from .backend import targets
from .backend.options import ASSEMBLIES, NO_OPTIONS, Options
from .conversions.converter import ModuleState
from .conversions.driver import convert
from .importer import import_op
from .ir import LoweringError
from .listing import Guard, Member
from .llvmir.module import write_llvm
from .mlir_text import write_mlir
from .units import Unit, units_of

if TYPE_CHECKING:
    from .backend.job import Job


class Module(NamedTuple):
    name: str
    text: str
    source_lines: list[int | None]  # for each line of the text, the line of the op behind it


class Preview(NamedTuple):
    modules: list[Module]
    problems: list[Diagnostic]


class Draft(NamedTuple):
    """A preview less the back end's work. It holds nothing of the document, so another thread can finish it."""

    written: list[Module]
    jobs: list[tuple[str, Job]]
    problems: list[Diagnostic]

    def finish(self) -> Preview:
        modules, problems = list(self.written), set(self.problems)
        for name, job in self.jobs:
            lines, source_lines, found = job.run()
            modules.append(Module(name, "\n".join([*lines, ""]), source_lines))
            problems.update(found)
        return Preview(modules, sorted(problems))


def lower(document: Document, emit: str, position: Position | None = None, options: Options = NO_OPTIONS) -> Preview:
    """With a `position`, only the module there."""
    return draft(document, emit, position, options).finish()


def draft(document: Document, emit: str, position: Position | None, options: Options) -> Draft:
    result = Draft([], [], [])
    findings: list[Finding] = []
    for section in [document.section_at(position)] if position else document.sections:
        errors = [finding for finding in section.findings() if finding.problem.severity == Severity.ERROR]
        broken = {op for finding in errors for op in _enclosing(finding.node)}
        units = _device_units(units_of(section)) if emit in ASSEMBLIES else units_of(section)
        if position:
            units = [_unit_at(document, position, units)]
        findings += errors
        for unit in units:
            guard, name = _guard(findings.append), _name(document, unit)
            write = write_mlir if emit == "mlir" else write_llvm
            listing = write(unit, _members(unit, _state(document, unit, emit, options), broken, guard), guard)
            if emit in ASSEMBLIES or (emit == "llvm" and options.level is not None):
                from .backend.job import Job  # a plain preview does not pay for loading the back end

                result.jobs.append((name, Job(document, unit, listing, emit, options)))
            else:
                lines = {origin: document.line_of(origin) if origin else None for origin in set(listing.origins)}
                text = "\n".join([*listing.lines, ""])
                result.written.append(Module(name, text, [lines[origin] for origin in listing.origins]))
    result.problems.extend(map(document.diagnostic, findings))
    return result


def _device_units(units: list[Unit]) -> list[Unit]:
    """What lies around a `gpu.module`, or around one of IREE's executables, is host code."""
    inner = (op for unit in units if unit.module for op in _enclosing(unit.module))
    devices = [op for op in inner if op.name in ("gpu.module", "hal.executable.variant")]
    hosts = {host for device in devices for host in (None, *device.ancestors())}
    return [unit for unit in units if unit.module not in hosts]


def _guard(report: Callable[[Finding], None]) -> Guard:
    @contextmanager
    def guard(source: Operation) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            origin = (error.origin if isinstance(error, LoweringError) else None) or source
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            reason = str(error) if isinstance(cause, LoweringError) else contained(cause, (0, 0)).message
            message = f"cannot lower '{origin.name}': {reason}"
            report(Finding(origin, Problem(origin.shape.name_span, Code.CANNOT_LOWER, message)))

    return guard


def _state(document: Document, unit: Unit, emit: str, options: Options) -> ModuleState:
    vendor, chip = targets.for_conversion(document, unit, emit, options)
    own = {op.shape.symbol: op.shape for op in reversed(unit.members) if op.shape.symbol is not None}
    return ModuleState(
        unit.section.catalog,
        vendor.name.lower(),
        chip,
        bool(unit.module and unit.module.name == "gpu.module"),
        dict(own),
    )


def _members(unit: Unit, state: ModuleState, broken: set[Operation], guard: Guard) -> list[Member]:
    members: list[Member] = []
    for source in unit.members:
        converted = [Member(source, None)]
        if source not in broken:
            with guard(source):
                converted = [Member(op.origin, op) for op in convert(import_op(source), state)]
        members += converted
    return members


def _enclosing(node: Node) -> Iterator[Operation]:
    op = node if isinstance(node, Operation) else node.region.owner
    return iter((op, *op.ancestors()) if op else ())


def _unit_at(document: Document, position: Position, units: list[Unit]) -> Unit:
    statement = document.statement_at(position)
    around = list(_enclosing(statement.node)) if statement.node else []
    return next((unit for op in around for unit in units if unit.module is op), units[0])


def _name(document: Document, unit: Unit) -> str:
    if unit.module and unit.module.shape.symbol is not None:
        return SymbolRefAttr((unit.module.shape.symbol,)).text
    start = unit.module.head if unit.module else unit.section.head
    return f"module at line {max(0, document.buffer.line_of(start.order)) + 1}"
