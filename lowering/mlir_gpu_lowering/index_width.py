"""The conversions make every `index` 64 bits wide, whatever a module's data layout says."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.dlti.entries import entries_of
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DialectAttr, IntegerAttr
from mlir_gpu_grammar.ir.types import INDEX, FunctionType, MemRefType, element_of
from mlir_gpu_grammar.problems import Code, Problem, Severity
from mlir_gpu_grammar.verify.nodes import Finding

from .ir import LoweringError, Op


def index_width_warnings(root: Op) -> list[Finding]:
    """For a function that is about to be converted. It raises if the function's callers would see the difference."""
    width = next((width for op in root.origin.ancestors() if (width := _width_set_by(op))), 64)
    if width == 64:
        return []
    reason = f"the module's data layout makes 'index' {width} bits wide, and mlir-gpu lowers it to 64 only"
    type_ = root.form.value("function_type")
    for each in (*type_.inputs, *type_.results) if isinstance(type_, FunctionType) else ():
        if isinstance(each, MemRefType) or element_of(each) is INDEX:
            raise LoweringError(reason)
    return [Finding(root.origin, Problem(root.origin.shape.name_span, Code.CANNOT_LOWER, reason, Severity.WARNING))]


def _width_set_by(module: Operation) -> int | None:
    specs = (each for each in module.shape.attributes.values() if isinstance(each, DialectAttr))
    width = next((entries_of(each).get(INDEX) for each in specs if each.name == "dlti.dl_spec"), None)
    return width.value if isinstance(width, IntegerAttr) else None
