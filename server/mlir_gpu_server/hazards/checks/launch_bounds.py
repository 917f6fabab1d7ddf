"""Launch bounds that no launch can meet, alone or together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from math import prod

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import StringAttr
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.capacities import BLOCK_THREADS, CLUSTER_BLOCKS, Capacity, capacities
from ..analysis.extents import extent_fault, spelled
from ..analysis.kernels import (
    DEFAULT_AMD_THREADS,
    EXACT_SIZES,
    block_size,
    bounds_of,
    flat_size_in,
    has_default_amd_bound,
    is_kernel,
    number_in,
    sizes_in,
)
from ..program import Member
from ..registry import checks_op, warning

Fault = tuple[str, str]  # the attribute, and the message

_FLAT = "rocdl.flat_work_group_size"
_MAX_FLAT = "rocdl.max_flat_work_group_size"
_REQUIRED = "rocdl.reqd_work_group_size"
_EXCLUSIVE = (("nvvm.reqntid", "nvvm.maxntid"), ("nvvm.cluster_dim", "nvvm.cluster_max_blocks"))


@checks_op("llvm.func", "gpu.func", "func.func")
def _launch_bounds(op: Operation, member: Member) -> Iterator[Finding]:
    """A bound that is wrong in itself explains its conflicts, and is often written twice."""
    if not any(name.startswith(("nvvm.", "rocdl.", "gpu.known_", "known_")) for name in op.shape.attributes):
        return
    for code, faults in ((Code.LAUNCH_BOUND, _out_of_range), (Code.LAUNCH_BOUND_CONFLICT, _conflicts)):
        for chip in capacities(member):
            for attribute, message in faults(op, chip):
                yield warning(op, code, message, attribute)
                return


def _out_of_range(op: Operation, chip: Capacity) -> Iterator[Fault]:
    shape = op.shape
    for level, names in EXACT_SIZES.items():
        for name in names:
            sizes = sizes_in(shape, name)
            at_launch = name == "nvvm.cluster_dim" and sizes and not any(shape.value(name))  # LLVM's way to say so
            if sizes and not at_launch and (fault := extent_fault(level, sizes, chip)):
                yield name, f"'{name}' is {spelled(sizes)}, but {fault}"
    # Only the product of these binds a launch.
    if (sizes := sizes_in(shape, "nvvm.maxntid")) and (fault := extent_fault("block", sizes, None)):
        yield "nvvm.maxntid", f"'nvvm.maxntid' is {spelled(sizes)}, but {fault}"
    if isinstance(flat := shape.attributes.get(_FLAT), StringAttr):
        least, most = flat_size_in(shape) or (0, 0)
        if not 1 <= least <= most <= BLOCK_THREADS:
            wanted = f'"MIN,MAX" with 1 <= MIN <= MAX <= {BLOCK_THREADS}'
            yield _FLAT, f"'{_FLAT}' is {flat}, which LLVM rejects or ignores; write {wanted}"
    counts = {
        _MAX_FLAT: (1, BLOCK_THREADS, f"a block has 1 to {BLOCK_THREADS} threads"),
        "rocdl.waves_per_eu": (0, chip.waves, f"a SIMD of {chip.name} holds at most {chip.waves} waves"),
        "nvvm.maxnreg": (24, 255, "ptxas gives a thread 24 to 255 registers"),
        "nvvm.minctasm": (1, chip.resident_blocks, f"an SM of {chip.name} holds 1 to {chip.resident_blocks} blocks"),
        "nvvm.cluster_max_blocks": (0, CLUSTER_BLOCKS, f"a cluster has at most {CLUSTER_BLOCKS} blocks"),
    }
    for name, (least, most, why) in counts.items():
        if (count := number_in(shape, name)) is not None and not least <= count <= most:
            yield name, f"'{name}' is {count}, but {why}; use a value from {max(least, 1)} to {most}"


def _conflicts(op: Operation, chip: Capacity) -> Iterator[Fault]:
    shape = op.shape
    for exact, most in _EXCLUSIVE:
        if sizes_in(shape, exact) and any(shape.value(exact)) and most in shape.attributes:
            yield most, f"PTX does not allow '{most}' together with '{exact}'; remove one of them"
    yield from _disagreements(shape)
    if op.since("2026-08") and _REQUIRED in shape.attributes and _MAX_FLAT in shape.attributes:
        yield _MAX_FLAT, f"translation to LLVM IR rejects '{_MAX_FLAT}' together with '{_REQUIRED}'; remove it"
    if _REQUIRED in shape.attributes and len(shape.value(_REQUIRED) if sizes_in(shape, _REQUIRED) else "xyz") != 3:
        yield _REQUIRED, f"LLVM reads x, y and z from '{_REQUIRED}'; give it three sizes"
    threads = prod(sizes_in(shape, _REQUIRED))
    if threads > DEFAULT_AMD_THREADS and has_default_amd_bound(op):
        message = (
            f"'{_REQUIRED}' needs {threads} threads, but MLIR 22 limits a 'rocdl.kernel' to {DEFAULT_AMD_THREADS} "
            f'by default; add {_FLAT} = "{threads},{threads}"'
        )
        yield _REQUIRED, message
    if (blocks := number_in(shape, "nvvm.minctasm")) and is_kernel(op):
        threads = block_size(op) or 0
        if not threads and op.name == "llvm.func":  # outlining or a later pass bounds other functions
            yield "nvvm.minctasm", "ptxas ignores 'nvvm.minctasm' without a block size; add 'nvvm.maxntid'"
        elif blocks * threads > chip.resident_threads:
            message = (
                f"ptxas ignores 'nvvm.minctasm', since {blocks} blocks of {threads} threads exceed the "
                f"{chip.resident_threads} that an SM of {chip.name} holds; use {chip.resident_threads // threads}"
            )
            yield "nvvm.minctasm", message


def _disagreements(shape: Shape) -> Iterator[Fault]:
    for names in EXACT_SIZES.values():
        declared = [(name, sizes) for name in names if prod(sizes := sizes_in(shape, name)) and sizes]
        for (first, one), (second, other) in combinations(declared, 2):
            if one != other:
                said = f"'{first}' is {spelled(one)} and '{second}' is {spelled(other)}"
                yield second, f"{said}, so no launch meets both; make them agree"
    for low, high in combinations(sorted(bounds_of(shape), key=lambda bound: bound.most), 2):
        if low.most < high.least:
            said = f"'{high.attribute}' needs {high.least} threads and '{low.attribute}' allows at most {low.most}"
            yield low.attribute, f"{said}, so no launch meets both; make them agree"
