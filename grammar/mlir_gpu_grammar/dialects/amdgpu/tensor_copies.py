"""Rules for the tensor data mover's bases and descriptors, and for the barriers in LDS that it signals."""

from __future__ import annotations

from ...hooks import directive, rule, value_rule
from ...ir.types import I16, I32, DialectType, Type, element_of
from ...problems import Code
from ...syntax.cursor import Cursor
from ...syntax.shape import Shape
from ..index_lists import DynamicIndexList
from .elements import element_width
from .memrefs import DEFAULT, GLOBAL, WORKGROUP, memref, require_indices, require_space

_WIDTHS = (8, 16, 32, 64)

directive("amdgpu.DynamicIndexList")(DynamicIndexList)


@value_rule("!amdgpu.tdm_gather_base")
def _gather_base_type(base: DialectType, cursor: Cursor) -> None:
    element, index = base["elementType"], base["indexType"]
    if (width := element_width(element)) not in _WIDTHS:
        raise cursor.error(
            f"element type must be 1, 2, 4, or 8 bytes wide but type '{element}' is {width // 8} bytes wide."
        )
    if index not in (I16, I32):
        raise cursor.error(f"index type must be i16 or i32 but index type is '{index}'.")


@rule("amdgpu.make_dma_base", "amdgpu.make_gather_dma_base")
def _base(op: Shape) -> None:
    require_indices(op, "global", "global_indices", "global")
    require_indices(op, "lds", "lds_indices", "lds")
    require_space(op, "lds", WORKGROUP, "lds memref must have workgroup address space attribute.")
    spaces = GLOBAL if op.since("2026-08") else GLOBAL + DEFAULT
    require_space(op, "global", spaces, "global memref must have global address space attribute.")
    if (width := element_width(memref(op, "lds").element)) not in _WIDTHS:
        message = f"element type must be 1, 2, 4, or 8 bytes long but type was {width} bits long."
        raise op.error(message, Code.OPERAND, "lds")


@rule("amdgpu.make_gather_dma_descriptor")
def _gather_descriptor(op: Shape) -> None:
    if len(op.value("global_static_sizes")) > 2:
        message = "tensor and tile must be at most of rank two in gather mode."
        raise op.error(message, Code.ATTRIBUTE, "global_static_sizes")
    if element_of(op.type("indices")) is not _base_parameter(op, "indexType"):
        raise op.error("indices' element type must match base's element type.", Code.TYPE_MISMATCH, "indices")


@rule("amdgpu.make_dma_descriptor", "amdgpu.make_gather_dma_descriptor")
def _descriptor(op: Shape) -> None:
    rank, strides = len(op.value("global_static_sizes")), op.value("global_static_strides")
    for holds, name, message in (
        (strides, "global_static_strides", "strides must not be empty."),
        (strides[-1:] == (1,), "global_static_strides", "strides for the innermost dimension must be 1."),
        (rank <= 5, "global_static_sizes", "tensor and tile must be at most of rank 5."),
        (rank == len(strides), "global_static_strides", "strides and sizes must have same rank."),
        (rank == len(op.value("shared_static_sizes")), "shared_static_sizes", "tensor must have same rank as tile."),
    ):
        if not holds:
            raise op.error(message, Code.ATTRIBUTE, name)
    if (width := element_width(_base_parameter(op, "elementType"))) not in _WIDTHS:
        message = f"element type width must be 1, 2, 4 or 8 bytes, but was {width} bits long"
        raise op.error(message, Code.OPERAND, "base")
    if op.has("atomic_barrier_address"):
        require_indices(op, "atomic_barrier_address", "atomic_barrier_indices", "atomic barrier")
        require_space(op, "atomic_barrier_address", WORKGROUP, "atomic barrier address must be in LDS.")
    elif op.has("atomic_barrier_indices") and op.since("2026-08"):
        message = "atomic barrier indices require an atomic barrier address"
        raise op.error(message, Code.OPERAND, "atomic_barrier_indices")
    if op.has("early_timeout") and not op.has("workgroup_mask"):
        raise op.error("early timeout does not apply when workgroup_mask is not set.", Code.OPERAND, "early_timeout")


def _base_parameter(op: Shape, name: str) -> Type:
    base = op.type("base")
    assert isinstance(base, DialectType)
    parameter: Type = base[name]
    return parameter


@rule(
    *(f"amdgpu.ds_{name}" for name in ("barrier_init", "barrier_poll_state", "barrier_arrive", "async_barrier_arrive"))
)
def _barrier(op: Shape) -> None:
    require_indices(op, "base", "indices", "barrier")
    require_space(op, "base", WORKGROUP, "barrier must be in workgroup (LDS) memory")
