from __future__ import annotations

from ...ir import Op
from ..builder import Builder, operands, translates

_MEMORY_BARRIERS = {"cta": "membar.cta", "cluster": "fence.sc.cluster", "gpu": "membar.gl", "sys": "membar.sys"}
_RESTRICTED_SPACES = {"acquire": "cluster", "release": "cta"}


@translates("nvvm.memory.barrier")
def _memory_barrier(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"llvm.nvvm.{_MEMORY_BARRIERS[op.form.value('scope')]}")


@translates("nvvm.fence.sync_restrict", "nvvm.fence.proxy.sync_restrict")
def _restricted_fence(builder: Builder, op: Op) -> None:
    order, proxy = op.form.value("order"), "proxy.async_generic." * ("proxy" in op.name)
    builder.intrinsic(f"llvm.nvvm.fence.{proxy}{order}.sync_restrict.space.{_RESTRICTED_SPACES[order]}.scope.cluster")


@translates("nvvm.fence.proxy")
def _proxy_fence(builder: Builder, op: Op) -> None:
    space = f"_{op.form.value('space')}" if op.form.has("space") else ""
    builder.intrinsic(f"llvm.nvvm.fence.proxy.{op.form.value('kind')}{space}")


@translates("nvvm.fence.proxy.acquire", "nvvm.fence.proxy.release")
def _tensor_map_fence(builder: Builder, op: Op) -> None:
    order = op.name.rpartition(".")[2]
    builder.intrinsic(f"llvm.nvvm.fence.proxy.tensormap_generic.{order}.{op.form.value('scope')}", operands(op))
