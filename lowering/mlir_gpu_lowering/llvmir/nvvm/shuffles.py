"""Exchanges of values between the threads of a warp."""

from __future__ import annotations

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..values import Val


@translates("nvvm.shfl.sync")
def _shuffle(builder: Builder, op: Op) -> Val:
    form = op.form
    name = f"llvm.nvvm.shfl.sync.{form.value('kind')}.{form.type('val')}{'p' * form.has('return_value_and_is_valid')}"
    return builder.intrinsic(name, operands(op), result_type(op))
