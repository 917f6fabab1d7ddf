"""Conversions to and from small floats that are packed into words."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.types import F32, I16, I32, Type, VectorType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from .chips import require
from .instructions import compute, spec_of
from .registers import WORD, as_words, recast
from .small_floats import format_name, native_name


@converts("amdgpu.ext_packed_fp8")
def _extend(converter: Converter, op: Op) -> Value:
    source, result = op.form.type("source"), op.form.type("res")
    name = f"cvt.{'' if result is F32 else 'pk.'}f32.{native_name(converter, source)}"
    part = _part(converter, name, op.form.value("index"), 8 * length(result))
    return compute(converter, name, result, as_words(converter, op.operand("source")), **part)


@converts("amdgpu.packed_trunc_2xfp8")
def _truncate(converter: Converter, op: Op) -> Value:
    name = f"cvt.pk.{native_name(converter, op.form.type('res'))}.f32"
    sources = op.operand("sourceA"), _or_undefined(converter, op, "sourceB", F32)
    old = _or_undefined(converter, op, "existing", I32)
    packed = compute(converter, name, I32, *sources, old, wordSel=op.form.value("wordIndex"))
    return recast(converter, packed, op.form.type("res"))


@converts("amdgpu.packed_stoch_round_fp8")
def _round_stochastically(converter: Converter, op: Op) -> Value:
    name = f"cvt.sr.{native_name(converter, op.form.type('res'))}.f32"
    old = _or_undefined(converter, op, "existing", I32)
    packed = compute(converter, name, I32, *op.operands[:2], old, byteSel=op.form.value("storeIndex"))
    return recast(converter, packed, op.form.type("res"))


@converts("amdgpu.scaled_ext_packed")
def _extend_scaled(converter: Converter, op: Op) -> Value:
    require(converter, "950")
    source, result = op.form.type("source"), op.form.type("res")
    name = f"cvt.scalef32.pk.{element_of(result)}.{format_name(source)}"
    part = _part(converter, name, op.form.value("index"), 2 * element_width(source))
    return compute(converter, name, result, as_words(converter, op.operand("source")), op.operand("scale"), **part)


@converts("amdgpu.packed_scaled_trunc")
def _truncate_scaled(converter: Converter, op: Op) -> Value:
    require(converter, "950")
    element, result = element_of(op.form.type("source")), op.form.type("res")
    name = f"cvt.scalef32.pk.{format_name(result)}.{element}"
    type_ = I32 if element_width(result) == 4 else VectorType((2,), I16)
    old = recast(converter, op.operand("existing"), type_) if op.named("existing") else converter.constant(type_, 0)
    sources = [pair := recast(converter, op.operand("source"), VectorType((2,), element))]
    if element is F32:
        sources = [converter.op("llvm.extractelement", pair, converter.constant(I32, at), type=F32) for at in (0, 1)]
    part = _part(converter, name, op.form.value("index"), 2 * element_width(result))
    return recast(converter, compute(converter, name, type_, old, *sources, op.operand("scale"), **part), result)


@converts("amdgpu.scaled_ext_packed_matrix")
def _extend_matrix(converter: Converter, op: Op) -> Value:
    require(converter, "1250-")
    source, result = op.form.type("source"), op.form.type("res")
    name = f"cvt.scale.pk{length(source)}.{element_of(result)}.{format_name(source)}"
    byte, upper_half = op.form.value("firstScaleByte"), op.form.value("firstScaleLane") == 16
    place = byte | upper_half << 2 if element_width(source) == 8 else (byte > 0) | upper_half << 1
    selector = place << 1 | (op.form.value("blockSize") == 16)
    return compute(converter, name, result, *(as_words(converter, each) for each in op.operands), scaleSel=selector)


def _part(converter: Converter, name: str, index: int, bits: int) -> dict[str, int]:
    """The instruction's one attribute, which picks that many bits of a word."""
    if index >= WORD // bits:
        raise LoweringError(f"a word has {WORD // bits} parts of {bits} bits, so its index cannot be {index}")
    return dict.fromkeys(spec_of(converter, name).attributes, index)


def _or_undefined(converter: Converter, op: Op, operand: str, type_: Type) -> Value:
    """Poison would spread to the part of the result that is defined."""
    given = op.named(operand)
    return recast(converter, given[0], type_) if given else converter.op("llvm.mlir.undef", type=type_)
