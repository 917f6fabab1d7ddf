"""A warp's loads and stores of matrices in shared memory."""

from __future__ import annotations

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..values import Val


@translates("nvvm.ldmatrix", "nvvm.stmatrix")
def _move(builder: Builder, op: Op) -> Val:
    form, shape = op.form, op.form.value("shape")
    count = form.value("num") or len(op.named("sources"))
    name = (
        f"llvm.{op.name}.sync.aligned.m{shape['m']}n{shape['n']}.x{count}"
        f"{'.trans' * (form.value('layout') == 'col')}.{form.value('eltType')}"
    )
    return builder.intrinsic(name, operands(op), result_type(op))
