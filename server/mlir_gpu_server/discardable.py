"""The attributes that a dialect puts on the ops of others, for completion and for the checks."""

from __future__ import annotations

from typing import NamedTuple

from mlir_gpu_grammar.catalog import VERSIONS

SIZES, COUNT, FLAG = " = array<i32: ${1:128}, ${2:1}, ${3:1}>", " = ${1:1} : i32", " = ${1|true,false|}"
SPAN = ' = "${1:1},${2:256}"'
FUNCTIONS = ("llvm.func", "func.func", "gpu.func")
MODULES = ("builtin.module", "gpu.module")
_ATOMICS = ("llvm.atomicrmw", "llvm.cmpxchg")


class Discardable(NamedTuple):
    names: str
    value: str  # as a snippet
    ops: tuple[str, ...]
    since: str = VERSIONS[0]


DISCARDABLE = (
    Discardable("nvvm.kernel rocdl.kernel", "", ("llvm.func",)),
    Discardable("nvvm.maxntid nvvm.reqntid nvvm.cluster_dim rocdl.reqd_work_group_size", SIZES, FUNCTIONS),
    Discardable("nvvm.minctasm nvvm.maxnreg nvvm.cluster_max_blocks", COUNT, FUNCTIONS),
    Discardable("nvvm.blocksareclusters", "", FUNCTIONS),
    Discardable("rocdl.max_flat_work_group_size rocdl.waves_per_eu", COUNT, FUNCTIONS),
    Discardable("rocdl.flat_work_group_size", SPAN, FUNCTIONS),
    Discardable("rocdl.uniform_work_group_size rocdl.unsafe_fp_atomics", FLAG, FUNCTIONS),
    Discardable("gpu.kernel", "", FUNCTIONS[:2]),
    Discardable("gpu.known_block_size gpu.known_grid_size gpu.known_cluster_size", SIZES, FUNCTIONS[:2]),
    Discardable("llvm.emit_c_interface", "", ("func.func",)),
    Discardable("nvvm.managed", "", ("llvm.mlir.global",), "2026-08"),
    Discardable("rocdl.last_use", "", ("llvm.load",)),
    Discardable("rocdl.no_remote_memory rocdl.no_fine_grained_memory rocdl.ignore_denormal_mode", "", _ATOMICS),
    Discardable("gpu.container_module", "", ("builtin.module",)),
    Discardable("llvm.data_layout llvm.target_triple", ' = "${1:}"', MODULES),
    Discardable("rocdl.xnack rocdl.sramecc", FLAG, MODULES, "2026-11"),
)
