"""Rules for the reciprocal and the floating-point conversions."""

from __future__ import annotations

from ...hooks import rule
from ...ir.types import BF16, F16, F32, F64, FloatType, VectorType, element_of
from ...problems import Code
from ...syntax.shape import Shape

_E8M0 = FloatType("f8E8M0FNU")
_WIDE = (16, 32, 64)


def _rounding(keyword: str) -> str:
    return f"#nvvm.fp_rnd_mode<{keyword}>"


@rule("nvgpu.rcp")
def _rcp(op: Shape) -> None:
    rounding = op.value("rounding")
    if not op.since("2026-08"):
        if rounding != "approx" or not op.value("ftz"):
            message = f"has a limitation. #nvgpu<rcp_rounding_mode {rounding}> or non-ftz is not supported yet."
            raise op.error(message, Code.ATTRIBUTE, "rounding")
    elif not op.value("approx") or not op.value("ftz"):
        raise op.error("has a limitation. non-approx or non-ftz is not supported yet.", Code.ATTRIBUTE)
    elif rounding != "none":
        raise op.error(f"has a limitation. {_rounding(rounding)} is not supported yet.", Code.ATTRIBUTE, "rounding")


def _converted_elements(op: Shape) -> tuple[FloatType, FloatType]:
    """Of the operand and the result, once their shapes are found to agree."""
    source, result = op.type("in"), op.type("out")
    got = f"got '{source}' and '{result}'"
    if isinstance(source, VectorType) != isinstance(result, VectorType):
        raise op.error(f"input and output must both be scalars or both be vectors, {got}", Code.TYPE_MISMATCH, "in")
    if isinstance(source, VectorType) and isinstance(result, VectorType) and source.shape != result.shape:
        raise op.error(f"input and output shapes must match, {got}", Code.TYPE_MISMATCH, "in")
    source, result = element_of(source), element_of(result)
    assert isinstance(source, FloatType) and isinstance(result, FloatType)
    return source, result


def _require_rounding(op: Shape, allowed: tuple[str, ...], where: str = "") -> None:
    if op.value("rnd") not in allowed:
        message = f"expects {' or '.join(map(str.upper, allowed))} rounding mode{where}"
        raise op.error(f"{message}, but got {_rounding(op.value('rnd'))}", Code.ATTRIBUTE, "rnd")


@rule("nvgpu.truncf")
def _truncf(op: Shape) -> None:
    source, result = _converted_elements(op)
    if result.width >= source.width:
        raise op.error(f"result type '{result}' must be narrower than operand type '{source}'", Code.TYPE_MISMATCH)
    if source.width not in _WIDE:
        raise op.error(f"input type must be 64/32/16 bitwidth, but got {source.width}", Code.OPERAND, "in")
    halves, stochastic = source is F32 and result in (F16, BF16), op.value("rnd") == "rs"
    if result is _E8M0:
        _require_rounding(op, ("rz", "rp"), " when result type is e8m0")
    elif stochastic:
        if not halves:
            message = f"RS (stochastic) rounding is only supported for f32->f16/bf16, got '{source}' -> '{result}'"
            raise op.error(message, Code.ATTRIBUTE, "rnd")
        if not op.has("random_bits"):
            raise op.error("random_bits operand is required with RS rounding", Code.OPERAND, "rnd")
    elif halves:
        _require_rounding(op, ("rn", "rz"), " for f32 to f16/bf16")
    else:
        _require_rounding(op, ("rn",), " for f64 input" if source is F64 and result.width >= 16 else "")
    if op.has("random_bits") and not stochastic:
        raise op.error("random_bits can only be used with RS rounding mode", Code.OPERAND, "random_bits")


@rule("nvgpu.extf")
def _extf(op: Shape) -> None:
    source, result = _converted_elements(op)
    if result.width <= source.width:
        raise op.error(f"result type '{result}' must be wider than operand type '{source}'", Code.TYPE_MISMATCH)
    if result.width not in _WIDE:
        raise op.error(f"result type must be 16, 32, or 64 bitwidth, but got {result.width}", Code.RESULT)
    if source is _E8M0 and result not in (BF16, F32):
        raise op.error("expects bf16 or f32 output type when input type is e8m0.", Code.RESULT)
    _require_rounding(op, ("rn",))
    if op.value("relu") and result is BF16:
        raise op.error("relu is not supported for bf16 destination", Code.ATTRIBUTE, "relu")
