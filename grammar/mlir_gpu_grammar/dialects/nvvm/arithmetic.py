"""Rules for the modifiers of floating-point arithmetic, and for byte permutes."""

from __future__ import annotations

from ...hooks import rule
from ...ir.types import element_of
from ...syntax.shape import Shape

_OPERATIONS = {"nvvm.addf": "additions", "nvvm.subf": "subtractions", "nvvm.mulf": "multiplications"}


def _element(op: Shape) -> str:
    return element_of(op.type("res")).text


def _flush_or_saturation(op: Shape) -> str:
    """The name of whichever of the two is set."""
    return "ftz" if op.value("ftz") else "sat" * (op.value("sat") != "none")


def _check_modifiers_by_type(op: Shape, operations: str, on_f64: str) -> None:
    element, modifier = _element(op), _flush_or_saturation(op)
    subject = f"{element} and vector<2x{element}> {operations}".rstrip()
    if element == "f64" and modifier:
        raise op.error(f"FTZ and saturation are not supported for {on_f64}", at=modifier)
    if element in ("f16", "bf16") and op.value("rnd") not in ("none", "rn"):
        raise op.error(f"only RN rounding mode is supported for {subject}", at="rnd")
    if element == "bf16" and modifier:
        raise op.error(f"FTZ and saturation are not supported for {subject}", at=modifier)


@rule(*_OPERATIONS)
def _add_or_multiply(op: Shape) -> None:
    operations = _OPERATIONS[op.name] if op.since("2026-11") else "additions/subtractions"
    _check_modifiers_by_type(op, operations, f"{operations} involving f64 type")
    if _element(op) == "f16" and op.value("ftz") and op.value("sat") == "none" and not op.since("2026-11"):
        raise op.error(f"FTZ with no saturation is not supported for f16 and vector<2xf16> {operations}", at="ftz")


@rule("nvvm.fma")
def _fused_multiply_add(op: Shape) -> None:
    relu, out_of_bounds = op.value("relu"), op.value("oob")
    if op.value("rnd") == "none":
        raise op.error("rounding mode must be specified", at="rnd")
    if relu and op.value("sat") == "sat":
        raise op.error("relu and saturation are not supported together", at="relu")
    if out_of_bounds and _flush_or_saturation(op):
        raise op.error("oob is not supported with saturation or FTZ", at="oob")
    if (relu or out_of_bounds) and _element(op) not in ("f16", "bf16"):
        raise op.error("relu and oob are only supported for f16 and bf16", at="relu" if relu else "oob")
    _check_modifiers_by_type(op, "", "f64 type")


@rule("nvvm.divf")
def _one_kind_of_division(op: Shape) -> None:
    approximate = [name for name in ("approx", "full") if op.value(name)]
    if len(approximate) > 1:
        raise op.error("'approx' and 'full' are mutually exclusive", at="full")
    if approximate and _element(op) == "f64":
        raise op.error("'approx' and 'full' forms are f32-only", at=approximate[0])
    if approximate and op.value("rnd") != "none":
        raise op.error("'approx' and 'full' forms do not accept a rounding mode", at="rnd")
    if not approximate and op.value("rnd") == "none":
        raise op.error("rounding mode cannot be None for the rounded divide", at="rnd")


@rule("nvvm.sqrt")
def _rounded_root(op: Shape) -> None:
    if op.value("rnd") == "none":
        raise op.error("rounding mode cannot be None", at="rnd")


@rule("nvvm.divf", "nvvm.sqrt")
def _f64_keeps_subnormals(op: Shape) -> None:
    if _element(op) == "f64" and op.value("ftz"):
        raise op.error("FTZ is not supported for f64", at="ftz")


@rule("nvvm.ex2")
def _flush_suits_the_pair(op: Shape) -> None:
    if _element(op) == "f16" and op.value("ftz"):
        raise op.error("FTZ is not supported for vector<2xf16>", at="ftz")
    if _element(op) == "bf16" and not op.value("ftz"):
        raise op.error("FTZ is required for vector<2xbf16>", at="ftz")


@rule("nvvm.prmt")
def _mode_suits_the_operands(op: Shape) -> None:
    mode = op.value("mode")
    if (mode in ("default", "f4e", "b4e")) != op.has("hi"):
        verb, culprit = ("does not accept", "hi") if op.has("hi") else ("requires", "mode")
        raise op.plain_error(f"mode '{mode}' {verb} 'hi' operand.", at=culprit)
