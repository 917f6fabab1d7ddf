"""RDNA's and gfx1250's matrix products: dense, scaled and sparse."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.types import IntegerType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from .chips import require
from .instructions import compute, flags_of
from .products import Product, select, shape_of, signs, without_bfloat
from .registers import as_words, recast
from .small_floats import format_name, format_number

_RDNA, _RDNA4, _GFX1250 = "1100-1201", "1200-1201", "1250-"
_DENSE = (
    Product("f16", "f32 f16", "16x16x16", _RDNA, ".f16"),
    Product("bf16", "f32 bf16", "16x16x16", _RDNA, ".bf16"),
    Product("i8", "i32", "16x16x16", _RDNA, ".iu8"),
    Product("i4", "i32", "16x16x16", _RDNA, ".iu4"),
    Product("i4", "i32", "16x16x32", _RDNA4, ".iu4"),
    Product("f8", "f32", "16x16x16", _RDNA4, ".{a}_{b}"),
    Product("f32", "f32", "16x16x4", _GFX1250, ".f32"),
    Product("f16", "f32 f16", "16x16x32", _GFX1250, ".f16"),
    Product("bf16", "f32 bf16", "16x16x32", _GFX1250, ".bf16"),
    Product("i8", "i32", "16x16x64", _GFX1250, ".iu8"),
    Product("f8", "f32 f16", "16x16x64 16x16x128", _GFX1250, ".{a}_{b}"),
)
_SPARSE = (
    Product("f16", "f32 f16", "16x16x32", _RDNA4, ".f16"),
    Product("bf16", "f32 bf16", "16x16x32", _RDNA4, ".bf16"),
    Product("i8", "i32", "16x16x32", _RDNA4, ".iu8"),
    Product("i4", "i32", "16x16x32 16x16x64", _RDNA4, ".iu4"),
    Product("f8", "f32", "16x16x32", _RDNA4, ".{a}.{b}"),
    Product("f16", "f32 f16", "16x16x64", _GFX1250, ".f16"),
    Product("bf16", "f32 bf16", "16x16x64", _GFX1250, ".bf16"),
    Product("i8", "i32", "16x16x128", _GFX1250, ".iu8"),
    Product("f8", "f32 f16", "16x16x128", _GFX1250, ".{a}.{b}"),
)
_SCALE_FORMATS = {"f8E8M0FNU": 0, "f8E4M3FN": 2}


@converts("amdgpu.wmma")
def _dense(converter: Converter, op: Op) -> Value:
    name = "wmma." + select(converter, op, _DENSE, format_name)
    upper_halves = op.form.value("subwordOffset") == 1 and element_width(op.form.type("destC")) == 16
    if upper_halves:
        require(converter, "1100-1153", "subwordOffset")
    return _multiply(converter, op, name, op.form.value("k") > 16, opsel=upper_halves)


@converts("amdgpu.sparse_wmma")
def _sparse(converter: Converter, op: Op) -> Value:
    name = "swmmac." + select(converter, op, _SPARSE, format_name)
    if op.form.has("wave64"):
        require(converter, _RDNA4, "wave64")
    reuse = {flag: op.form.has(flag) for flag in ("reuseA", "reuseB")}
    return _multiply(converter, op, name, op.form.value("k") > 32, **reuse)


def _multiply(converter: Converter, op: Op, name: str, takes_bfloat: bool, **flags: bool) -> Value:
    def argument(value: Value) -> Value:
        if element_width(value.type) <= 8:
            return as_words(converter, value)
        return value if takes_bfloat else without_bfloat(converter, value)

    arguments = list(map(argument, op.operands))
    chosen = flags_of(converter, name, clamp=op.form.has("clamp"), **signs(op), **flags)
    return recast(converter, compute(converter, name, arguments[2].type, *arguments, **chosen), op.form.type("destD"))


@converts("amdgpu.scaled_wmma")
def _scaled(converter: Converter, op: Op) -> Value:
    require(converter, _GFX1250)
    a, b, c, *scales = op.operands
    count, any_format = length(scales[0].type), op.form.value("m") == 16
    if count != length(scales[1].type):
        raise LoweringError("both matrices must have the same number of scales")
    if not any_format and {format_name(a.source_type), format_name(b.source_type)} != {"fp4"}:
        raise LoweringError(f"a {shape_of(op)} product takes only 4-bit floats")
    controls = {}
    for side, matrix, scale in zip("AB", (a, b), scales, strict=True):
        controls[f"scale{side}Type"] = op.form.value(f"{side.lower()}_first_scale_lane") // 16
        controls[f"fmtScale{side}"] = _SCALE_FORMATS[element_of(scale.source_type).text]
        if any_format:
            controls[f"fmt{side}"] = format_number(matrix.source_type)
    name = f"wmma.scale{'16' if count == 8 else ''}.f32.{shape_of(op)}.{'f8f6f4' if any_format else 'f4'}"
    packed = (recast(converter, scale, IntegerType(8 * count)) for scale in scales)
    return compute(converter, name, c.type, as_words(converter, a), as_words(converter, b), c, *packed, **controls)
