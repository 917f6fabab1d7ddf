"""The reciprocal, and the conversions between floating-point formats, which the hardware does two at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mlir_gpu_grammar.ir.attributes import TRUE, Attribute, TypeAttr
from mlir_gpu_grammar.ir.types import BF16, F16, F32, F64, I1, I8, I16, I64, FloatType, Type, VectorType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...unrolling import by_element
from ...words import bitcast
from .registers import elements_of, from_elements, nvvm_keyword

_SCALE = FloatType("f8E8M0FNU")
_NARROW = ("f8E4M3FN", "f8E5M2", _SCALE.name, "f6E2M3FN", "f6E3M2FN", "f4E2M1FN")
_LARGEST = {F16: 65504.0, BF16: (2 - 2**-7) * 2.0**127, F32: (2 - 2**-23) * 2.0**127}
_BITS_BEYOND_F32 = (1 << 29) - 1  # of an f64


@converts("nvgpu.rcp")
def _reciprocal(converter: Converter, op: Op) -> Value:
    """The op is valid only as an approximation that flushes subnormals."""
    type_ = op.results[0].source_type
    return by_element(converter, type_, op.operands, lambda _, x: converter.op("nvvm.rcp.approx.ftz.f", x))


def _formats(op: Op) -> tuple[FloatType, FloatType]:
    source, target = element_of(op.form.type("in")), element_of(op.form.type("out"))
    assert isinstance(source, FloatType) and isinstance(target, FloatType)
    for each in (source, target):
        if each not in (F16, BF16, F32, F64) and each.name not in _NARROW:
            raise LoweringError(f"NVIDIA's GPUs have no conversion of '{each}'")
    return source, target


def _conversion(source: FloatType, target: FloatType) -> str:
    return "nvvm.convert.{}x2.to.{}x2".format(*(each.name.partition("E")[0] for each in (source, target)))


def _pairs(converter: Converter, elements: Sequence[Value]) -> Iterator[list[Value]]:
    for at in range(0, len(elements), 2):
        yield [elements[at], elements[at + 1] if at + 1 < len(elements) else converter.constant(elements[at].type, 0)]


def _pair_type(element: Type) -> VectorType:
    return VectorType((2,), element)


def _limited(converter: Converter, value: Value, predicate: str, limit: float) -> Value:
    """A NaN passes."""
    bound, test = converter.constant(value.type, limit), converter.enum("llvm.FCmpPredicate", predicate)
    beyond = converter.op("llvm.fcmp", value, bound, type=I1, predicate=test)
    return converter.op("llvm.select", beyond, bound, value, type=value.type)


def _resized(converter: Converter, op: Op, value: Value, target: FloatType) -> Value:
    """Between two of LLVM's own formats, whose casts neither saturate nor rectify."""
    if op.form.value("relu"):
        value = _limited(converter, value, "olt", 0)
    if op.form.value("sat") == "satfinite":
        value = _limited(converter, _limited(converter, value, "ogt", _LARGEST[target]), "olt", -_LARGEST[target])
    return converter.op("llvm.fpext" if op.name == "nvgpu.extf" else "llvm.fptrunc", value, type=target)


@converts("nvgpu.extf")
def _extend(converter: Converter, op: Op) -> Value:
    source, target = _formats(op)
    elements = elements_of(converter, op.operand("in"))
    if source.name not in _NARROW:
        return from_elements(converter, op.form.type("out"), [_resized(converter, op, x, target) for x in elements])
    half = BF16 if source is _SCALE or target is BF16 else F16
    relu = TRUE if op.form.value("relu") and source is not _SCALE else None  # a scale has no sign
    results: list[Value] = []
    for pair in _pairs(converter, elements):
        packed = from_elements(converter, _pair_type(source), pair)
        if source.width == 4:
            packed = bitcast(converter, packed, I8)
        elif source.width == 6:
            packed = converter.op("llvm.zext", packed, type=_pair_type(I8))
        name = _conversion(source, half)
        wide = converter.op(name, packed, type=_pair_type(half), srcType=TypeAttr(source), relu=relu)
        if target is not half:
            wide = converter.op("llvm.fpext", wide, type=_pair_type(target))
        results += elements_of(converter, wide)
    return from_elements(converter, op.form.type("out"), results)


def _rounded_to_odd(converter: Converter, value: Value) -> Value:
    """An f64 as an f32 that still tells whether bits were lost, so that rounding it further gives no second error."""
    bits, low = bitcast(converter, value, I64), converter.constant(I64, _BITS_BEYOND_F32)
    sticky = converter.op("llvm.add", converter.op("llvm.and", bits, low), low)
    kept = converter.op("llvm.and", converter.op("llvm.or", bits, sticky), converter.constant(I64, ~_BITS_BEYOND_F32))
    return converter.op("llvm.fptrunc", bitcast(converter, kept, F64), type=F32)


def _truncation_attributes(converter: Converter, op: Op, name: str, target: FloatType) -> dict[str, Attribute | None]:
    """An `nvvm` op without `rnd` or `sat` rounds to nearest and saturates."""
    if target.width == 8 and target is not _SCALE and op.form.value("sat") != "satfinite":
        raise LoweringError(f"the hardware converts to '{target}' only with saturation")
    if target is _SCALE and op.form.value("relu"):
        raise LoweringError(f"the hardware has no 'relu' in conversions to '{target}'")
    attributes = {
        "rnd": nvvm_keyword(converter, "fp_rnd_mode", op.form.value("rnd")),
        "sat": nvvm_keyword(converter, "sat_mode", op.form.value("sat")),
        "relu": op.form.attributes.get("relu"),
        "dstTy": TypeAttr(target),
    }
    spec = converter.catalog.op(name)
    assert spec
    return {key: value for key, value in attributes.items() if key in spec.attributes}


@converts("nvgpu.truncf")
def _truncate(converter: Converter, op: Op) -> Value:
    source, target = _formats(op)
    elements = elements_of(converter, op.operand("in"))
    if source is F64 and target.name not in _NARROW:
        return from_elements(converter, op.form.type("out"), [_resized(converter, op, x, target) for x in elements])
    if source is F64:
        source, elements = F32, [_rounded_to_odd(converter, x) for x in elements]
    elif source is F16 and target is _SCALE:
        source, elements = F32, [converter.op("llvm.fpext", x, type=F32) for x in elements]
    name = _conversion(source, target)
    attributes = _truncation_attributes(converter, op, name, target)
    register = {4: I8, 6: I16, 8: I16}.get(target.width) or _pair_type(target)
    results: list[Value] = []
    for pair in _pairs(converter, elements):
        operands = pair[::-1] if source is F32 else [from_elements(converter, _pair_type(source), pair)]
        packed = converter.op(name, *operands, *op.named("random_bits"), type=register, **attributes)
        if target.width == 6:
            packed = converter.op("llvm.trunc", bitcast(converter, packed, _pair_type(I8)), type=_pair_type(target))
        results += elements_of(
            converter, converter.viewed_as(bitcast(converter, packed, _pair_type(target)), _pair_type(target))
        )
    return from_elements(converter, op.form.type("out"), results)
