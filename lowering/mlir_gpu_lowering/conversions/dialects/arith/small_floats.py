"""Converts to and from the floats of 8 bits or fewer, which LLVM IR holds as integers, with integer arithmetic."""

from __future__ import annotations

import math

from mlir_gpu_grammar.ir.floats import FloatFormat
from mlir_gpu_grammar.ir.types import F32, I32, FloatType, IntegerType, Type, element_of

from ....ir import Value
from ...converter import Converter
from ...unrolling import like


def is_small(type_: Type) -> bool:
    element = element_of(type_)
    return isinstance(element, FloatType) and element.width <= 8


def format_of(type_: Type) -> FloatFormat:
    element = element_of(type_)
    assert isinstance(element, FloatType)
    return element.format


class _Bits:
    """Arithmetic in one integer type, where a Python number stands for a constant."""

    def __init__(self, converter: Converter, type_: Type) -> None:
        self.converter, self.type = converter, type_

    def __call__(self, name: str, *operands: Value | int) -> Value:
        return self.converter.op(f"llvm.{name}", *map(self._value, operands), type=self.type)

    def test(self, left: Value, predicate: str, right: int) -> Value:
        return self.converter.compare(predicate, left, self._value(right))

    def _value(self, operand: Value | int) -> Value:
        return operand if isinstance(operand, Value) else self.converter.constant(self.type, operand)


def _largest(small: FloatFormat) -> int:
    magnitudes = range(1 << (small.width - small.signed))
    return next(bits for bits in reversed(magnitudes) if math.isfinite(small.decode(bits)))


def widened(converter: Converter, value: Value) -> Value:
    """A scalar or a row, as f32, which holds every value exactly."""
    small, wide = format_of(value.source_type), format_of(F32)
    floats, do = like(value.source_type, F32), _Bits(converter, like(value.source_type, I32))
    sign_bit = 1 << (small.width - small.signed)
    bits = do("zext", value)
    magnitude = do("and", bits, sign_bit - 1)
    aligned = do("shl", magnitude, wide.mantissa_bits - small.mantissa_bits)
    normal = do("add", aligned, (wide.bias - small.bias) << wide.mantissa_bits)
    lowest: Value | int = wide.encode(small.decode(0))  # without a mantissa, exponent 0 is one more power of two
    if small.mantissa_bits:
        steps = converter.op("llvm.uitofp", magnitude, type=floats)
        lowest = do("bitcast", converter.op("llvm.fmul", steps, converter.constant(floats, small.decode(1))))
    result = do("select", do.test(magnitude, "ult", 1 << small.mantissa_bits), lowest, normal)
    if small.special in ("ieee", "all-ones"):
        result = do("select", do.test(magnitude, "ugt", _largest(small)), wide.encode(math.nan), result)
    if small.special == "ieee":
        result = do("select", do.test(magnitude, "eq", small.encode(math.inf)), wide.encode(math.inf), result)
    if small.signed:
        result = do("or", result, do("shl", do("and", bits, sign_bit), wide.width - small.width))
    if small.special == "negative-zero":
        result = do("select", do.test(bits, "eq", sign_bit), wide.encode(math.nan), result)
    return converter.op("llvm.bitcast", result, type=floats)


def narrowed(converter: Converter, value: Value, type_: Type) -> Value:
    """A scalar or a row, rounded to nearest even. As in upstream, f8E8M0FNU just keeps the exponent."""
    small = format_of(type_)
    if format_of(value.source_type).width < 32:
        value = converter.op("llvm.fpext", value, type=like(type_, F32))
    elif format_of(value.source_type).explicit_one and small.mantissa_bits:
        value = converter.op("llvm.fpext", value, type=like(type_, FloatType("f128")))
    elif format_of(value.source_type).width > 32 and not small.mantissa_bits:
        value = converter.op("llvm.fptrunc", value, type=like(type_, F32))
    wide = format_of(value.source_type)
    do = _Bits(converter, like(type_, IntegerType(wide.width)))
    bits = do("bitcast", value)
    if not small.mantissa_bits:
        return converter.op("llvm.trunc", do("lshr", bits, wide.mantissa_bits), type=type_)
    magnitude = do("and", bits, (1 << (wide.width - 1)) - 1)
    dropped = wide.mantissa_bits - small.mantissa_bits
    half = do("add", do("and", do("lshr", magnitude, dropped), 1), (1 << (dropped - 1)) - 1)
    normal = do("sub", do("lshr", do("add", magnitude, half), dropped), (wide.bias - small.bias) << small.mantissa_bits)
    # Adding a number whose last place is the smallest subnormal makes the hardware do the rounding.
    offset = math.ldexp(small.decode(1), wide.mantissa_bits)
    absolute = converter.op("llvm.bitcast", magnitude, type=value.source_type)
    shifted = converter.op("llvm.fadd", absolute, converter.constant(value.source_type, offset))
    subnormal = do("sub", do("bitcast", shifted), wide.encode(offset))
    tiny = do.test(magnitude, "ult", wide.encode(small.decode(1 << small.mantissa_bits)))
    result = do("select", tiny, subnormal, normal)
    result = do("select", do.test(result, "ugt", _largest(small)), small.encode(math.inf), result)
    result = do("select", do.test(magnitude, "ugt", wide.encode(math.inf)), small.encode(math.nan), result)
    if small.signed:
        signed = do("or", result, do("shl", do("lshr", bits, wide.width - 1), small.width - 1))
        result = do("select", do.test(result, "eq", 0), 0, signed) if small.special == "negative-zero" else signed
    return converter.op("llvm.trunc", result, type=type_)
