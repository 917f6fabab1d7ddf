"""How much each chip holds. The figures are those that `ptxas` and `llc` enforce, and CUDA's for dynamic memory."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import DialectAttr
from mlir_gpu_lowering.backend.chips import DIALECT_VENDORS, vendor_of

from ..program import Member, Target
from .kernels import kernel_of

KIB = 1024
BLOCK_THREADS = 1024
CLUSTER_BLOCKS = 16
PORTABLE_STATIC_SHARED = 48 * KIB
REGISTER_FILE = 65536  # of one NVIDIA multiprocessor


class Capacity(NamedTuple):
    name: str  # as the subject of a sentence
    vendor: str
    shared: int  # bytes for one block, static and dynamic together
    static_shared: int
    resident_threads: int  # on one NVIDIA multiprocessor
    resident_blocks: int
    waves: int  # on one AMD SIMD
    lanes: int  # in the widest wave


# The first match counts. KiB of shared memory, resident threads and resident blocks.
_NVIDIA_CHIPS = {
    "sm_[2356]?": (48, 2048, 32),
    "sm_7[02]": (96, 2048, 32),
    "sm_75": (64, 1024, 16),
    "sm_80": (163, 2048, 32),
    "sm_87": (163, 1536, 16),
    "sm_8[68]": (99, 1536, 16),
    "sm_89": (99, 1536, 24),
    "sm_90 sm_10[03]": (227, 2048, 32),
    "sm_101 sm_110": (227, 1536, 24),
    "sm_12[01]": (99, 1536, 24),
}
# KiB of LDS, waves and lanes.
_AMD_CHIPS = {
    "gfx90a gfx94? gfx9-4-*": (64, 8, 64),
    "gfx950": (160, 8, 64),
    "gfx[789]?? gfx9-generic": (64, 10, 64),
    "gfx101? gfx10-1-*": (64, 20, 64),
    "gfx103? gfx10-3-* gfx11?? gfx11-* gfx120? gfx12-generic": (64, 16, 64),
    "gfx125[01]": (320, 16, 32),
}
_LARGEST = {
    "nvidia": Capacity("an NVIDIA chip", "nvidia", 227 * KIB, 227 * KIB, 2048, 32, 20, 32),
    "amd": Capacity("an AMD chip", "amd", 320 * KIB, 320 * KIB, 2048, 32, 20, 64),
    "": Capacity("a GPU", "", 320 * KIB, 320 * KIB, 2048, 32, 20, 64),
}


@cache
def capacity_of(target: Target) -> Capacity:
    """For a chip that is not on record, the most that any of its vendor's has."""
    chip = target.chip.partition(":")[0]
    largest = _LARGEST[target.vendor]
    if row := _row(_NVIDIA_CHIPS, chip.rstrip("af")):
        shared, threads, blocks = row
        static = shared * KIB if chip.endswith("a") else PORTABLE_STATIC_SHARED
        return Capacity(chip, target.vendor, shared * KIB, static, threads, blocks, largest.waves, largest.lanes)
    if row := _row(_AMD_CHIPS, chip):
        shared, waves, lanes = row
        return largest._replace(name=chip, shared=shared * KIB, static_shared=shared * KIB, waves=waves, lanes=lanes)
    return largest


def capacities(member: Member) -> list[Capacity]:
    """One for each of its targets, or else the most that it can hope for."""
    return [capacity_of(each) for each in member.targets] or [_LARGEST[member.fact(_implied_vendor)]]


def launch_capacities(launch: Operation, member: Member) -> list[Capacity]:
    """The host's code seldom names a target, but the module of the kernel that it launches may."""
    kernel = kernel_of(launch)
    listed = kernel.parent.shape.value("targets") if kernel and kernel.parent and kernel.parent.shape.sound else None
    chips = [each["chip"] or "" for each in listed or () if isinstance(each, DialectAttr)]
    named = [capacity_of(Target(vendor.name.lower(), chip)) for chip in chips if (vendor := vendor_of(chip))]
    return named or capacities(member)


def _implied_vendor(member: Member) -> str:
    dialects = {name.partition(".")[0] for name in (*member.by_name, *member.op.shape.attributes)}
    vendors = {vendor.name.lower() for dialect, vendor in DIALECT_VENDORS.items() if dialect in dialects}
    return vendors.pop() if len(vendors) == 1 else ""


def _row(table: dict[str, tuple[int, int, int]], chip: str) -> tuple[int, int, int] | None:
    return next((row for names, row in table.items() if any(fnmatchcase(chip, each) for each in names.split())), None)
