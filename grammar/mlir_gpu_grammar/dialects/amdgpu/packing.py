"""Rules for conversions to and from packed small floats."""

from __future__ import annotations

from ...hooks import rule
from ...problems import Code
from ...syntax.shape import Shape
from .elements import element_width


@rule("amdgpu.packed_trunc_2xfp8", "amdgpu.packed_stoch_round_fp8", "amdgpu.packed_scaled_trunc")
def _existing_values(op: Shape) -> None:
    if op.has("existing") and op.type("existing") is not op.type("res"):
        raise op.error("existing values must have same type as result", Code.TYPE_MISMATCH, "existing")


@rule("amdgpu.scaled_ext_packed_matrix")
def _first_scale(op: Shape) -> None:
    block, lane, byte = op.value("blockSize"), op.value("firstScaleLane"), op.value("firstScaleByte")
    if element_width(op.type("source")) != 8:
        if byte not in (0, second := block // 16):
            message = f"blockSize of {block} can only have firstScaleByte be 0 or {second} for f4 and f6."
            raise op.error(message, Code.ATTRIBUTE, "firstScaleByte")
    elif block == 16 and (lane, byte) not in ((0, 0), (16, 2)):
        message = "blockSize of 16 can only have (firstScaleLane, firstScaleByte) be (0, 0) or (16, 2) for f8."
        raise op.error(message, Code.ATTRIBUTE, "firstScaleByte")
