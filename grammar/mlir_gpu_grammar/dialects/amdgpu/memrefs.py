"""What the memory ops ask of a memref operand: its address space and its number of indices."""

from __future__ import annotations

from ...ir.attributes import DialectAttr, IntegerAttr
from ...ir.types import MemRefType
from ...problems import Code
from ...syntax.shape import Shape

# Each space's number and keyword.
GLOBAL = (1, "global")
DEFAULT = (None,)
WORKGROUP = (3, "workgroup")
FAT_RAW_BUFFER = (7, "fat_raw_buffer")
_NAMED_SPACES = ("gpu.address_space", "amdgpu.address_space")


def memref(op: Shape, name: str) -> MemRefType:
    type_ = op.type(name)
    assert isinstance(type_, MemRefType)
    return type_


def require_space(op: Shape, name: str, spaces: tuple[int | str | None, ...], message: str) -> None:
    space = memref(op, name).memory_space
    key: object = space
    if isinstance(space, IntegerAttr) or (isinstance(space, DialectAttr) and space.name in _NAMED_SPACES):
        key = space.value
    if key not in spaces:
        raise op.error(message, Code.OPERAND, name)


def require_indices(op: Shape, name: str, indices: str, role: str) -> None:
    rank, count = memref(op, name).rank, len(op.types(indices))
    if rank != count and op.since("2026-08"):
        raise op.error(f"expected {rank} {role} indices, got {count}", Code.OPERAND, indices if count else name)
