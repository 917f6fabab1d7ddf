"""Asynchronous copies to and from shared memory: `cp.async`, and the TMA with its tensor maps."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import UNIT, IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import POINTER
from mlir_gpu_grammar.ir.types import I32, I64, DialectType, FloatType, IntegerType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor, advance, in_space, stack_slot
from ...types import DIALECT_TYPES
from .barriers import barrier_address
from .registers import CLUSTER, GLOBAL, SHARED, narrowed, nvvm_keyword

DIALECT_TYPES["nvgpu.device.async.token"] = lambda _: I32  # it only orders ops, so its value is never read
DIALECT_TYPES["nvgpu.tensormap.descriptor"] = lambda _: POINTER

_TENSOR_MAP_BYTES = 128
_MAX_TMA_RANK = 5
_DRIVER_DATA_TYPES = {  # CUDA's `CUtensorMapDataType`
    **dict.fromkeys(("i8", "si8", "ui8", "f8E4M3FN", "f8E5M2"), 0),
    **dict.fromkeys(("i16", "si16", "ui16"), 1),
    "ui32": 2,
    "i32": 3,
    "si32": 3,
    "ui64": 4,
    "i64": 5,
    "si64": 5,
    "f16": 6,
    "f32": 7,
    "f64": 8,
    "bf16": 9,
}
_DRIVER_OPTIONS = {  # in the order of the runtime's parameters; the dialect numbers them as CUDA does
    "interleave": "nvgpu.TensorMapInterleaveKind",
    "swizzle": "nvgpu.TensorMapSwizzleKind",
    "l2promo": "nvgpu.TensorMapL2PromoKind",
    "oob": "nvgpu.TensorMapOOBKind",
}


@converts("nvgpu.device_async_copy")
def _async_copy(converter: Converter, op: Op) -> Value:
    target, source = (
        Descriptor(converter, op.operand(end)).address(op.named(f"{end}Indices")) for end in ("dst", "src")
    )
    if source.type not in (POINTER, GLOBAL):
        raise LoweringError("an asynchronous copy can read global memory only")
    element = element_of(op.form.type("dst"))
    assert isinstance(element, IntegerType | FloatType)
    if element.width & (element.width - 1):
        raise LoweringError(f"elements of '{element}' do not fill whole bytes")
    width, eight = converter.constant(I32, element.width), converter.constant(I32, 8)
    read = [
        converter.op("llvm.udiv", converter.op("llvm.mul", elements, width), eight)
        for elements in narrowed(converter, op.named("srcElements"))
    ]
    converter.create(
        "nvvm.cp.async.shared.global",
        {"dst": [target], "src": [in_space(converter, source, GLOBAL)], "cpSize": read},
        size=IntegerAttr(I32, element.width * op.form.value("dstElements") // 8),
        modifier=nvvm_keyword(converter, "load_cache_modifier", "cg" if op.form.has("bypassL1") else "ca"),
    )
    return converter.constant(I32, 0)


@converts("nvgpu.device_async_create_group")
def _create_group(converter: Converter, _op: Op) -> Value:
    converter.create("nvvm.cp.async.commit.group", {})
    return converter.constant(I32, 0)


@converts("nvgpu.device_async_wait")
def _wait(converter: Converter, op: Op) -> None:
    converter.create("nvvm.cp.async.wait.group", {}, n=IntegerAttr(I32, op.form.value("numGroups") or 0))


def _tile_operands(converter: Converter, op: Op) -> dict[str, list[Value]]:
    return {
        "tmaDescriptor": op.named("tensorMapDescriptor"),
        "coordinates": narrowed(converter, op.named("coordinates")),
        "predicate": op.named("predicate"),
    }


@converts("nvgpu.tma.async.load")
def _load_tile(converter: Converter, op: Op) -> None:
    operands = _tile_operands(converter, op) | {
        "dstMem": [in_space(converter, Descriptor(converter, op.operand("dst")).address(), CLUSTER)],
        "mbar": [in_space(converter, barrier_address(converter, op), SHARED)],
        "multicastMask": op.named("multicastMask"),
    }
    converter.create("nvvm.cp.async.bulk.tensor.shared.cluster.global", operands)


@converts("nvgpu.tma.async.store")
def _store_tile(converter: Converter, op: Op) -> None:
    operands = _tile_operands(converter, op) | {"srcMem": [Descriptor(converter, op.operand("src")).address()]}
    converter.create("nvvm.cp.async.bulk.tensor.global.shared.cta", operands)


@converts("nvgpu.tma.prefetch.descriptor")
def _prefetch_map(converter: Converter, op: Op) -> None:
    operands = {"addr": op.named("tensorMapDescriptor"), "predicate": op.named("predicate")}
    converter.create("nvvm.prefetch", operands, tensormap=UNIT)


@converts("nvgpu.tma.fence.descriptor")
def _fence_map(converter: Converter, op: Op) -> None:
    operands = {"addr": op.named("tensorMapDescriptor"), "size": [converter.constant(I32, _TENSOR_MAP_BYTES)]}
    converter.create("nvvm.fence.proxy.acquire", operands, scope=nvvm_keyword(converter, "mem_scope", "sys"))


@converts("nvgpu.tma.create.descriptor")
def _create_map(converter: Converter, op: Op) -> list[Value]:
    """MLIR's CUDA runtime has the driver encode the map."""
    tensor, tensor_map = op.operand("tensor"), op.results[0].source_type
    assert isinstance(tensor_map, DialectType)
    element = element_of(tensor.source_type)
    if element.text not in _DRIVER_DATA_TYPES:
        raise LoweringError(f"CUDA has no tensor maps of '{element}'")
    box = stack_slot(converter, I64, _MAX_TMA_RANK)
    for at, size in enumerate(op.named("boxDimensions")):
        slot = advance(converter, box, I64, converter.constant(I64, at))
        converter.create("llvm.store", {"value": [size], "addr": [slot]})
    options = [converter.catalog.enum(enum).number(tensor_map[name]) for name, enum in _DRIVER_OPTIONS.items()]
    settings = [converter.constant(I64, number) for number in (_DRIVER_DATA_TYPES[element.text], *options)]
    arguments = [converter.extract(tensor, 0), converter.extract(tensor, 1), *settings, box]
    return converter.call("mgpuTensorMapEncodeTiledMemref", arguments, [POINTER])
