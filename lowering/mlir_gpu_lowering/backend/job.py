"""Takes from the document all that compiling a module needs, and turns the outcome into a preview's terms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.pacing import checkpoint, paced
from mlir_gpu_grammar.problems import Code, Severity

from ..ir import LoweringError
from ..listing import Listing, Member
from ..llvmir.data_layouts import triple_of
from ..units import Unit
from . import targets
from .chips import NVIDIA, VENDORS, Vendor
from .compiler import Compiled, Remark, compile_module
from .module_text import functions_in
from .options import DEFAULT_LEVEL, Options
from .process import WORKER, Worker
from .retargeting import retargeted
from .targets import Choice

_GAP = "; NOT SHOWN"


class _Place(NamedTuple):
    what: str
    range: Range
    line: int | None


class Job:
    def __init__(
        self, document: Document, unit: Unit, members: list[Member], listing: Listing, emit: str, options: Options
    ) -> None:
        self._assembly = emit != "llvm"
        self._level = DEFAULT_LEVEL if options.level is None else options.level
        self._comment = NVIDIA.comment if emit == NVIDIA.emit else ";"
        self._lines = listing.lines
        places = {origin: _place(document, origin) for origin in paced(set(listing.origins)) if origin}
        self._places = [places[origin] if origin else None for origin in listing.origins]
        start = Position(document.lines_of(unit.section).start, 0)
        head = unit.module or next(iter(unit.members), None)
        self._whole = _Place("this module", _place(document, head).range if head else Range(start, start), None)
        self._choice: Choice | LoweringError
        try:
            in_ir = targets.named_in_ir(document, unit)
            choice = targets.choose(emit, options.target, in_ir, options.fallback_target, _vendor_used(listing))
            if not self._assembly and (triple := triple_of(unit)) and not triple.startswith(("nvptx", "amdgcn")):
                choice = targets.for_host(triple)
        except LoweringError as error:
            self._choice = error
            return
        if choice.vendor is NVIDIA:
            forms = {op.shape for op in places if isinstance(op, Operation)}
            tops = [top for _, top in members if top and top.origin in places]
            forms_made = {op.form for top in paced(tops) for op in (top, *top.walk())}
            choice = choice._replace(chips=targets.having(choice.chips, {*forms, *forms_made}))
        checkpoint()
        self._choice = choice
        self._lines = retargeted(unit, listing, choice) if choice.vendor.kernel_convention else listing.lines

    def run(self, worker: Worker | None = None) -> tuple[list[str], list[int | None], list[Diagnostic]]:
        """The lines, the source line of each, and the problems. It does not touch the document."""
        if isinstance(self._choice, LoweringError):
            compiled = Compiled([], [Remark(None, str(self._choice))], [])
        else:
            compiled = compile_module(self._lines, self._choice, self._assembly, self._level, worker or WORKER)
        lines = [*self._comments(compiled), *compiled.lines]
        places = [None if origin is None else self._places[origin] for _, origin in lines]
        problems = [self._problem(remark, Severity.ERROR) for remark in compiled.failures]
        problems += [self._problem(remark, Severity.INFO) for remark in compiled.notes]
        return [text for text, _ in lines], [place.line if place else None for place in places], problems

    def _comments(self, compiled: Compiled) -> Iterator[tuple[str, int | None]]:
        for number, line in enumerate(self._lines):
            if line.startswith(_GAP):
                yield self._comment + line[1:], number
        functions = list(functions_in(self._lines)) if compiled.failures else []
        for failure in compiled.failures:
            what = next((symbol for symbol, lines in functions if failure.line in lines), "this module")
            yield f"{self._comment} NOT SHOWN: {what} cannot be compiled; see the problems", failure.line
        for note in compiled.notes:
            yield f"{self._comment} NOTE: {note.text}", note.line

    def _problem(self, remark: Remark, severity: Severity) -> Diagnostic:
        place = (self._places[remark.line] if remark.line is not None else None) or self._whole
        if severity != Severity.ERROR:
            return Diagnostic(place.range, severity, Code.BACKEND_NOTE, remark.text)
        chip = f" for {remark.chip}" if remark.chip else ""
        return Diagnostic(place.range, severity, Code.CANNOT_LOWER, f"cannot compile {place.what}{chip}: {remark.text}")


def _place(document: Document, node: Node) -> _Place:
    if isinstance(node, Operation):
        what = f"'{node.name}'" if node.shape.symbol is None else SymbolRefAttr((node.shape.symbol,)).text
        return _Place(what, document.range_of(node, node.shape.name_span), document.line_of(node))
    return _Place("this block", document.range_of(node, (0, 1)), document.line_of(node))


def _vendor_used(listing: Listing) -> Vendor | None:
    text = "\n".join(listing.lines)
    marks = ((each, mark) for each in VENDORS for mark in (each.intrinsic_prefix, each.kernel_convention, each.triple))
    return next((vendor for vendor, mark in marks if mark in text), None)
