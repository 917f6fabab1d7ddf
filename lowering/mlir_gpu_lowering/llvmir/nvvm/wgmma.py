"""Waiting for a warpgroup's products. The product itself has become inline PTX."""

from __future__ import annotations

from ...ir import Op
from ..builder import Builder, translates
from ..values import i64


@translates("nvvm.wgmma.wait.group.sync.aligned")
def _wait_for_warpgroup(builder: Builder, op: Op) -> None:
    builder.intrinsic("llvm.nvvm.wgmma.wait_group.sync.aligned", [i64(op.form.value("group"))])
