"""Constant lanes and widths that do not fit the target's warp or wave."""

from __future__ import annotations

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from ..analysis.capacities import capacities
from ..analysis.chip_needs import may_be_guarded
from ..analysis.ranges import Allowed, Limit, between, limit
from ..program import Member
from .chips import wave_size_of


def _lanes(op: Operation, member: Member) -> int | None:
    """None without a vendor, since the `gpu` dialect also serves devices with wider subgroups."""
    chips = capacities(member)
    if not chips[0].vendor or may_be_guarded(op, member):
        return None
    if chips[0].vendor == "nvidia" and not op.name.startswith("gpu."):
        return None  # AMD's op has a warning already
    chosen = (wave_size_of(member, target) for target in member.targets if target.vendor == "amd")
    return min([*(each.lanes for each in chips), *filter(None, chosen)])


def _lane(op: Operation, member: Member) -> Allowed | None:
    return between(0, lanes - 1) if (lanes := _lanes(op, member)) else None


def _width(op: Operation, member: Member) -> Allowed | None:
    return between(1, lanes) if (lanes := _lanes(op, member)) else None


limit(
    Limit("lane or offset", _lane, "the warp or wave has no such lane", Code.LANE_RANGE),
    "gpu.shuffle: offset",
    "gpu.subgroup_broadcast: lane",
    "rocdl.readlane: src1",
    "@llvm.amdgcn.readlane* @llvm.amdgcn.writelane*: 1",
)
limit(
    Limit("width", _width, "it must fit in one warp or wave", Code.LANE_RANGE),
    "gpu.shuffle gpu.rotate: width",
    "gpu.subgroup_reduce: cluster_size",
)
limit(
    Limit("member count", between(1, 63), "a named barrier counts subgroups in 6 bits", Code.BARRIER_RANGE),
    "gpu.initialize_named_barrier: member_count",
)
