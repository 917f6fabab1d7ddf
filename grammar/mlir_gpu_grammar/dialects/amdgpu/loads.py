"""Rules for loads into LDS, transposing loads and prefetches."""

from __future__ import annotations

from ...hooks import rule
from ...ir.layouts import strides_of
from ...problems import Code
from ...syntax.shape import Shape
from .elements import element_width, length
from .memrefs import DEFAULT, FAT_RAW_BUFFER, GLOBAL, WORKGROUP, memref, require_indices, require_space

# How many elements of each width one instruction transposes. MLIR 22 allows only the first.
_TRANSPOSED_LENGTHS = {4: (16,), 6: (16,), 8: (8,), 16: (4, 8)}


@rule("amdgpu.gather_to_lds", "amdgpu.global_load_async_to_lds")
def _copy_indices(op: Shape) -> None:
    require_indices(op, "src", "srcIndices", "source")
    require_indices(op, "dst", "dstIndices", "destination")


@rule("amdgpu.gather_to_lds")
def _gather(op: Shape) -> None:
    destination = memref(op, "dst")
    layout = strides_of(destination)
    if destination.rank and not (layout and 1 in (layout.strides[-1], destination.shape[-1])):
        raise op.error("destination type inner most dim must be contiguous", Code.OPERAND, "dst")
    _require_transfer(op, (8, 16, 32, 96, 128), "Transfering type size must be 8, 16, 32, 96 or 128 bits")
    sources = GLOBAL + DEFAULT + FAT_RAW_BUFFER
    require_space(op, "src", sources, "source memory address space must be global or fat raw buffer")
    require_space(op, "dst", WORKGROUP, "destination memory address space must be Workgroup")


@rule("amdgpu.global_load_async_to_lds")
def _async_load(op: Shape) -> None:
    _require_transfer(op, (8, 32, 64, 128), "transfer type size must be 8, 32, 64, or 128 bits")
    require_space(op, "src", GLOBAL, "source memory address space must be global")
    require_space(op, "dst", WORKGROUP, "destination memory address space must be Workgroup")


def _require_transfer(op: Shape, sizes: tuple[int, ...], message: str) -> None:
    if memref(op, "src").element is not memref(op, "dst").element:
        raise op.error("source and destination element types must match", Code.TYPE_MISMATCH, "dst")
    transfer = op.value("transferType")
    if length(transfer) * element_width(transfer) not in sizes:
        raise op.error(message, Code.ATTRIBUTE, "transferType")


@rule("amdgpu.transpose_load")
def _transpose(op: Shape) -> None:
    require_indices(op, "src", "srcIndices", "source")
    require_space(op, "src", WORKGROUP, "source memory address space must be Workgroup")
    width = element_width(op.type("result"))
    if not (wanted := _TRANSPOSED_LENGTHS.get(width)):
        raise op.error(f"Unsupported element type size for transpose load: {width} bits", Code.RESULT)
    wanted = wanted if op.since("2026-08") else wanted[:1]
    if length(op.type("result")) not in wanted:
        choices = " or ".join(map(str, wanted))
        raise op.error(f"Transferring type size mismatch: expected num of elements: {choices}", Code.RESULT)


@rule("amdgpu.global_transpose_load")
def _global_transpose(op: Shape) -> None:
    """The result's constraint already pairs each width with its length."""
    require_indices(op, "src", "srcIndices", "source")
    require_space(op, "src", GLOBAL, "source memory address space must be Global")


@rule("amdgpu.global_prefetch")
def _prefetch(op: Shape) -> None:
    require_indices(op, "src", "indices", "source")
    if memref(op, "src").memory_space is None:
        raise op.error("the source must have address space attribute", Code.OPERAND, "src")
    require_space(op, "src", GLOBAL, "the source must reside in global address space")
    hint, speculative = op.value("temporalHint"), op.has("speculative")
    if speculative and op.value("cacheScope") == "WGP":
        raise op.error("does not support speculative prefetch in WGP scope", Code.ATTRIBUTE, "cacheScope")
    if hint in ("NT", "LU"):
        raise op.error("does not support NT and LU modes", Code.ATTRIBUTE, "temporalHint")
    if hint in ("NT_RT", "RT_NT", "NT_HT") and not speculative:
        raise op.error("operates only in the speculative mode", Code.ATTRIBUTE, "temporalHint")
