"""Where a work-item is in its launch, and how large the launch is."""

from __future__ import annotations

import re

from ... import Explanation, family
from .vocabulary import LAUNCH_STATE

_FROM_LIBRARY = "No register holds it: the op calls the ROCm device library, which has to be linked in."
_REGISTERS = {
    "workitem.id": "The work-item's position along {0} in its workgroup, from 0: HIP's `threadIdx.{0}`. "
    "Waves are filled along x first, then y, then z.",
    "workgroup.id": "The workgroup's position along {0} in the grid, from 0: HIP's `blockIdx.{0}`. "
    "It is the same in every lane, so it lives in a scalar register.",
    "cluster.id": "The position along {0}, from 0, of this workgroup's cluster among the grid's clusters. "
    "A cluster is a set of workgroups that run at the same time and can share loads and a barrier.",
    "cluster.workgroup.id": "The workgroup's position along {0} within its cluster, from 0. "
    "`rocdl.workgroup.id.{0}` gives its position in the whole grid.",
    "workgroup.dim": "How many work-items a workgroup has along {0}: HIP's `blockDim.{0}`. " + _FROM_LIBRARY,
    "grid.dim": "How many workgroups, not work-items, the grid has along {0}: HIP's `gridDim.{0}`. " + _FROM_LIBRARY,
}


@family(rf"rocdl\.({'|'.join(map(re.escape, _REGISTERS))})\.([xyz])")
def _register(name: re.Match[str]) -> Explanation:
    return Explanation(_REGISTERS[name[1]].format(name[2]), LAUNCH_STATE)
