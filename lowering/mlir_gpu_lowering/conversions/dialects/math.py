from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from mlir_gpu_grammar.ir.attributes import FALSE, IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import F16, F32, I32, IntegerType, Type, element_of

from ...ir import LoweringError, Op, Value
from ..converter import Converter, Values, converts
from ..descriptors import stack_slot
from ..unrolling import by_element, several_by_row
from .arith.elementwise import as_op, elementwise
from .arith.libraries import call_or_op, float_cast, library_call, library_function
from .arith.small_floats import is_small

_INTRINSICS = {
    **{name: name for name in ("acos", "asin", "atan", "atan2", "cos", "cosh", "sin", "sinh", "tan", "tanh")},
    **{name: name for name in ("ceil", "floor", "round", "roundeven", "trunc", "copysign", "fma", "sqrt", "ctpop")},
    **{name: name for name in ("exp", "exp2", "log", "log2", "log10")},
    **dict.fromkeys(("acosh", "asinh", "atanh", "cbrt", "erf", "erfc")),
    "absf": "fabs",
    "powf": "pow",
}
for _name, _intrinsic in _INTRINSICS.items():
    elementwise(f"math.{_name}")(partial(call_or_op, _intrinsic and f"llvm.intr.{_intrinsic}"))

_BEFORE_GFX9 = ("gfx6", "gfx7", "gfx8")
# The masks of `llvm.is.fpclass`.
_CLASSES = {"math.isnan": 0x003, "math.isinf": 0x204, "math.isfinite": 0x1F8, "math.isnormal": 0x108}


@elementwise("math.expm1", "math.log1p", "math.rsqrt")
def _composed(converter: Converter, op: Op, type_: Type, value: Value) -> Value:
    if called := library_call(converter, op, type_, value):
        return called

    def do(name: str, *operands: Value) -> Value:
        return as_op(f"llvm.{name}", converter, op, type_, *operands)

    one = converter.constant(type_, 1)
    if op.name == "math.expm1":
        return do("fsub", do("intr.exp", value), one)
    if op.name == "math.log1p":
        return do("intr.log", do("fadd", one, value))
    return do("fdiv", one, do("intr.sqrt", value))


@elementwise(*_CLASSES)
def _classify(converter: Converter, op: Op, type_: Type, value: Value) -> Value:
    if op.name == "math.isnormal" and is_small(op.operands[0].source_type):
        raise LoweringError(f"LLVM cannot classify '{element_of(op.operands[0].source_type)}'")
    mask = IntegerAttr(I32, _CLASSES[op.name])
    called = library_call(converter, op, type_, value)
    return called or converter.op("llvm.intr.is.fpclass", value, type=type_, bit=mask)


@elementwise("math.clampf")
def _clamp(converter: Converter, op: Op, type_: Type, value: Value, low: Value, high: Value) -> Value:
    has_median = converter.module.vendor == "amd" and not (converter.module.chip or "").startswith(_BEFORE_GFX9)
    if has_median and converter.on_device and element_of(type_) in (F16, F32):
        return by_element(converter, type_, [value, low, high], partial(as_op, "rocdl.fmed3", converter, op))
    capped = as_op("llvm.intr.minimum", converter, op, type_, value, high)
    return as_op("llvm.intr.maximum", converter, op, type_, capped, low)


@converts("math.sincos")
def _sincos(converter: Converter, op: Op) -> Values:
    (value,) = op.operands
    if function := library_function(converter, op, value.source_type):
        name, working = function
        with converter.at_entry():
            slots = [stack_slot(converter, working) for _ in op.results]
        converter.call(name, [float_cast(converter, value, working), *slots])
        return [float_cast(converter, converter.op("llvm.load", slot, type=working), value.type) for slot in slots]
    apart = converter.module.for_assembly or is_small(value.source_type)
    if apart or library_function(converter, op, element_of(value.source_type)):
        return [
            converter.op(name, value, fastmath=op.form.attributes.get("fastmath")) for name in ("math.sin", "math.cos")
        ]

    def make(types: Sequence[Type], row: Value) -> Values:
        pair = as_op("llvm.intr.sincos", converter, op, StructType(tuple(map(converter.llvm_type, types))), row)
        return [converter.extract(pair, at) for at in range(2)]

    return several_by_row(converter, op.form.result_types, op.operands, make)


@elementwise("math.fpowi")
def _float_power(converter: Converter, op: Op, type_: Type, base: Value, exponent: Value) -> Value:
    def power(element: Type, base: Value, exponent: Value) -> Value:
        assert isinstance(exponent.type, IntegerType)
        if exponent.type.width < 32 and (converter.on_device or converter.module.for_assembly):
            exponent = converter.op("llvm.sext", exponent, type=I32)
        called = exponent.type is I32 and library_call(converter, op, element, base, exponent)
        return called or as_op("llvm.intr.powi", converter, op, element, base, exponent)

    return by_element(converter, type_, [base, exponent], power)


@elementwise("math.ipowi")
def _integer_power(converter: Converter, _op: Op, type_: Type, base: Value, exponent: Value) -> Value:
    """Squares and multiplies, once for each bit of the exponent."""
    zero, one = converter.constant(type_, 0), converter.constant(type_, 1)

    def step(_counter: Value, carried: Values) -> Values:
        result, square, bits = carried
        odd = converter.compare("ne", converter.op("llvm.and", bits, one), zero)
        result = converter.op("llvm.select", odd, converter.op("llvm.mul", result, square), result, type=type_)
        return [result, converter.op("llvm.mul", square, square), converter.op("llvm.lshr", bits, one)]

    element = converter.llvm_type(element_of(type_))
    assert isinstance(element, IntegerType)
    start, stop, stride = (converter.constant(I32, number) for number in (0, element.width, 1))
    result = converter.loop(start, stop, stride, [one, base, exponent], step)[0]
    # A negative power is a fraction, which truncates to 0, unless the base is 1 or -1.
    large = converter.compare("ugt", converter.op("llvm.intr.abs", base, is_int_min_poison=FALSE), one)
    vanishes = converter.op("llvm.and", converter.compare("slt", exponent, zero), large)
    return converter.op("llvm.select", vanishes, zero, result, type=type_)


@elementwise("math.absi")
def _absolute(converter: Converter, op: Op, type_: Type, value: Value) -> Value:
    libdevice = converter.module.vendor == "nvidia" and converter.on_device and not converter.module.for_assembly
    if libdevice and element_of(type_) is I32:
        return by_element(converter, type_, [value], lambda _, each: converter.call("__nv_abs", [each], [I32])[0])
    return converter.op("llvm.intr.abs", value, is_int_min_poison=FALSE)


@elementwise("math.ctlz", "math.cttz")
def _count_zeros(converter: Converter, op: Op, _type: Type, value: Value) -> Value:
    return converter.op(op.name.replace("math.", "llvm.intr."), value, is_zero_poison=FALSE)
