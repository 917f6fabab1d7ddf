"""The forms without a predicate. Those with one have become inline PTX."""

from __future__ import annotations

from mlir_gpu_grammar.ir.llvm_types import POINTER, VOID, PointerType
from mlir_gpu_grammar.ir.types import I64

from ...ir import Op
from ..builder import Builder, operand, operands, translates
from ..values import Val

SHARED, SHARED_CLUSTER = PointerType(3), PointerType(7)


@translates("nvvm.mbarrier.init", "nvvm.mbarrier.inval")
def _lifetime(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"llvm.{op.name}{'.shared' * (operand(op, 'addr').type is SHARED)}", operands(op))


@translates("nvvm.mbarrier.arrive.expect_tx", "nvvm.mbarrier.arrive_drop.expect_tx")
def _arrive_expecting(builder: Builder, op: Op) -> Val:
    address, *rest = operands(op)
    remote = address.type is SHARED_CLUSTER
    address = builder.cast("addrspacecast", address, SHARED) if address.type is POINTER else address
    name = (
        f"llvm.{op.name.replace('_', '.')}{'.relaxed' * op.form.value('relaxed')}"
        f".scope.{op.form.value('scope')}.space.{'cluster' if remote else 'cta'}"
    )
    return builder.intrinsic(name, [address, *rest], VOID if remote else I64)
