"""The products of the fifth-generation tensor cores, and the descriptors of their matrices."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import I32, I64

from ...ir import LoweringError, NotConstantError, Op
from ..builder import Builder, operand, operands, optional_operand, translates
from ..values import Number, Val, i32, i64

_COLLECTOR_USES = ("discard", "lastuse", "fill", "use")
# The attributes that become the last arguments, in order. LLVM numbers each one's cases as they stand here.
_IMMEDIATES = {
    "kind": ("f16", "tf32", "f8f6f4", "i8", "ti16"),
    "ctaGroup": (None, "cta_1", "cta_2"),
    "collectorBBuffer": ("b0", "b1", "b2", "b3"),
    "collectorOp": _COLLECTOR_USES,
    "collectorOpA": _COLLECTOR_USES,
    "collectorOpB": _COLLECTOR_USES,
}
# A shared memory descriptor's fields, with their first bit and width. The one without an operand is always 1.
_DESCRIPTOR = {
    "startAddr": (0, 14),
    "leadingDimOffset": (16, 14),
    "strideDimOffset": (32, 14),
    None: (46, 3),
    "baseOffset": (49, 3),
    "leadingDimMode": (52, 1),
    "swizzleMode": (61, 3),
}


def _product(builder: Builder, op: Op, variant: str) -> None:
    """An attribute that the intrinsic's name spells out is not also an argument."""
    form = op.form
    named = {"kind": "block_scale" in op.name, "ctaGroup": form.has("disableOutputLane")}
    immediates = [
        i32(cases.index(form.value(name)))
        for name, cases in _IMMEDIATES.items()
        if form.value(name) and not named.get(name)
    ]
    family = f"llvm.nvvm.tcgen05.mma{'.ws' * ('.ws' in op.name)}{'.sp' * form.has('sparseMetadata')}"
    source = "shared" if form.type("matrixA") is I64 else "tensor"
    builder.intrinsic(f"{family}.{source}{variant}", [*operands(op), *immediates], overloads=[])


def _disabled_lanes(op: Op) -> str:
    return f".disable_output_lane.cg{op.form.value('ctaGroup')[-1]}" * op.form.has("disableOutputLane")


@translates("nvvm.tcgen05.mma", "nvvm.tcgen05.mma.sp")
def _plain(builder: Builder, op: Op) -> None:
    has = op.form.has
    if scale := optional_operand(op, "scaleInputD"):
        if not (isinstance(scale, Number) and 0 <= scale.value <= 15):
            raise NotConstantError("its scale must be a constant from 0 to 15", scale)
        if op.form.value("kind") not in ("f16", "tf32"):
            raise LoweringError("only the kinds f16 and tf32 take a scale")
    _product(builder, op, f"{'.scale_d' * has('scaleInputD')}{_disabled_lanes(op)}{'.ashift' * has('aShift')}")


@translates("nvvm.tcgen05.mma.block_scale", "nvvm.tcgen05.mma.sp.block_scale")
def _block_scaled(builder: Builder, op: Op) -> None:
    value = op.form.value
    _product(builder, op, f".{value('kind')}.block_scale.{value('blockScale')}".removesuffix(".default"))


@translates("nvvm.tcgen05.mma.ws", "nvvm.tcgen05.mma.ws.sp")
def _weight_stationary(builder: Builder, op: Op) -> None:
    _product(builder, op, ".zero_col_mask" * op.form.has("zeroColMask"))


@translates("nvvm.tcgen05.mma.decompress_b")
def _decompressing(builder: Builder, op: Op) -> None:
    _product(builder, op, f".f8f6f4{_disabled_lanes(op)}.decompress_b")


@translates("nvvm.tcgen05.mma.block_scale.decompress_b")
def _block_scaled_decompressing(builder: Builder, op: Op) -> None:
    _product(builder, op, ".mxf8f6f4.block_scale.block32.decompress_b")


@translates("nvvm.tcgen05.mma_smem_desc")
def _descriptor(builder: Builder, op: Op) -> Val:
    descriptor: Val = i64(0)
    for name, (start, width) in _DESCRIPTOR.items():
        field = builder.cast("zext", operand(op, name), I32) if name else i32(1)
        field = builder.cast("zext", builder.binary("and", field, i32(2**width - 1)), I64)
        descriptor = builder.binary("or", descriptor, builder.binary("shl", field, i64(start)))
    return descriptor
