"""Lowers each module that has a target, has the back end review it, and puts what that finds on the ops."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.ir.attributes import SymbolRefAttr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend import targets
from mlir_gpu_lowering.backend.chips import DIALECT_VENDORS, vendor_of
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.backend.process import WORKER, Worker
from mlir_gpu_lowering.backend.ptxas import find_ptxas
from mlir_gpu_lowering.backend.retargeting import retargeted
from mlir_gpu_lowering.backend.review import Review, review
from mlir_gpu_lowering.backend.targets import Choice, Named
from mlir_gpu_lowering.llvmir.data_layouts import triple_of
from mlir_gpu_lowering.preview import SectionLowering
from mlir_gpu_lowering.units import Unit

from ...lingering import Lingering
from ...source_file import SourceFile
from .duplicates import AlreadySaid

_MESSAGES = {
    Code.BACKEND_FAILURE: "{what} does not compile for {chip}: {reason}",
    Code.PTXAS_ERROR: "ptxas rejects {what} for {chip}: {reason}",
    Code.PTXAS_ADVISORY: "ptxas warns of {what} for {chip}: {reason}",
}


class _Module(NamedTuple):
    unit: Unit
    choice: Choice
    lines: list[str]
    origins: list[Node | None]


class Draft:
    """Only `review` may run while the file is edited, and after an edit the draft is of no more use."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._modules: list[_Module] = []
        document, options = source.document, source.options()
        for section in document.sections:
            lowering = SectionLowering(document, section, for_assembly=True)
            for unit in lowering.units:
                for choice, left_out in _choices(document, unit, options):
                    _, listing = lowering.write(unit, choice.vendor.emit, Options(None, choice.chips[0]), left_out)
                    checkpoint()
                    self._modules.append(_Module(unit, choice, retargeted(unit, listing, choice), listing.origins))

    def review(self, worker: Worker = WORKER, workspace: Iterable[Path] = ()) -> list[Review]:
        ptxas = find_ptxas(workspace)
        return [review(module.lines, module.choice, worker, ptxas) for module in self._modules]

    def apply(self, reviews: list[Review]) -> None:
        """The checks that run as the user types must be up to date, since what they say is not said again."""
        source, document = self._source, self._source.document
        said = AlreadySaid(document, source.hazards)
        warnings: dict[Operation, Diagnostic] = {}
        usage = []
        for (unit, choice, _, origins), (faults, kernels) in zip(self._modules, reviews, strict=True):
            for fault in faults:
                checkpoint()
                ops = [op for line in fault.lines if (op := _op_of(origins[line]))]
                op = next(iter(ops), unit.anchor or unit.members[0])
                if not said.covers(fault, ops, unit):
                    what = f"'{op.name}'" if op.shape.symbol is None else SymbolRefAttr((op.shape.symbol,)).text
                    what = what if ops else "this module"
                    message = _MESSAGES[fault.code].format(what=what, chip=choice.chips[0], reason=fault.reason)
                    warnings.setdefault(op, _on(document, op, Severity.WARNING, fault.code, message))
            for line, text in kernels.items():
                if line is not None and (kernel := _op_of(origins[line])):
                    usage.append(_on(document, kernel, Severity.INFO, Code.BACKEND_NOTE, f"{choice.chips[0]}: {text}"))
        source.back_end_warnings = Lingering(document.buffer, warnings.values())
        source.kernel_usage = Lingering(document.buffer, sorted(usage))


def _choices(document: Document, unit: Unit, options: Options) -> Iterator[tuple[Choice, set[Operation]]]:
    """Each chip that the module is for, with the functions that are for another."""
    if (triple := triple_of(unit)) and not triple.startswith(("nvptx", "amdgcn")):
        return
    around = targets.named_around(document, unit)
    own = {op: named for op in unit.members for named in targets.named_by(document, op)}
    if options.target:
        chips, own = [next((each for each in around if each.chip == options.target), Named(options.target))], {}
    elif around:
        chips, own = around, {}
    else:
        chips = list(own.values()) or _fallback(document, unit, options)
    for named in dict.fromkeys(chips):
        if (vendor := vendor_of(named.chip)) and named.chip in vendor.chips:
            others = {op for op, each in own.items() if each != named}
            yield targets.choose(vendor.emit, None, [named], None, None), others


def _fallback(document: Document, unit: Unit, options: Options) -> list[Named]:
    """It holds for a whole project, which also has host code and code for the other vendor."""
    names = {name for shapes in unit.shapes.values() for shape in shapes for name in (shape.name, *shape.attributes)}
    for_a_gpu = unit.on_device or any(name.partition(".")[0] in (*DIALECT_VENDORS, "gpu") for name in names)
    _, chip = targets.for_conversion(document, unit, "", options)
    return [Named(chip)] if chip and for_a_gpu else []


def _op_of(node: Node | None) -> Operation | None:
    return node if node is None or isinstance(node, Operation) else node.region.owner


def _on(document: Document, op: Operation, severity: Severity, code: Code, message: str) -> Diagnostic:
    return Diagnostic(document.range_of(op, op.shape.name_span), severity, code, message)
