"""CDNA's matrix products: dense, scaled and sparse."""

from __future__ import annotations

from functools import partial

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, is_float, length
from mlir_gpu_grammar.ir.types import I32, IntegerType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from .chips import require
from .instructions import compute, enum_number
from .products import Product, select, shape_of, without_bfloat
from .registers import as_words, bit_count, recast
from .small_floats import format_number, native_name

_FOUR_FOR_EACH_LANE = "32x32x4:2 16x16x4:4 4x4x4:16 32x32x8 16x16x16"
_EIGHT_FOR_EACH_LANE = "32x32x16 16x16x32"
_DENSE = (
    Product("f32", "f32", "32x32x1:2 16x16x1:4 4x4x1:16 32x32x2 16x16x4", "908-950", "f32"),
    Product("f64", "f64", "16x16x4 4x4x4:4", "90a-950", "f64"),
    Product("f16", "f32", _FOUR_FOR_EACH_LANE, "908-950", "f16"),
    Product("bf16", "f32", "32x32x2:2 16x16x2:4 4x4x2:16 32x32x4 16x16x8", "908-950", "bf16"),
    Product("bf16", "f32", _FOUR_FOR_EACH_LANE, "90a-950", "bf16.1k"),
    Product("f16 bf16", "f32", _EIGHT_FOR_EACH_LANE, "950", ".{a}"),
    Product("i8", "i32", _FOUR_FOR_EACH_LANE, "908-950", "i8"),
    Product("i8", "i32", _EIGHT_FOR_EACH_LANE, "942-950", ".i8"),
    Product("i8", "i32", "32x32x32 16x16x64", "950", ".i8"),
    Product("f8", "f32", _EIGHT_FOR_EACH_LANE, "942-950", ".{a}.{b}"),
)
_REDUCED_PRECISION = Product("f32", "f32", "32x32x4 16x16x8", "942-950", ".xf32")
_SPARSE = (
    Product("f16 bf16", "f32", "32x32x16 16x16x32", "942-950", ".{a}"),
    Product("f16 bf16", "f32", "32x32x32 16x16x64", "950", ".{a}"),
    Product("i8", "i32", "32x32x32 16x16x64", "942-950", ".i8"),
    Product("i8", "i32", "32x32x64 16x16x128", "950", ".i8"),
    Product("f8", "f32", "32x32x32 16x16x64", "942-950", ".{a}.{b}"),
    Product("f8", "f32", "32x32x64 16x16x128", "950", ".{a}.{b}"),
)
_SCALED_SHAPES = ("32x32x64", "16x16x128")


@converts("amdgpu.mfma")
def _dense(converter: Converter, op: Op) -> Value:
    form = op.form
    controls = {"cbsz": form.value("cbsz"), "abid": form.value("abid"), "blgp": enum_number(converter, op, "blgp")}
    if negations := sum(form.has(f"negate{matrix}") << at for at, matrix in enumerate("ABC")):
        require(converter, "942-950", "negation")
        controls["blgp"] = negations  # which products of doubles have no other use for
    if is_float(form.type("sourceA"), 4, 6, 8) and shape_of(op) in _SCALED_SHAPES and form.value("blocks") == 1:
        if any(controls.values()):
            raise LoweringError("this product keeps its formats in cbsz and blgp, so it cannot permute lanes")
        return _scaled(converter, op)
    table = (*_DENSE, _REDUCED_PRECISION) if form.has("reducePrecision") else _DENSE
    name = "mfma." + select(converter, op, table, partial(native_name, converter))
    a, b, c = op.operands
    return compute(converter, name, c.type, _dense_source(converter, a), _dense_source(converter, b), c, **controls)


def _dense_source(converter: Converter, source: Value) -> Value:
    bits = bit_count(converter, source.type)
    if element_width(source.type) == 8:
        return recast(converter, source, IntegerType(bits)) if bits <= 64 else as_words(converter, source)
    return without_bfloat(converter, source) if bits <= 64 else source


def _scaled(converter: Converter, op: Op) -> Value:
    """Also for an `amdgpu.mfma`, since LLVM takes constant zeros to mean that there are no scales."""
    require(converter, "950")
    if shape_of(op) not in _SCALED_SHAPES:
        raise LoweringError(f"a scaled product is {' or '.join(_SCALED_SHAPES)}, not {shape_of(op)}")
    a, b, c = op.operands[:3]
    rest: dict[str, Value | int] = {"cbsz": format_number(a.source_type), "blgp": format_number(b.source_type)}
    for side in "AB":
        scales = op.named(f"scales{side}")
        rest[f"opsel{side}"] = op.form.value(f"scalesIdx{side}") or 0
        rest[f"scale{side}"] = as_words(converter, scales[0]) if scales else converter.constant(I32, 0)
    name = f"mfma.scale.f32.{shape_of(op)}.f8f6f4"
    return compute(converter, name, c.type, as_words(converter, a), as_words(converter, b), c, **rest)


converts("amdgpu.scaled_mfma")(_scaled)


@converts("amdgpu.sparse_mfma")
def _sparse(converter: Converter, op: Op) -> Value:
    name = "smfmac." + select(converter, op, _SPARSE, partial(native_name, converter))
    a, b, c, indices = op.operands
    if element_width(a.type) == 8:
        a, b = as_words(converter, a), as_words(converter, b)
    elif length(a.type) == 4:
        a, b = without_bfloat(converter, a), without_bfloat(converter, b)
    controls = {key: op.form.value(key) for key in ("cbsz", "abid")}
    return compute(converter, name, c.type, a, b, c, as_words(converter, indices), **controls)
