"""Rules for the warpgroup's asynchronous matrix multiplication."""

from __future__ import annotations

from typing import NamedTuple

from ...hooks import rule
from ...ir.llvm_types import parts_of
from ...problems import Code
from ...syntax.shape import Shape
from .matrix_fragments import geometry, wgmma_accumulator_size


class _Family(NamedTuple):
    """Element types that can be multiplied with each other."""

    elements: tuple[str, ...]
    accumulators: tuple[str, ...]
    k: int


_FAMILIES = (
    _Family(("f16",), ("f16", "f32"), 16),
    _Family(("bf16",), ("f16", "f32"), 16),
    _Family(("tf32",), ("f32",), 8),
    _Family(("e4m3", "e5m2"), ("f16", "f32"), 32),
    _Family(("s8", "u8"), ("s32",), 32),
    _Family(("b1",), ("s32",), 256),
)
_FLOAT_WIDTHS = range(8, 257, 8)
_INTEGER_WIDTHS = (8, 24, *range(16, 257, 16))


@rule("nvvm.wgmma.mma_async")
def _accumulator(op: Shape) -> None:
    fields = parts_of(op.type("results"))
    if odd := next((field for field in fields if field is not fields[0]), None):
        raise op.error(f"all elements in struct must be same type but there is '{odd}'", Code.OPERAND, "inouts")
    if op.value("typeD") not in ("f32", "f16", "s32"):
        raise op.error(f"does not support the given output type {op.value('typeD')}", at="typeD")
    for scale in ("scaleA", "scaleB"):
        if op.value("typeD") == "s32" and op.value(scale) == "neg":
            raise op.error("has s32 output, scaleA and scaleB cannot be neg", at=scale)


@rule("nvvm.wgmma.mma_async")
def _types_and_shape(op: Shape) -> None:
    a, b, d = map(op.value, ("typeA", "typeB", "typeD"))
    family = next((family for family in _FAMILIES if a in family.elements and b in family.elements), None)
    if not family or d not in family.accumulators or ((a, d) == ("bf16", "f16") and op.since("2026-11")):
        raise op.error(f"{d} += {a} * {b}, it is not supported.", at="typeD" if family else "typeB")
    m, n, k = geometry(op)
    if m != 64:
        raise op.error("shape 'm' must be 64", at="shape")
    if k != family.k:
        raise op.error(f"shape 'k' must be {family.k} for input type {a}", at="shape")
    if n not in (_INTEGER_WIDTHS if d == "s32" else _FLOAT_WIDTHS):
        raise op.error(f"has input type {a} n is set to {n}, it is not supported.", at="shape")
    layout_a, layout_b = op.value("layoutA"), op.value("layoutB")
    if a not in ("f16", "bf16") and (layout_a, layout_b) != ("row", "col"):
        raise op.error(
            f"given layouts layout_a = {layout_a} and layout_b = {layout_b} for input types {a} and {b} requires "
            "transpose. However, this is only supported for: f16 and bf16",
            at="layoutB" if layout_a == "row" else "layoutA",
        )
    wanted, found = wgmma_accumulator_size(op), len(parts_of(op.type("results")))
    if found != wanted:
        raise op.error(f"results {wanted}, however output struct has {found} elements", Code.OPERAND, "inouts")
    if d != "s32" and op.value("satfinite") == "satfinite":
        message = f" `satfinite` can be only used with s32 accumulator, however the current accumulator is {d}"
        raise op.error(message, at="satfinite")
