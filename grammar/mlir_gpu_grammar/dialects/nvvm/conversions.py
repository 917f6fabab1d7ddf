"""Rules for the conversions between floating-point formats."""

from __future__ import annotations

from ...hooks import rule
from ...syntax.shape import Shape

_FP4, _FP6, _FP8, _SCALE = ("f4E2M1FN",), ("f6E2M3FN", "f6E3M2FN"), ("f8E4M3FN", "f8E5M2"), "f8E8M0FNU"

# The narrow types that each conversion takes. Later versions check some of them earlier, as constraints.
_NARROW_TYPES = {
    "f32x2.to.f4x2": _FP4,
    "f32x4.to.f4x4": _FP4,
    "f4x2.to.f16x2": _FP4,
    "f32x2.to.f6x2": _FP6,
    "f32x4.to.f6x4": _FP6,
    "f6x2.to.f16x2": _FP6,
    "f16x2.to.f8x2": _FP8,
    "f32x4.to.f8x4": _FP8,
    "f8x2.to.f16x2": _FP8,
}


def _direction(op: Shape) -> str:
    return "conversions from " + op.name.removeprefix("nvvm.convert.").replace(".", " ")


def _require_narrow_type(op: Shape, allowed: tuple[str, ...]) -> None:
    name = "srcType" if op.name.endswith("16x2") else "dstTy"
    if op.value(name).text not in allowed:
        types = " and ".join(f"'{each}'" for each in allowed) + (" types are" if len(allowed) > 1 else " type is")
        raise op.error(f"Only {types} supported for {_direction(op)}.", at=name)


@rule(*(f"nvvm.convert.{name}" for name in _NARROW_TYPES))
def _narrow_type(op: Shape) -> None:
    _require_narrow_type(op, _NARROW_TYPES[op.name.removeprefix("nvvm.convert.")])


@rule("nvvm.convert.float.to.tf32")
def _to_tf32(op: Shape) -> None:
    if op.value("rnd") not in ("rn", "rz", "rna"):
        raise op.plain_error("Only {rn,rz,rna} rounding modes supported for ConvertFloatToTF32Op.", at="rnd")
    if op.value("rnd") == "rna" and op.value("relu"):
        raise op.plain_error("Relu not supported with rna rounding mode.", at="relu")


@rule("nvvm.convert.f32x2.to.f16x2", "nvvm.convert.f32x2.to.bf16x2")
def _to_half(op: Shape) -> None:
    stochastic = op.value("rnd") == "rs"
    if op.value("rnd") not in ("rn", "rz", "rs"):
        raise op.error(f"Only RN, RZ, and RS rounding modes are supported for {_direction(op)}.", at="rnd")
    if stochastic and not op.has("random_bits"):
        raise op.error("random_bits is required for RS rounding mode.", at="rnd")
    if not stochastic and op.has("random_bits"):
        raise op.error("random_bits not supported for RN and RZ rounding modes.", at="random_bits")
    if stochastic and op.value("pzo") and op.since("2026-11"):
        raise op.error("pzo not supported for RS rounding mode.", at="pzo")


@rule("nvvm.convert.f32x2.to.f8x2", "nvvm.convert.bf16x2.to.f8x2")
def _to_fp8(op: Shape) -> None:
    source, target = op.name.split(".")[2], op.value("dstTy").text
    if source == "bf16x2" and not op.since("2026-08"):
        _require_narrow_type(op, (_SCALE,))
        if op.value("rnd") not in ("rz", "rp"):
            raise op.error(f"Only RZ and RP rounding modes are supported for {_direction(op)}.", at="rnd")
    elif target == _SCALE:
        _check_to_scale(op, source)
    elif target in _FP8:
        _check_to_finite_fp8(op, source)
    else:
        message = f"Only '{_FP8[0]}', '{_FP8[1]}', and '{_SCALE}' types are supported for {_direction(op)}"
        raise op.error(message, at="dstTy")


def _check_to_scale(op: Shape, source: str) -> None:
    if op.value("rnd") not in ("rz", "rp"):
        message = f"Only RZ and RP rounding modes are supported for conversions from {source} to '{_SCALE}' type"
        raise op.error(message, at="rnd")
    for flag in ("relu", "pzo") if op.since("2026-11") else ("relu",):
        if op.value(flag):
            raise op.error(f"{flag} not supported for conversions to '{_SCALE}' type", at=flag)


def _check_to_finite_fp8(op: Shape, source: str) -> None:
    conversions = f"conversions from {source} to '{_FP8[0]}' and '{_FP8[1]}' types"
    if not op.since("2026-11") and op.value("rnd") != "rn":
        raise op.error(f"Only RN rounding mode is supported for {conversions}", at="rnd")
    if op.value("rnd") not in ("rn", "rz"):
        raise op.error(f"Only RN and RZ rounding modes are supported for {conversions}", at="rnd")
    if op.value("sat") != "satfinite":
        raise op.error(f"Only SATFINITE saturation mode is supported for {conversions}", at="sat")


@rule("nvvm.convert.f8x2.to.bf16x2")
def _from_fp8(op: Shape) -> None:
    if not op.since("2026-08"):
        _require_narrow_type(op, (_SCALE,))
    elif op.value("srcType").text == _SCALE:
        conversions = f"conversions from '{_SCALE}' type"
        if op.value("sat") != "none":
            raise op.error(f"Only NONE saturation mode is supported for {conversions}", at="sat")
        if op.has("scaleFactor"):
            raise op.error(f"scaleFactor not supported for {conversions}", at="scaleFactor")
        if op.value("relu"):
            raise op.error(f"relu not supported for {conversions}", at="relu")
