"""Buffer resources, and the loads, stores and atomics that go through them."""

from __future__ import annotations

from functools import partial, reduce

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import I16, I32, I64, IntegerType, MemRefType, Type, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor, Index, describe, materialized, times
from .chips import by_chip, require_target, targets
from .instructions import compute, perform
from .registers import WORD, bit_count, recast, words_for

_FAT_POINTER, _RESOURCE = PointerType(7), PointerType(8)
_WIDEST_ACCESS = 128
_ANY_FORMAT = 7 << 12 | 4 << 15  # raw accesses ignore the data format, but it must not be zero
_RDNA_FLAGS = _ANY_FORMAT | 1 << 24
# A resource's last word, without and with bounds checks. Only RDNA has a field that turns them off.
_FLAGS = {
    "900-950": (_ANY_FORMAT, _ANY_FORMAT),
    "1010-1201": (_RDNA_FLAGS | 2 << 28, _RDNA_FLAGS | 3 << 28),
    "1250-": (0, 0),
}
_UNBOUNDED = 2**45 - 1  # the largest extent on gfx1250
_CACHE_SWIZZLE = 1 << 14  # in the stride


@converts("amdgpu.fat_raw_buffer_cast")
def _fat_pointer(converter: Converter, op: Op) -> Value:
    source, reset, type_ = (
        Descriptor(converter, op.operand("source")),
        op.form.has("resetOffset"),
        op.form.type("result"),
    )
    assert isinstance(type_, MemRefType)
    pointer = _resource(converter, op, source, source.address() if reset else source.aligned(), _FAT_POINTER)
    return describe(
        converter, type_, pointer, pointer, 0 if reset else source.start(), source.sizes(), source.strides()
    )


@converts(
    *("amdgpu.raw_buffer_load", "amdgpu.raw_buffer_store"),
    *(f"amdgpu.raw_buffer_atomic_{kind}" for kind in ("cmpswap", "fadd", "fmax", "smax", "umin")),
)
def _access(converter: Converter, op: Op) -> list[Value]:
    kind, memref = op.name.removeprefix("amdgpu.raw_buffer_"), Descriptor(converter, op.operand("memref"))
    if bit_count(converter, memref.type.element) % 8:
        raise LoweringError(f"a buffer is addressed in bytes, so it cannot hold '{memref.type.element}'")
    type_, element = _moved_type(converter, kind, op.form.type("value")), _element_bytes(converter, memref)
    data = [recast(converter, value, type_) for name in ("value", "src", "cmp") for value in op.named(name)]
    resource = _resource(converter, op, memref, memref.address(), _RESOURCE)
    indices = (_linear_index(converter, op, memref), *(op.named("sgprOffset") or [converter.constant(I32, 0)]))
    offsets = [converter.op("llvm.mul", index, converter.constant(I32, element)) for index in indices]
    name = "raw.ptr.buffer." + kind.replace("_", ".")
    made = perform(converter, name, [type_] * len(op.results), *data, resource, *offsets, aux=0)
    return [recast(converter, value, op.form.type("value")) for value in made]


def _moved_type(converter: Converter, kind: str, value: Type) -> Type:
    """The type that the intrinsic has for such a value."""
    bits, type_ = bit_count(converter, value), converter.llvm_type(value)
    if bits > _WIDEST_ACCESS or (bits > WORD and bits % WORD):
        raise LoweringError(f"a buffer access moves at most four whole words, and '{value}' has {bits} bits")
    if kind == "atomic_cmpswap":
        return IntegerType(bits)
    if element_of(type_) is type_ or kind == "atomic_fadd":
        return type_
    if element_width(type_) < WORD:
        return IntegerType(bits) if bits < WORD else words_for(bits)
    return type_ if length(type_) > 1 else element_of(type_)


def _linear_index(converter: Converter, op: Op, memref: Descriptor) -> Value:
    terms = [
        index if stride == 1 else converter.op("llvm.mul", index, recast(converter, memref.stride(at), I32))
        for at, (index, stride) in enumerate(zip(op.named("indices"), memref.layout.strides, strict=True))
    ]
    if (offset := op.form.value("indexOffset")) or not terms:
        terms.append(converter.constant(I32, offset or 0))
    return reduce(partial(converter.op, "llvm.add"), terms)


def _resource(converter: Converter, op: Op, memref: Descriptor, base: Value, type_: PointerType) -> Value:
    require_target(converter, "the layout of a buffer resource")
    checked = bool(op.form.value("boundsCheck"))
    flags = by_chip(converter, _FLAGS)[checked]
    if op.named("validBytes"):
        extent = op.operand("validBytes")
    elif not checked and targets(converter, "1250-"):
        extent = converter.constant(I64, _UNBOUNDED)
    else:
        extent = _extent(converter, memref)
    if op.named("cacheSwizzleStride") and targets(converter, "942-950"):  # a hint that no other chip takes
        swizzle = recast(converter, op.operand("cacheSwizzleStride"), I16)
        stride = converter.op("llvm.or", swizzle, converter.constant(I16, _CACHE_SWIZZLE))
    else:
        stride = converter.constant(I16, 0)
    return compute(converter, "make.buffer.rsrc", type_, base, stride, extent, flags=flags)


def _extent(converter: Converter, memref: Descriptor) -> Value:
    """In bytes: the most that any dimension spans."""
    spans = list(map(partial(times, converter), memref.sizes(), memref.strides()))
    widest: Index
    if all(isinstance(span, int) for span in spans):
        widest = max((span for span in spans if isinstance(span, int)), default=1)
    else:
        widest = reduce(partial(converter.op, "llvm.intr.umax"), (materialized(converter, span) for span in spans))
    return materialized(converter, times(converter, widest, _element_bytes(converter, memref)))


def _element_bytes(converter: Converter, memref: Descriptor) -> int:
    """From one element to the next, which LLVM rounds up to a power of two."""
    return 1 << ((bit_count(converter, memref.type.element) - 1) // 8).bit_length()
