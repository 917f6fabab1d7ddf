"""MLIR 22's workgroup and grid sizes, which the ROCm device library gives."""

from __future__ import annotations

from mlir_gpu_grammar.ir.llvm_types import LLVMFunctionType
from mlir_gpu_grammar.ir.types import I32, I64

from ...ir import Op
from ..builder import Builder, result_type, translates
from ..signatures import Mistyped, result_range
from ..values import Val

_FUNCTIONS = {"rocdl.workgroup.dim": "__ockl_get_local_size", "rocdl.grid.dim": "__ockl_get_num_groups"}
_GETTER = LLVMFunctionType(I64, (I32,), False)


@translates(*(f"{family}.{axis}" for family in _FUNCTIONS for axis in "xyz"))
def _dimension(builder: Builder, op: Op) -> Val:
    family, _, axis = op.name.rpartition(".")
    name = _FUNCTIONS[family]
    builder.module.declare(name, _GETTER)
    size = builder.define(I64, f"call {_widened_range(op)}i64 @{name}(i32 {'xyz'.index(axis)})")
    return size if result_type(op) is I64 else Mistyped(result_type(op), f"@{name}", I64)


def _widened_range(op: Op) -> str:
    if not (bounds := op.form.value("range")):
        return ""
    width = bounds["type"].width
    return result_range(
        I64 if width < 64 else bounds["type"], bounds["lower"] % 2**width, bounds["upper"] % 2**width, I64
    )
