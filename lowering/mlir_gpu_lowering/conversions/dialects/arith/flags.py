"""The attributes that an arith or math op hands on to the llvm op that it becomes."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import Attribute, IntegerAttr
from mlir_gpu_grammar.ir.types import I32

from ....ir import LoweringError, Op
from ...converter import Converter

_ROUNDING = {
    "to_nearest_even": "tonearest",
    "downward": "downward",
    "upward": "upward",
    "toward_zero": "towardzero",
    "to_nearest_away": "tonearestaway",
}
_SAME_NAME = {"isExact", "nonNeg"}
_OVERFLOW_BITS = {"nsw": 1, "nuw": 2}


def flags_for(converter: Converter, op: Op, target: str) -> dict[str, Attribute]:
    """All of them only permit optimizations, so those that the target op lacks can be left out."""
    flags = {name: flag for name, flag in op.form.attributes.items() if name in _SAME_NAME}
    if fast := op.form.value("fastmath"):
        flags["fastmathFlags"] = converter.attribute(f"#llvm.fastmath<{', '.join(fast)}>")
    if overflow := op.form.value("overflowFlags"):
        flags["overflowFlags"] = IntegerAttr(I32, sum(_OVERFLOW_BITS.get(flag, 0) for flag in overflow))
    spec = converter.catalog.op(target)
    return {name: flag for name, flag in flags.items() if spec and name in spec.attributes}


def translated(converter: Converter, op: Op, target: str) -> tuple[str, dict[str, Attribute]]:
    """The llvm op and its attributes. A rounding mode calls for the constrained form of `target`."""
    mode, assembly = op.form.value("roundingmode"), converter.module.for_assembly
    if not mode or (assembly and mode == "to_nearest_even"):
        return target, flags_for(converter, op, target)
    if assembly:
        raise LoweringError(f"LLVM's GPU back ends would ignore its rounding mode '{mode}' and round to nearest")
    return f"llvm.intr.experimental.constrained.{target.rpartition('.')[2]}", {
        "roundingmode": converter.enum("llvm.RoundingMode", _ROUNDING[mode]),
        "fpExceptionBehavior": converter.enum("llvm.FPExceptionBehavior", "ignore"),
    }
