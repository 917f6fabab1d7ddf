"""What a function says about its launch, and what it refers to."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DenseArrayAttr, IntegerAttr, StringAttr
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.shape import Shape

from .program import Member, Module

_KERNEL_MARKS = ("nvvm.kernel", "rocdl.kernel", "gpu.kernel", "kernel")
_KERNEL_CONVENTIONS = ("ptx_kernelcc", "amdgpu_kernelcc")
EXACT_BLOCK_SIZES = ("nvvm.reqntid", "rocdl.reqd_work_group_size", "known_block_size", "gpu.known_block_size")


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
    for name in EXACT_BLOCK_SIZES:
        if sizes := sizes_in(shape, name):
            yield Bound(name, prod(sizes), prod(sizes))
    if sizes := sizes_in(shape, "nvvm.maxntid"):
        yield Bound("nvvm.maxntid", 1, prod(sizes))
    if flat := flat_size_in(shape):
        yield Bound("rocdl.flat_work_group_size", *flat)
    if (most := number_in(shape, "rocdl.max_flat_work_group_size")) is not None:
        yield Bound("rocdl.max_flat_work_group_size", 1, most)


def block_size(function: Operation) -> int | None:
    """The most threads that it can be launched with, where it declares that."""
    return min((bound.most for bound in bounds_of(function.shape) if bound.most > 0), default=None)


def reached(module: Module, member: Member) -> list[Member]:
    """The other functions and globals of the module that it refers to, directly or through them."""
    by_symbol, found = module.symbols, [member]
    seen = {member}
    for each in found:
        checkpoint()
        for name in each.fact(_symbols_used):
            if (other := by_symbol.get(name)) and other not in seen:
                seen.add(other)
                found.append(other)
    return found[1:]


def _symbols_used(member: Member) -> list[str]:
    """A launch names its kernel, but does not run it as part of the caller."""
    shapes = {op.shape for name, ops in member.by_name.items() if name != "gpu.launch_func" for op in ops}
    return sorted({name for shape in shapes for name in shape.symbols_used})
