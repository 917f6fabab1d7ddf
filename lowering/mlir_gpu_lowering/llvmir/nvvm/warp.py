"""What the threads of a warp or warpgroup do together."""

from __future__ import annotations

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..values import Val, i64


@translates("nvvm.ldmatrix")
def _load_matrix(builder: Builder, op: Op) -> Val:
    form, shape = op.form, op.form.value("shape")
    name = (
        f"llvm.nvvm.ldmatrix.sync.aligned.m{shape['m']}n{shape['n']}.x{form.value('num')}"
        f"{'.trans' * (form.value('layout') == 'col')}.{form.value('eltType')}"
    )
    return builder.intrinsic(name, operands(op), result_type(op))


@translates("nvvm.wgmma.wait.group.sync.aligned")
def _wait_for_warpgroup(builder: Builder, op: Op) -> None:
    builder.intrinsic("llvm.nvvm.wgmma.wait_group.sync.aligned", [i64(op.form.value("group"))])
