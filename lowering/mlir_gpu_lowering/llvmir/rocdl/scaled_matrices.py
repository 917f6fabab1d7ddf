"""The matrix multiplications whose inputs may be in any of five formats. LLVM checks that they are large enough."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import I32, VectorType

from ...ir import LoweringError, Op
from ..builder import Builder, operands, translates
from ..llvm.intrinsics import declared_intrinsic, immediate
from ..values import Number, Val

_FORMAT_BITS = (8, 8, 6, 6, 4)


@translates("rocdl.mfma.scale.f32.16x16x128.f8f6f4", "rocdl.mfma.scale.f32.32x32x64.f8f6f4")
def _scaled_mfma(builder: Builder, op: Op) -> Val:
    product = declared_intrinsic(builder, op)
    formats = operands(op, "args")[3:5] or [immediate(builder, op, name) for name in ("cbsz", "blgp")]
    _check_inputs(op, formats, elements=32)
    return product


@translates("rocdl.wmma.scale.f32.16x16x128.f8f6f4", "rocdl.wmma.scale16.f32.16x16x128.f8f6f4")
def _scaled_wmma(builder: Builder, op: Op) -> Val:
    _check_inputs(op, [immediate(builder, op, name) for name in ("fmtA", "fmtB")], elements=64)
    return declared_intrinsic(builder, op)


def _check_inputs(op: Op, formats: list[Val], elements: int) -> None:
    """Each lane holds that many `elements` of each input, and may have words to spare."""
    for name, matrix, format_ in zip("AB", op.operands, formats, strict=False):
        if not isinstance(format_, Number) or format_.value not in range(len(_FORMAT_BITS)):
            raise LoweringError(f"the format of {name} must be from 0 to {len(_FORMAT_BITS) - 1}, not {format_.text}")
        widths = sorted({bits for bits in _FORMAT_BITS if bits >= _FORMAT_BITS[format_.value]})
        allowed = [VectorType((elements * bits // 32,), I32) for bits in widths]
        if matrix.type not in allowed:
            raise LoweringError(f"in its format, {name} must be {' or '.join(map(str, allowed))}, not {matrix.type}")
