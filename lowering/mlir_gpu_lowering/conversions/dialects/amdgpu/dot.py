"""The dot product of the values in two words."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, is_float, length
from mlir_gpu_grammar.ir.types import element_of

from ....ir import Op, Value
from ...converter import Converter, converts
from .chips import by_chip
from .instructions import compute, flags_of
from .products import signs
from .registers import as_words
from .small_floats import format_name

_OLDER, _ALL = "906-950 1011-1036", "906-950 1011-"
# By the sources' elements and the accumulator.
_FLOATS = {
    ("f16", "f32"): {_ALL: "fdot2"},
    ("f16", "f16"): {"1100-": "fdot2.f16.f16"},
    ("bf16", "f32"): {"950 1100-": "fdot2.f32.bf16"},
    ("bf16", "bf16"): {"1100-": "fdot2.bf16.bf16"},
}


@converts("amdgpu.dot")
def _dot(converter: Converter, op: Op) -> Value:
    a, b, c = op.operands
    name = by_chip(converter, _choices(op), f"this dot product of '{a.source_type}'")
    if element_width(a.type) <= 8:
        a, b = as_words(converter, a), as_words(converter, b)
    flags = flags_of(converter, name, clamp=op.form.has("clamp"), **(signs(op) if name.startswith("su") else {}))
    return compute(converter, name, c.type, a, b, c, **flags)


def _choices(op: Op) -> dict[str, str]:
    a, b, c = op.form.operand_types
    if is_float(a, 8):
        return {"1200-1201": f"dot4.f32.{format_name(a)}.{format_name(b)}"}
    if is_float(a):
        return _FLOATS[element_of(a).text, c.text]
    count, signed = length(a), sum(signs(op).values())
    if count == 2:
        return {_OLDER: "sdot2" if signed else "udot2"}
    either_sign = {"1100-": f"sudot{count}"}
    return ({_ALL: f"udot{count}"}, either_sign, {_OLDER: f"sdot{count}", **either_sign})[signed]
