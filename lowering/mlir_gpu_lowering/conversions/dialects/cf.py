from __future__ import annotations

from ...ir import Op
from ..converter import Converter, converts

_BRANCHES = {"cf.br": "llvm.br", "cf.cond_br": "llvm.cond_br", "cf.switch": "llvm.switch"}


@converts(*_BRANCHES)
def _branch(converter: Converter, op: Op) -> None:
    operands = {"value" if name == "flag" else name: op.named(name) for name in op.form.operand_groups}
    attributes = {name: value for name, value in op.form.attributes.items() if name != "operandSegmentSizes"}
    converter.create(_BRANCHES[op.name], operands, (), op.successors, **attributes)
