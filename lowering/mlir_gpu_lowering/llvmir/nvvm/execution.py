"""Control of a kernel's launch, registers and counters, and of its place in a cluster."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.address_spaces import AddressSpace, space_of
from mlir_gpu_grammar.ir.types import I16

from ...ir import Op
from ..builder import Builder, operands, result_type, translates
from ..values import Number, Val, i32


@translates("nvvm.setmaxregister")
def _set_register_count(builder: Builder, op: Op) -> None:
    action = {"increase": "inc", "decrease": "dec"}[op.form.value("action")]
    builder.intrinsic(f"llvm.nvvm.setmaxnreg.{action}.sync.aligned.u32", [i32(op.form.value("regCount"))])


@translates("nvvm.pmevent")
def _performance_event(builder: Builder, op: Op) -> None:
    mask = 1 << op.form.value("eventId") if op.form.has("eventId") else op.form.value("maskedEventId")
    builder.intrinsic("llvm.nvvm.pm.event.mask", [Number(I16, mask)])


@translates("nvvm.griddepcontrol")
def _grid_dependency(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"llvm.nvvm.griddepcontrol.{op.form.value('kind').replace('_', '.')}")


@translates("nvvm.clusterlaunchcontrol.try.cancel")
def _try_to_cancel(builder: Builder, op: Op) -> None:
    multicast = ".multicast" * op.form.has("multicast")
    builder.intrinsic(f"llvm.nvvm.clusterlaunchcontrol.try_cancel.async{multicast}.shared", operands(op))


@translates("nvvm.clusterlaunchcontrol.query.cancel")
def _query_cancellation(builder: Builder, op: Op) -> Val:
    query = op.form.value("query_type").replace("cta_id_", "ctaid.")
    return builder.intrinsic(f"llvm.nvvm.clusterlaunchcontrol.query_cancel.{query}", operands(op), result_type(op))


@translates("nvvm.mapa")
def _map_address(builder: Builder, op: Op) -> Val:
    shared = space_of(op.form, "a") == AddressSpace.SHARED
    return builder.intrinsic(f"llvm.nvvm.mapa{'.shared.cluster' * shared}", operands(op), result_type(op))
