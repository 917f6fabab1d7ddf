"""Rules for the ops that move data to and from shared memory: `cp.async`, `ldmatrix` and the TMA."""

from __future__ import annotations

from ...hooks import rule
from ...ir.attributes import IntegerAttr
from ...ir.types import DialectType, MemRefType, ShapedType, VectorType
from ...problems import Code, InvalidError
from ...syntax.shape import Shape
from ..gpu.attributions import address_space
from ..gpu.memory import has_unit_last_stride, memref_of

_SHARED_SPACE = "must have a memory space attribute of IntegerAttr(3) or gpu::AddressSpaceAttr(Workgroup)"
_NOT_SHARED = "has incorrect address space, it must be shared memory address space."
_COPY_BITS = (32, 64, 128)
_MAX_TMA_RANK = 5
_MAX_TMA_SIZE = 256
_SWIZZLE_BYTES = {"swizzle_32b": 32, "swizzle_64b": 64, "swizzle_128b": 128}


def is_shared(memref: MemRefType) -> bool:
    space = memref.memory_space
    return space.value == 3 if isinstance(space, IntegerAttr) else address_space(memref) == "workgroup"


def _element_bits(op: Shape, shaped: ShapedType, at: str) -> int:
    """MLIR asserts on an element without a width, so the message is ours."""
    if not (width := getattr(shaped.element, "width", 0)):
        raise op.error(f"expected integer or floating-point elements, but got '{shaped.element}'", Code.OPERAND, at)
    return width


@rule("nvgpu.device_async_copy")
def _async_copy(op: Shape) -> None:
    source, destination = memref_of(op, "src"), memref_of(op, "dst")
    ends = (("src", "source", source), ("dst", "destination", destination))
    for name, noun, memref in ends:
        if not has_unit_last_stride(memref):
            raise op.plain_error(f"{noun} memref most minor dim must have unit stride", Code.OPERAND, name)
    if not is_shared(destination):
        raise op.plain_error(f"destination memref {_SHARED_SPACE}", Code.OPERAND, "dst")
    if source.element is not destination.element:
        raise op.plain_error("source and destination must have the same element type", Code.TYPE_MISMATCH, "dst")
    for name, noun, memref in ends:
        if (count := len(op.types(f"{name}Indices"))) != memref.rank:
            raise op.error(f"expected {memref.rank} {noun} indices, got {count}", Code.OPERAND, f"{name}Indices")
    width, elements = _element_bits(op, destination, "dst"), op.value("dstElements")
    size = width * elements // 8
    if size * 8 not in _COPY_BITS:
        counts = ", ".join(str(bits // width) for bits in _COPY_BITS if bits >= width)
        message = f"Requested copy elements is {elements} with width {width}. But copy elements could be one of "
        raise op.plain_error(f"{message}{counts}.", Code.ATTRIBUTE, "dstElements")
    if op.has("bypassL1") and size != 16:
        raise op.error(
            f"bypassL1 does not satify alignment for '{destination}' with destination element {elements}. "
            f"Unset bypassL1, or set destination element to {128 // width}",
            Code.ATTRIBUTE,
            "bypassL1",
        )


@rule("nvgpu.ldmatrix")
def _ldmatrix(op: Shape) -> None:
    result = op.type("res")
    assert isinstance(result, VectorType)
    width = _element_bits(op, result, "srcMemref")
    if not is_shared(memref_of(op, "srcMemref")):
        raise op.plain_error(f"expected nvgpu.ldmatrix srcMemref {_SHARED_SPACE}", Code.OPERAND, "srcMemref")
    if width > 32:
        raise op.plain_error("nvgpu.ldmatrix works for 32b or lower", Code.RESULT)
    if op.value("transpose") and width != 16:
        raise op.plain_error("nvgpu.ldmatrix transpose works only at 16b granularity", Code.ATTRIBUTE, "transpose")
    if result.rank != 2:
        raise op.plain_error("results must be 2 dimensional vector", Code.RESULT)
    if result.shape[1] != 32 // width:
        raise op.plain_error(f"expected vector register shape[1] = {32 // width}", Code.RESULT)
    if result.shape[0] != op.value("numTiles"):
        raise op.plain_error("expected vector register shape[0] and numTiles to match", Code.RESULT, "numTiles")


def _checked_descriptor(op: Shape, name: str) -> DialectType:
    def error(message: str) -> InvalidError:
        return op.plain_error(message, Code.OPERAND, name)

    descriptor = op.type(name)
    assert isinstance(descriptor, DialectType)
    box = descriptor["tensor"]
    if descriptor["interleave"] != "none":
        raise error("Interleave options are not supported yet.")
    if not is_shared(box):
        raise error(f"the tensor map descriptor {_NOT_SHARED}")
    if not box.static:
        raise error("the tensor map descriptor must be static shaped")
    for size in box.shape:
        if not 0 < size <= _MAX_TMA_SIZE:
            raise error(
                f"the tensor map descriptor must have dimensions between 1 and {_MAX_TMA_SIZE} but it is {size}"
            )
    wanted = _SWIZZLE_BYTES.get(descriptor["swizzle"])
    if box.rank > 1 and wanted and (found := _row_bytes(op, box, name)) != wanted:
        raise error(f"the tensormap descriptor must have last dimension of {wanted} bytes but it is {found} bytes")
    return descriptor


def _row_bytes(op: Shape, box: MemRefType, at: str) -> int:
    return (box.shape[-1] if box.shape else 1) * _element_bits(op, box, at) // 8


def _check_coordinate_limit(op: Shape, name: str) -> None:
    if len(op.types(name)) > _MAX_TMA_RANK:
        raise op.plain_error(f"Maximum {_MAX_TMA_RANK} coordinates are supported.", Code.OPERAND, name)


@rule("nvgpu.tma.async.load", "nvgpu.tma.async.store")
def _tma_copy(op: Shape) -> None:
    name = "dst" if op.has("dst") else "src"

    def error(message: str) -> InvalidError:
        return op.plain_error(message, Code.OPERAND, name)

    box, buffer = _checked_descriptor(op, "tensorMapDescriptor")["tensor"], memref_of(op, name)
    if box.element is not buffer.element:
        raise error("the element type of tensor map descriptor and memref must be same")
    if not is_shared(buffer):
        raise error(f"the destination memref {_NOT_SHARED}")
    if not buffer.static:
        raise error("the destination memref must be static shaped")
    if box.rank != buffer.rank:
        raise error("the shape of tensor map descriptor and memref must have same rank")
    if box.shape != buffer.shape:
        raise error(f"memref and tensor map shapes mismatch '{box}' != '{buffer}'")
    if _row_bytes(op, box, name) % 16:
        raise error("the bytes in the last dimension of the tensor map must be a multiple of 16")
    _check_coordinate_limit(op, "coordinates")
    if len(op.types("coordinates")) != box.rank:
        message = "number of coordinates do not match with the rank of tensor descriptor map."
        raise op.plain_error(message, Code.OPERAND, "coordinates")


@rule("nvgpu.tma.create.descriptor")
def _create_descriptor(op: Shape) -> None:
    _check_coordinate_limit(op, "boxDimensions")
    _checked_descriptor(op, "tensorMap")


@rule("nvgpu.warpgroup.generate.descriptor")
def _matrix_descriptor(op: Shape) -> None:
    if _checked_descriptor(op, "tensorMap")["swizzle"] != "swizzle_128b":
        raise op.plain_error("supports only swizzle_128b is supported for the time being", Code.OPERAND, "tensorMap")
