"""Conversions between floating-point formats. The intrinsics pass a pair of narrow values as an i16."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import I8, I16

from ...ir import Op
from ..builder import Builder, operand, operands, optional_operand, result_type, translates
from ..values import Number, Val, i1

_FORMATS = {
    "f4E2M1FN": "e2m1",
    "f6E2M3FN": "e2m3",
    "f6E3M2FN": "e3m2",
    "f8E4M3FN": "e4m3",
    "f8E5M2": "e5m2",
    "f8E8M0FNU": "ue8m0",
}
_SCALED = ".scale.n2.ue8m0"
_UNIT_SCALES = Number(I16, 0x7F7F)  # 1.0, twice, in ue8m0
_HALVES, _NARROW = ("f16x2", "bf16x2"), ("f4x2", "f6x2", "f8x2", "s2f6x2")


def _conversions(sources: tuple[str, ...], targets: tuple[str, ...]) -> list[str]:
    return [f"nvvm.convert.{source}.to.{target}" for source in sources for target in targets]


def _ends(op: Op) -> tuple[str, str]:
    _, _, source, _, target = op.name.split(".")
    return source, target


def _format(op: Op, attribute: str) -> str:
    return _FORMATS[op.form.value(attribute).text] if op.form.has(attribute) else "s2f6"


def _modifiers(op: Op, rounding: str, satfinite: bool | None = None) -> str:
    """`satfinite` is for the intrinsics whose names have it, or lack it, whatever the op says."""
    if satfinite is None:
        satfinite = op.form.value("sat") == "satfinite"
    return f".{rounding}{'.relu' * bool(op.form.value('relu'))}{'.satfinite' * satfinite}"


def _scale(op: Op) -> Val:
    return optional_operand(op, "scaleFactor") or _UNIT_SCALES


@translates("nvvm.convert.float.to.tf32")
def _to_tf32(builder: Builder, op: Op) -> Val:
    return builder.intrinsic(f"llvm.nvvm.f2tf32{_modifiers(op, op.form.value('rnd'))}", operands(op), result_type(op))


@translates(*_conversions(("f32x2",), _HALVES))
def _to_halves(builder: Builder, op: Op) -> Val:
    rounding = op.form.value("rnd")
    name = f"llvm.nvvm.ff2{_ends(op)[1]}{_modifiers(op, rounding)}"
    if builder.since("2026-11") and rounding != "rs":
        return builder.intrinsic(name, [*operands(op), i1(op.form.value("pzo"))], result_type(op), overloads=[])
    return builder.intrinsic(name, operands(op), result_type(op))


@translates(*_conversions(("f32x4",), ("f4x4", "f6x4", "f8x4")))
def _to_four_narrow(builder: Builder, op: Op) -> Val:
    name = f"llvm.nvvm.f32x4.to.{_format(op, 'dstTy')}x4{_modifiers(op, 'rs', satfinite=True)}"
    return builder.intrinsic(name, operands(op), result_type(op))


@translates(*_conversions(("f32x2", *_HALVES), _NARROW))
def _to_two_narrow(builder: Builder, op: Op) -> Val:
    (source, target), format_ = _ends(op), _format(op, "dstTy")
    # Every format but ue8m0 saturates, which the oldest intrinsics leave unsaid.
    satfinite = None if format_ == "ue8m0" else target != "f8x2" or source == "bf16x2"
    modifiers = _modifiers(op, op.form.value("rnd") or "rn", satfinite)
    name = f"llvm.nvvm.{'ff' if source == 'f32x2' else source}.to.{format_}x2{modifiers}"
    arguments = operands(op, "a", "b", "src")
    if format_ == "s2f6":
        pair = builder.intrinsic(name + _SCALED, [*arguments, _scale(op)], I16)
    elif builder.since("2026-11") and format_ != "ue8m0":
        pair = builder.intrinsic(name, [*arguments, i1(op.form.value("pzo"))], I16, overloads=[])
    else:
        pair = builder.intrinsic(name, arguments, I16)
    return builder.cast("trunc" if result_type(op) is I8 else "bitcast", pair, result_type(op))


@translates(*_conversions(_NARROW, _HALVES))
def _from_two_narrow(builder: Builder, op: Op) -> Val:
    source, target, format_ = operand(op, "src"), _ends(op)[1], _format(op, "srcType")
    arguments = [builder.cast("zext" if source.type is I8 else "bitcast", source, I16)]
    name = f"llvm.nvvm.{format_}x2.to.{target}"
    if format_ != "ue8m0":
        name += _modifiers(op, "rn")
        if target == "bf16x2":
            name, arguments = name + _SCALED, [*arguments, _scale(op)]
    return builder.intrinsic(name, arguments, result_type(op))
