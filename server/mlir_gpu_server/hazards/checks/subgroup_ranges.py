"""Constant lanes and widths that do not fit the target's warp or wave."""

from __future__ import annotations

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code

from ..capacities import capacities
from ..program import Member
from ..ranges import Allowed, Limit, between, limit


def _lanes(member: Member) -> int:
    return min(each.lanes for each in capacities(member))


def _lane(_op: Operation, member: Member) -> Allowed:
    return between(0, _lanes(member) - 1)


def _width(_op: Operation, member: Member) -> Allowed | None:
    """The `gpu` dialect also serves devices with wider subgroups."""
    return between(1, _lanes(member)) if capacities(member)[0].vendor else None


def _portable_lane(op: Operation, member: Member) -> Allowed | None:
    return _lane(op, member) if _width(op, member) else None


_LANE = Limit("lane or offset", _lane, "the warp or wave has no such lane", Code.LANE_RANGE)
limit(_LANE, "rocdl.readlane: src1", "@llvm.amdgcn.readlane* @llvm.amdgcn.writelane*: 1")
limit(_LANE._replace(allowed=_portable_lane), "gpu.shuffle: offset", "gpu.subgroup_broadcast: lane")
limit(
    Limit("width", _width, "it must fit in one warp or wave", Code.LANE_RANGE),
    "gpu.shuffle gpu.rotate: width",
    "gpu.subgroup_reduce: cluster_size",
)
limit(
    Limit("member count", between(1, 63), "a named barrier counts subgroups in 6 bits", Code.BARRIER_RANGE),
    "gpu.initialize_named_barrier: member_count",
)
