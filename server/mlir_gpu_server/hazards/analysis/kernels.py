"""What a function says about its launch, and what it refers to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DenseArrayAttr, IntegerAttr, StringAttr, SymbolRefAttr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.shape import Shape

from ..program import Member, Module
from .constants import constant_named

_KERNEL_MARKS = ("nvvm.kernel", "rocdl.kernel", "gpu.kernel", "kernel")
_KERNEL_CONVENTIONS = ("ptx_kernelcc", "amdgpu_kernelcc")
DEFAULT_AMD_THREADS = 256
EXACT_SIZES = {  # the attributes that fix a size along each axis
    "block": ("nvvm.reqntid", "rocdl.reqd_work_group_size", "known_block_size", "gpu.known_block_size"),
    "cluster": ("nvvm.cluster_dim", "known_cluster_size", "gpu.known_cluster_size"),
    "grid": ("known_grid_size", "gpu.known_grid_size"),
}


class Bound(NamedTuple):
    """What one attribute of a function says about the number of threads in a block."""

    attribute: str
    least: int
    most: int


def is_kernel(op: Operation) -> bool:
    """Whether it is a function that the host launches."""
    shape = op.shape
    if not op.has_trait("Function") or shape.opaque:
        return False
    return any(mark in shape.attributes for mark in _KERNEL_MARKS) or shape.value("CConv") in _KERNEL_CONVENTIONS


def sizes_in(shape: Shape, attribute: str) -> tuple[int, ...]:
    """Along x, y and z, of which the attribute may leave out the last ones. Empty where it is absent."""
    held = shape.attributes.get(attribute)
    return (*held.value, 1, 1)[:3] if isinstance(held, DenseArrayAttr) and held.value else ()


def number_in(shape: Shape, attribute: str) -> int | None:
    held = shape.attributes.get(attribute)
    return held.value if isinstance(held, IntegerAttr) else None


def flat_size_in(shape: Shape) -> tuple[int, int] | None:
    """The two numbers of a well-formed `rocdl.flat_work_group_size`."""
    held = shape.attributes.get("rocdl.flat_work_group_size")
    parts = [part.strip() for part in held.value.split(",")] if isinstance(held, StringAttr) else []
    well_formed = len(parts) == 2 and all(part.isascii() and part.isdigit() and len(part) < 20 for part in parts)
    return (int(parts[0]), int(parts[1])) if well_formed else None


def bounds_of(shape: Shape) -> Iterator[Bound]:
    for name in EXACT_SIZES["block"]:
        if sizes := sizes_in(shape, name):
            yield Bound(name, prod(sizes), prod(sizes))
    if sizes := sizes_in(shape, "nvvm.maxntid"):
        yield Bound("nvvm.maxntid", 1, prod(sizes))
    if flat := flat_size_in(shape):
        yield Bound("rocdl.flat_work_group_size", *flat)
    if (most := number_in(shape, "rocdl.max_flat_work_group_size")) is not None:
        yield Bound("rocdl.max_flat_work_group_size", 1, most)


def has_default_amd_bound(function: Operation) -> bool:
    """Whether translation limits it to `DEFAULT_AMD_THREADS`."""
    shape = function.shape
    implied = function.since("2026-08") and shape.has("rocdl.reqd_work_group_size")
    given = shape.has("rocdl.flat_work_group_size") or shape.has("rocdl.max_flat_work_group_size")
    passed = "amdgpu-flat-work-group-size" in str(shape.attributes.get("passthrough"))
    return function.name == "llvm.func" and shape.has("rocdl.kernel") and not (implied or given or passed)


def block_size(function: Operation) -> int | None:
    """The most threads that it can be launched with, where it declares that. It may be a `gpu.launch`."""
    if function.name == "gpu.launch":
        return _total(launch_sizes(function, "block"))
    return min((bound.most for bound in bounds_of(function.shape) if bound.most > 0), default=None)


def cluster_size(function: Operation) -> int | None:
    """As `block_size`, for the blocks in a cluster."""
    if function.name == "gpu.launch":
        return _total(launch_sizes(function, "cluster"))
    declared = (_total(sizes_in(function.shape, name)) for name in EXACT_SIZES["cluster"])
    return next(filter(None, declared), None) or _total([number_in(function.shape, "nvvm.cluster_max_blocks")])


def launch_sizes(launch: Operation, level: str) -> list[int | None]:
    """The constants among the three sizes of its "grid", "block" or "cluster"."""
    return [constant_named(launch, f"{level}Size{axis}") if launch.shape.sound else None for axis in "XYZ"]


def _total(sizes: Sequence[int | None]) -> int | None:
    known = [size for size in sizes if size is not None and size > 0]
    return prod(known) if known and len(known) == len(sizes) else None


def launched_around(op: Operation) -> Operation | None:
    """The `gpu.launch` or the function that holds it."""
    return next((each for each in op.ancestors() if each.name == "gpu.launch" or each.has_trait("Function")), None)


def kernel_of(launch: Operation) -> Operation | None:
    """The function that a `gpu.launch_func` names."""
    name = launch.shape.attributes.get("kernel")
    found = launch.find_symbol(name)[0] if isinstance(name, SymbolRefAttr) else None
    return found if found and found.shape.sound and found.has_trait("Function") else None


def reached(module: Module, member: Member) -> list[Member]:
    """The other functions and globals of the module that it refers to, directly or through them."""
    return [each for each in reached_from(module, member.fact(_symbols_used)) if each is not member]


def reached_from(module: Module, symbols: Sequence[str]) -> list[Member]:
    pending, found = list(symbols), dict[Member, None]()
    for name in pending:
        checkpoint()
        if (member := module.symbols.get(name)) and member not in found:
            found[member] = None
            pending += member.fact(_symbols_used)
    return list(found)


def _symbols_used(member: Member) -> list[str]:
    """A launch names its kernel, but does not run it as part of the caller."""
    shapes = {op.shape for name, ops in member.by_name.items() if name != "gpu.launch_func" for op in ops}
    return sorted({name for shape in shapes for name in shape.symbols_used})
