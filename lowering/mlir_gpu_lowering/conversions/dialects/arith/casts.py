"""The casts whose instruction depends on the types."""

from __future__ import annotations

import math
from functools import partial

from mlir_gpu_grammar.ir.types import F32, I1, FloatType, IntegerType, MemRefType, Type, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...unrolling import by_row, like
from .elementwise import as_op
from .flags import flags_for
from .small_floats import format_of, is_small, narrowed, widened

_SCALE = FloatType("f8E8M0FNU")
_OVERSHOOTS = {"downward": "ogt", "upward": "olt", "toward_zero": "ogt"}


def _width(converter: Converter, type_: Type) -> int:
    element = converter.llvm_type(element_of(type_))
    assert isinstance(element, IntegerType | FloatType)
    return element.width


@converts("arith.index_cast", "arith.index_castui")
def _index_cast(converter: Converter, op: Op) -> Value:
    (value,), type_ = op.operands, op.results[0].source_type
    growth = _width(converter, type_) - _width(converter, value.source_type)
    if not growth:
        return value
    if isinstance(type_, MemRefType):
        raise LoweringError("a memref cannot be cast to elements of another width without copying it")
    target = "trunc" if growth < 0 else "zext" if op.name == "arith.index_castui" else "sext"
    return by_row(converter, type_, [value], partial(as_op, f"llvm.{target}", converter, op))


@converts("arith.bitcast")
def _bitcast(converter: Converter, op: Op) -> Value:
    if op.operands[0].type is op.results[0].type:
        return op.operands[0]
    return by_row(converter, op.results[0].source_type, op.operands, partial(as_op, "llvm.bitcast", converter, op))


def _resized(converter: Converter, op: Op, type_: Type, value: Value) -> Value:
    """A float, as any other."""
    if is_small(value.source_type):
        value = widened(converter, value)
    if is_small(type_):
        exact = "to_nearest_even" if format_of(type_).mantissa_bits else "toward_zero"
        if op.form.value("roundingmode") not in (None, exact):
            raise LoweringError(f"mlir-gpu rounds to '{element_of(type_)}' only with '{exact}'")
        return narrowed(converter, value, type_)
    if element_of(value.source_type) is element_of(type_):
        return value
    growth = format_of(type_).width - format_of(value.source_type).width
    if growth > 0:
        return converter.op("llvm.fpext", value, type=type_, **flags_for(converter, op, "llvm.fpext"))
    if not growth:  # between f16 and bf16
        value = converter.op("llvm.fpext", value, type=like(type_, F32))
    if converter.module.for_assembly and (mode := op.form.value("roundingmode")) in _OVERSHOOTS:
        return _directed(converter, value, type_, mode)
    return as_op("llvm.fptrunc", converter, op, type_, value)


def _directed(converter: Converter, value: Value, type_: Type, mode: str) -> Value:
    """The back ends only round to nearest. Where that went the wrong way, the neighbouring float is the right one."""
    integers = like(type_, IntegerType(format_of(type_).width))
    nearest = converter.op("llvm.fptrunc", value, type=type_)
    pair = [converter.op("llvm.fpext", nearest, type=value.source_type), value]
    bits = converter.op("llvm.bitcast", nearest, type=integers)
    step = inward = converter.constant(integers, -1)
    if mode == "toward_zero":
        pair = [converter.op("llvm.intr.fabs", each) for each in pair]
    else:
        grows = converter.compare("sge" if mode == "upward" else "slt", bits, converter.constant(integers, 0))
        step = converter.op("llvm.select", grows, converter.constant(integers, 1), inward, type=integers)
    predicate = converter.enum("llvm.FCmpPredicate", _OVERSHOOTS[mode])
    wrong = converter.op("llvm.fcmp", *pair, type=like(type_, I1), predicate=predicate)
    right = converter.op("llvm.select", wrong, converter.op("llvm.add", bits, step), bits, type=integers)
    return converter.op("llvm.bitcast", right, type=type_)


@converts("arith.extf", "arith.truncf", "arith.convertf")
def _float_cast(converter: Converter, op: Op) -> Value:
    return by_row(converter, op.results[0].source_type, op.operands, partial(_resized, converter, op))


@converts("arith.scaling_extf", "arith.scaling_truncf")
def _scaling_cast(converter: Converter, op: Op) -> Value:
    def scale_row(type_: Type, value: Value, scale: Value) -> Value:
        if element_of(scale.source_type) is not _SCALE:  # only its exponent counts
            wide = widened(converter, scale) if is_small(scale.source_type) else scale
            scale = narrowed(converter, wide, like(type_, _SCALE))
        extends = op.name == "arith.scaling_extf"
        wide_type = type_ if extends else value.source_type
        factor = widened(converter, scale)
        if format_of(wide_type).width > 32:
            factor = converter.op("llvm.fpext", factor, type=wide_type)
        value = _resized(converter, op, factor.source_type, value)
        name = "llvm.fmul" if extends else "llvm.fdiv"
        scaled = converter.op(name, value, factor, type=value.source_type, **flags_for(converter, op, name))
        return _resized(converter, op, type_, scaled)

    return by_row(converter, op.results[0].source_type, op.operands, scale_row)


@converts("arith.flush_denormals")
def _flush_denormals(converter: Converter, op: Op) -> Value:
    def flush_row(type_: Type, value: Value) -> Value:
        layout = format_of(type_)
        if not layout.mantissa_bits:
            return value
        integers = like(type_, IntegerType(layout.width))
        exponent_mask = ((1 << layout.exponent_bits) - 1) << (layout.mantissa_bits + layout.explicit_one)
        sign_mask = layout.encode(-0.0)
        bits = converter.op("llvm.bitcast", value, type=integers)
        exponent = converter.op("llvm.and", bits, converter.constant(integers, exponent_mask))
        tiny = converter.compare("eq", exponent, converter.constant(integers, 0))
        if layout.special == "negative-zero":  # where NaN has no exponent either
            number = converter.compare("ne", bits, converter.constant(integers, layout.encode(math.nan)))
            tiny = converter.op("llvm.and", tiny, number)
        zero = converter.op("llvm.and", bits, converter.constant(integers, sign_mask))
        return converter.op("llvm.bitcast", converter.op("llvm.select", tiny, zero, bits, type=integers), type=type_)

    return by_row(converter, op.results[0].source_type, op.operands, flush_row)
