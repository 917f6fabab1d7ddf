"""Rules for allocating, copying and fencing memory."""

from __future__ import annotations

from ...hooks import rule
from ...ir.attributes import AffineMapAttr, StridedLayoutAttr
from ...ir.layouts import strides_of
from ...ir.types import DYNAMIC, MemRefType, Type, element_of
from ...problems import Code
from ...syntax.shape import Shape
from ...verify.declared import compatible_shapes
from .attributions import address_space


def memref_of(op: Shape, name: str) -> MemRefType:
    memref = op.type(name)
    assert isinstance(memref, MemRefType)
    return memref


def has_unit_last_stride(memref: Type) -> bool:
    layout = strides_of(memref) if isinstance(memref, MemRefType) else None
    return layout is not None and layout.strides[-1:] in ((), (1,))


@rule("gpu.alloc")
def _alloc(op: Shape) -> None:
    memref = memref_of(op, "memref")
    given, wanted = len(op.types("dynamicSizes")), memref.shape.count(DYNAMIC)
    if given != wanted:
        message = f"incorrect number of dynamic sizes, has {given}, expected {wanted}"
        raise op.error(message, Code.OPERAND, "dynamicSizes")
    match memref.layout:
        case AffineMapAttr(symbols=symbols):
            pass
        case StridedLayoutAttr(strides, offset):
            symbols = (*strides, offset).count(DYNAMIC)
        case _:
            symbols = 0
    if len(op.types("symbolOperands")) != symbols:
        raise op.error("symbol operand count does not equal memref symbol count", Code.OPERAND, "symbolOperands")


@rule("gpu.memcpy")
def _memcpy(op: Shape) -> None:
    source, destination = op.type("src"), op.type("dst")
    if element_of(source) is not element_of(destination):
        raise op.error("arguments have incompatible element type", Code.TYPE_MISMATCH, "src")
    if not compatible_shapes([source, destination]):
        raise op.error("arguments have incompatible shape", Code.TYPE_MISMATCH, "src")


@rule("gpu.dynamic_shared_memory")
def _dynamic_shared_memory(op: Shape) -> None:
    memref = memref_of(op, "resultMemref")
    if address_space(memref) != "workgroup":
        raise op.error("address space must be address_space<workgroup>", Code.RESULT)
    if memref.static:
        raise op.error("result memref type must be memref<?xi8, #gpu.address_space<workgroup>>", Code.RESULT)


@rule("gpu.barrier")
def _named_barrier_scope(op: Shape) -> None:
    if op.types("named_barrier") and op.value("scope") != "workgroup":
        raise op.error("named barriers require workgroup scope", Code.ATTRIBUTE, "scope")
