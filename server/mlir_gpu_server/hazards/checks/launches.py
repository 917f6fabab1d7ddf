"""Constant sizes of a launch that the chip or the kernel does not allow."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.capacities import launch_capacities
from ..analysis.extents import extent_fault, spelled
from ..analysis.kernels import (
    DEFAULT_AMD_THREADS,
    EXACT_SIZES,
    bounds_of,
    has_default_amd_bound,
    kernel_of,
    launch_sizes,
    number_in,
    sizes_in,
)
from ..program import Member
from ..registry import checks_op, warning


@checks_op("gpu.launch", "gpu.launch_func")
def _launch_sizes(op: Operation, member: Member) -> Iterator[Finding]:
    kernel, chips = kernel_of(op), launch_capacities(op, member)
    for level in EXACT_SIZES:
        sizes, at = launch_sizes(op, level), f"{level}SizeX"
        fault = next(filter(None, (extent_fault(level, sizes, chip) for chip in chips)), "")
        if fault := fault or (_partial_cluster(op, kernel, sizes) if level == "grid" else ""):
            yield warning(op, Code.LAUNCH_SIZE, f"the {level} is {spelled(sizes)}, but {fault}", at)
        elif kernel and (broken := next(_broken_bounds(kernel, level, sizes), "")):
            message = f"the {level} is {spelled(sizes)}, but {broken}; change the launch or the kernel's bound"
            yield warning(op, Code.LAUNCH_MISMATCH, message, at)


def _partial_cluster(launch: Operation, kernel: Operation | None, grid: list[int | None]) -> str:
    given = launch.shape.has("clusterSizeX")
    cluster = launch_sizes(launch, "cluster") if given or not kernel else sizes_in(kernel.shape, "nvvm.cluster_dim")
    counts_clusters = kernel and kernel.shape.has("nvvm.blocksareclusters")
    if counts_clusters or extent_fault("cluster", cluster, None):
        return ""
    if any(blocks and size and blocks % size for blocks, size in zip(grid, cluster, strict=False)):
        return f"it counts blocks, which must fill clusters of {spelled(cluster)}; round it up to a multiple"
    return ""


def _broken_bounds(kernel: Operation, level: str, sizes: list[int | None]) -> Iterator[str]:
    shape = kernel.shape
    for name in EXACT_SIZES[level]:
        declared = sizes_in(shape, name)
        if all(declared) and any(size not in (None, wanted) for size, wanted in zip(sizes, declared, strict=False)):
            yield f"the kernel's '{name}' is {spelled(declared)}"
    known = [size for size in sizes if size is not None]
    total = prod(known)
    if level == "cluster" and 0 < (most := number_in(shape, "nvvm.cluster_max_blocks") or 0) < total:
        yield f"the kernel's 'nvvm.cluster_max_blocks' is {most}"
    if level == "block":
        for bound in bounds_of(shape):
            if 0 < bound.most < total:
                yield f"the kernel's '{bound.attribute}' allows at most {bound.most} threads"
            if len(known) == len(sizes) and total < bound.least:
                yield f"the kernel's '{bound.attribute}' needs at least {bound.least} threads"
        if total > DEFAULT_AMD_THREADS and has_default_amd_bound(kernel):
            yield f"a 'rocdl.kernel' without 'rocdl.flat_work_group_size' allows at most {DEFAULT_AMD_THREADS} threads"
