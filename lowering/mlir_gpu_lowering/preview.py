"""Lowers a document as far as it goes: what fails leaves a marked gap and a problem, and the rest still shows."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.document.strays import strays
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.problems import Code, Problem, Severity, contained
from mlir_gpu_grammar.verify.nodes import Finding

from .backend import targets
from .backend.options import ASSEMBLIES, NO_OPTIONS, Options
from .conversions.converter import FINAL_DIALECTS, ModuleState
from .conversions.driver import convert
from .host_code import host_members, outlined_units
from .importer import import_op
from .index_width import index_width_warnings
from .ir import LoweringError, TooLargeError
from .listing import Guard, Listing, Member
from .llvmir.module import write_llvm
from .mlir_text import write_mlir
from .outlining import outline
from .sizes import require_compilable
from .units import Unit, units_of

if TYPE_CHECKING:
    from .backend.job import Job
    from .backend.process import Worker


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

    def finish(self, worker: Worker | None = None) -> Preview:
        modules, problems = list(self.written), set(self.problems)
        for name, job in self.jobs:
            lines, source_lines, found = job.run(worker)
            modules.append(Module(name, "\n".join([*lines, ""]), source_lines))
            problems.update(found)
        return Preview(modules, sorted(problems))


def lower(document: Document, emit: str, position: Position | None = None, options: Options = NO_OPTIONS) -> Preview:
    """With a `position`, only the module there."""
    return draft(document, emit, position, options).finish()


class SectionLowering:
    """The modules of a section, and what is found while they are lowered."""

    def __init__(self, document: Document, section: Section, for_assembly: bool) -> None:
        self._document = document
        errors = [finding for finding in section.findings() if finding.problem.severity == Severity.ERROR]
        self._broken = {op for finding in errors for op in _enclosing(finding.node)}
        misspelt = (document.statement_at(each.range.start) for each in strays(document, document.lines_of(section)))
        self._broken.update(op for statement in misspelt if statement.node for op in _enclosing(statement.node))
        units = [each for unit in units_of(section) for each in (unit, *outlined_units(unit))]
        self._host = {member: note for unit in units for member, note in host_members(unit).items()}
        units = [unit for unit in units if not _only_serves_host(unit, self._host)] or units
        self.units = _device_units(units) if for_assembly else units
        self.findings = [*errors, *self._host.values()]

    def write(
        self, unit: Unit, emit: str, options: Options, left_out: Container[Operation] = ()
    ) -> tuple[list[Member], Listing]:
        guard = _guard(self.findings.append)
        sources = [source for source in unit.members if unit.on_device or source not in self._host]
        state, members = _state(self._document, unit, emit, options), list[Member]()
        for source in sources:
            converted = [Member(source, None)]
            if source not in self._broken and source not in left_out:
                with guard(source):
                    converted = _converted(unit, source, state, self.findings)
            members += converted
        return members, (write_mlir if emit == "mlir" else write_llvm)(unit, members, guard)


def draft(document: Document, emit: str, position: Position | None, options: Options) -> Draft:
    if document.not_text:
        return Draft([], [], [document.not_text])
    result = Draft([], [], [])
    for section in [document.section_at(position)] if position else document.sections:
        lowering, lines_read = SectionLowering(document, section, emit in ASSEMBLIES), document.lines_of(section)
        for unit in [_unit_at(document, position, lowering.units)] if position else lowering.units:
            name = _name(document, unit)
            members, listing = lowering.write(unit, emit, options)
            if emit in ASSEMBLIES or (emit == "llvm" and options.level is not None):
                from .backend.job import Job  # a plain preview does not pay for loading the back end

                result.jobs.append((name, Job(document, unit, members, listing, emit, options)))
            else:
                text = "\n".join([*listing.lines, ""])
                result.written.append(Module(name, text, document.line_of_each(listing.origins)))
        result.problems.extend(document.with_strays(map(document.diagnostic, lowering.findings), lines_read))
    return result


def _only_serves_host(unit: Unit, host: Container[Operation]) -> bool:
    """Whether leaving out its host code leaves it nothing but declarations and data."""
    rest = [member for member in unit.members if unit.on_device or member not in host]
    return rest != unit.members and not any(op.has_trait("Function") and op.written_regions for op in rest)


def _device_units(units: list[Unit]) -> list[Unit]:
    """What lies around a `gpu.module`, a `gpu.launch` or one of IREE's executables is host code."""
    inner = (op for unit in units if unit.anchor for op in _enclosing(unit.anchor))
    devices = [op for op in inner if op.name in ("gpu.module", "gpu.launch", "hal.executable.variant")]
    hosts = {host for device in devices for host in (None, *device.ancestors())}
    return [unit for unit in units if unit.on_device or unit.module not in hosts]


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
            code = Code.LIMIT if isinstance(cause, TooLargeError) else Code.CANNOT_LOWER
            report(Finding(origin, Problem(origin.shape.name_span, code, message)))

    return guard


def _state(document: Document, unit: Unit, emit: str, options: Options) -> ModuleState:
    vendor, chip = targets.for_conversion(document, unit, emit, options)
    own = {op.shape.symbol: op.shape for op in reversed(unit.members) if op.shape.symbol is not None}
    return ModuleState(
        unit.section.catalog, vendor.name.lower(), chip, document.line_of, emit in ASSEMBLIES, unit.on_device, dict(own)
    )


def _converted(unit: Unit, source: Operation, state: ModuleState, findings: list[Finding]) -> list[Member]:
    root = outline(source) if source is unit.anchor else import_op(source)
    if state.for_assembly:
        require_compilable(root)
    final = all(shape.name.startswith(FINAL_DIALECTS) for shape in unit.shapes[source])
    findings += [] if final else index_width_warnings(root)
    return [Member(op.origin, op) for op in convert(root, state, final)]


def _enclosing(node: Node) -> Iterator[Operation]:
    op = node if isinstance(node, Operation) else node.region.owner
    return iter((op, *op.ancestors()) if op else ())


def _unit_at(document: Document, position: Position, units: list[Unit]) -> Unit:
    statement = document.statement_at(position)
    around = list(_enclosing(statement.node)) if statement.node else []
    launched = [unit for unit in units if unit.outlined_as is not None]
    for op in around:  # from a host function, to the first kernel that it launches
        held = (unit for unit in launched if op.has_trait("Function") and op in unit.members[0].ancestors())
        if found := next((unit for unit in units if unit.anchor is op), None) or next(held, None):
            return found
    return units[0]


def _name(document: Document, unit: Unit) -> str:
    if (name := unit.module.shape.symbol if unit.module else unit.outlined_as) is not None:
        return SymbolRefAttr((name,)).text
    start = unit.module.head if unit.module else unit.section.head
    return f"module at line {max(0, document.buffer.line_of(start.order)) + 1}"
