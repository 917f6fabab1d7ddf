from __future__ import annotations

from ...ir import Op
from ..builder import Builder, translates


@translates("rocdl.barrier")
def _barrier(builder: Builder, _op: Op) -> None:
    builder.emit('fence syncscope("workgroup") release')
    builder.intrinsic("llvm.amdgcn.s.barrier")
    builder.emit('fence syncscope("workgroup") acquire')
