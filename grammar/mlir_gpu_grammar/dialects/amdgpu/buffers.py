"""Rules for buffer accesses, and for the cast that makes a memref a buffer."""

from __future__ import annotations

from ...hooks import rule
from ...ir.attributes import Attribute, StridedLayoutAttr
from ...ir.layouts import row_major_strides
from ...ir.types import MemRefType
from ...problems import Code
from ...syntax.cursor import Cursor
from ...syntax.parameters import enum_attribute
from ...syntax.shape import Shape
from .memrefs import DEFAULT, GLOBAL, memref, require_indices, require_space

_ACCESSES = ("load", "store", "atomic_fadd", "atomic_fmax", "atomic_smax", "atomic_umin", "atomic_cmpswap")


@rule(*(f"amdgpu.raw_buffer_{access}" for access in _ACCESSES))
def _access(op: Shape) -> None:
    noun = "buffer" if op.since("2026-08") else "Buffer"
    require_space(op, "memref", GLOBAL + DEFAULT, f"{noun} ops must operate on a memref in global memory")
    require_indices(op, "memref", "indices", "buffer")
    if (rank := memref(op, "memref").rank) != len(op.types("indices")):
        raise op.error(f"Expected {rank} indices to memref", Code.OPERAND, "indices")


@rule("amdgpu.fat_raw_buffer_cast")
def _cast(op: Shape) -> None:
    assert op.environment
    source, result = memref(op, "source"), op.type("result")
    space = enum_attribute("#amdgpu.address_space", "fat_raw_buffer", Cursor("", op.environment))
    layout = _without_offset(op, source) if op.has("resetOffset") else source.layout
    expected = MemRefType(source.shape, source.element, layout=layout, memory_space=space)
    if result is not expected:
        raise op.error(f"expected result type to be '{expected}' but got '{result}'", Code.RESULT)


def _without_offset(op: Shape, source: MemRefType) -> Attribute | None:
    layout = source.layout
    if layout is None or layout is StridedLayoutAttr((1,)):  # MLIR leaves alone whatever maps as the identity
        return layout
    if not isinstance(layout, StridedLayoutAttr):
        raise op.error(f"source type '{source}' can't have its offset reset", Code.OPERAND, "source")
    contiguous = (source.static or source.rank <= 1) and layout.strides == row_major_strides(source.shape)
    return None if contiguous else StridedLayoutAttr(layout.strides)
