from __future__ import annotations

from mlir_gpu_grammar.ir.interned import joined

from ...ir import LoweringError, Op
from ..converter import Converter, Values, converts
from ..functions import assembled, expanded
from ..types import parameter_types


@converts("builtin.unrealized_conversion_cast")
def _cast(converter: Converter, op: Op) -> Values:
    """It means something only between two views of the same LLVM values."""
    given, wanted = ([value.type for value in values] for values in (op.operands, op.results))
    if given == wanted:
        return op.operands
    if len(wanted) == 1 and given == parameter_types(op.form.result_types[0]):
        return [assembled(converter, op.form.result_types[0], op.operands)]
    if len(given) == 1 and wanted == parameter_types(op.form.operand_types[0]):
        return expanded(converter, op.operands[0])
    raise LoweringError(f"in LLVM IR, '{joined(given)}' is not '{joined(wanted)}', and no other cast undoes this one")
