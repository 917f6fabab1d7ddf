"""Rules for the fifth-generation tensor cores and their tensor memory."""

from __future__ import annotations

from ...hooks import rule
from ...ir.types import I32, I64, element_of
from ...problems import Code
from ...syntax.shape import Shape
from .matrix_fragments import vector_length

# How many registers one repetition of a load's or store's shape fills.
REGISTERS_PER_REPETITION = {
    "shape_16x64b": 1,
    "shape_16x128b": 2,
    "shape_16x256b": 4,
    "shape_32x32b": 1,
    "shape_16x32bx2": 1,
}
_MULTICASTS = {"shape_64x128b": ("warpx2_01_23", "warpx2_02_13"), "shape_32x128b": ("warpx4",)}
_MASK_LENGTHS = {"cta_1": 4, "cta_2": 8}


@rule("nvvm.tcgen05.cp")
def _multicast_suits_the_shape(op: Shape) -> None:
    shape, multicast = op.value("shape"), op.value("multicast")
    if shape not in _MULTICASTS:
        if multicast != "none":
            raise op.plain_error("Invalid multicast type for tcgen05.cp Op", at="multicast")
    elif multicast not in _MULTICASTS[shape]:
        raise op.plain_error(
            f"Shape {shape.removeprefix('shape_')} requires multicast {' or '.join(_MULTICASTS[shape])} "
            "for tcgen05.cp Op",
            at="multicast" if op.has("multicast") else "shape",
        )


@rule("nvvm.tcgen05.ld", "nvvm.tcgen05.st")
def _operands_suit_the_shape(op: Shape) -> None:
    shape, loads = op.value("shape"), op.name == "nvvm.tcgen05.ld"
    if shape == "shape_16x32bx2" and not op.has("offset"):
        raise op.plain_error("shape 16x32bx2 requires offset argument", Code.OPERAND, "shape")
    if shape != "shape_16x32bx2" and op.has("offset") and loads:
        raise op.plain_error("offset argument is only supported for shape 16x32bx2", Code.OPERAND, "offset")
    name, noun = ("res", "result type") if loads else ("val", "input")
    if (length := vector_length(op, name)) < REGISTERS_PER_REPETITION[shape]:
        message = f"invalid {noun} length {length} for shape {shape} in {op.name.removeprefix('nvvm.')} Op"
        raise op.plain_error(message, at="shape")


@rule("nvvm.tcgen05.ld.red")
def _reduction_suits_the_data(op: Shape) -> None:
    if element_of(op.type("data")) is not op.type("redVal"):
        raise op.plain_error("type of reduction value and element type of vector data should match", Code.TYPE_MISMATCH)
    if op.value("op") not in ("min", "max"):
        raise op.plain_error("only min and max reduction kinds are supported", at="op")
    for flag in ("abs", "nan"):
        if op.has(flag) and op.type("redVal") is I32:
            raise op.plain_error("abs or nan is only applicable for f32 type", at=flag)


@rule("nvvm.tcgen05.mma", "nvvm.tcgen05.mma.sp", "nvvm.tcgen05.mma.decompress_b")
def _mask_covers_the_group(op: Shape) -> None:
    length = vector_length(op, "disableOutputLane")
    if op.has("disableOutputLane") and length != _MASK_LENGTHS[op.value("ctaGroup")]:
        error = op.error if op.name.endswith("decompress_b") else op.plain_error
        message = f"Disable Output Lane of length {length} is incompatible with CtaGroupAttr"
        raise error(message, Code.OPERAND, "disableOutputLane")


@rule("nvvm.tcgen05.mma", "nvvm.tcgen05.mma.sp")
def _shift_of_a(op: Shape) -> None:
    if op.has("aShift") and op.type("matrixA") is I64:
        raise op.plain_error("A-shift can be applied only when matrix A is in tensor memory", at="matrixA")
    if op.has("aShift") and op.value("collectorOp") in ("fill", "use"):
        raise op.plain_error("Cannot use collector buffer operation fill or use with ashift", at="collectorOp")


@rule("nvvm.tcgen05.mma.block_scale", "nvvm.tcgen05.mma.sp.block_scale")
def _block_size_suits_the_kind(op: Shape) -> None:
    kind, block = op.value("kind"), op.value("blockScale")
    if kind == "mxf4nvf4" and block == "default":
        raise op.plain_error("mxf4nvf4 requires block scale attribute", at="kind")
    if kind != "mxf4nvf4" and block == "block16":
        raise op.plain_error(f"{kind} kind does not support block16 attribute", at="blockScale")
