from __future__ import annotations

from ...ir import LoweringError, Op
from ..builder import Builder, translates


@translates("rocdl.exp")
def _exponential(_builder: Builder, _op: Op) -> None:
    raise LoweringError(
        "MLIR makes an invalid call of it, since llvm.amdgcn.exp is the export instruction; use rocdl.exp2"
    )
