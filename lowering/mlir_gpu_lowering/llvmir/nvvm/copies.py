"""Asynchronous stores, and the copies and prefetches that need no tensor map."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.address_spaces import AddressSpace, space_of
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import I16

from ...ir import Op
from ..builder import Builder, operand, operands, optional_operand, translates
from ..values import Val, i1, i32, i64, zero

_BULK = "llvm.nvvm.cp.async.bulk"
_PREFETCH_SPACES = {0: "", 1: ".global", 5: ".local"}
_PARAMETER_POINTER = PointerType(101)


def cache_hint(op: Op) -> list[Val]:
    """The hint, and whether there is one."""
    hint = optional_operand(op, "l2CacheHint")
    return [hint or i64(0), i1(hint)]


def multicast_and_cache_hint(op: Op) -> list[Val]:
    mask, (hint, hinted) = optional_operand(op, "multicastMask"), cache_hint(op)
    return [mask or zero(I16), hint, i1(mask), hinted]


@translates("nvvm.store.async.global")
def _store_to_global(builder: Builder, op: Op) -> None:
    form, arguments = op.form, operands(op)
    written = list(map(str, arguments))
    if not form.value("mmio"):
        arguments.append(i1(form.value("multimem")))
        written.append(f"/* isMultimem= */ {arguments[-1]}")
    name = f"llvm.nvvm.st.async.{'mmio.' * form.value('mmio')}{form.value('scope')}"
    builder.intrinsic(name, arguments, overloads=[form.type("value")], written=written)


@translates("nvvm.st.bulk")
def _bulk_store(builder: Builder, op: Op) -> None:
    arguments = [*operands(op), i64(op.form.value("initVal"))]
    if builder.since("2026-11"):
        builder.intrinsic("llvm.nvvm.st.bulk", arguments, overloads=op.form.operand_types)
    else:
        shared = space_of(op.form, "addr") == AddressSpace.SHARED
        builder.intrinsic(f"llvm.nvvm.st.bulk{'.shared.cta' * shared}", arguments)


@translates("nvvm.cp.async.shared.global")
def _copy(builder: Builder, op: Op) -> None:
    form = op.form
    name = f"llvm.nvvm.cp.async.{form.value('modifier')}.shared.global.{form.value('size')}{'.s' * form.has('cpSize')}"
    builder.intrinsic(name, operands(op))


@translates("nvvm.cp.async.wait.group")
def _wait_for_copies(builder: Builder, op: Op) -> None:
    builder.intrinsic("llvm.nvvm.cp.async.wait.group", [i32(op.form.value("n"))])


@translates("nvvm.cp.async.bulk.wait_group")
def _wait_for_bulk_copies(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"{_BULK}.wait.group{'.read' * op.form.has('read')}", [i32(op.form.value("group"))])


@translates("nvvm.cp.async.bulk.shared.cluster.global")
def _bulk_load(builder: Builder, op: Op) -> None:
    """2026-11 adds arguments for features that the op does not offer, all of them off."""
    arguments, later = operands(op, "dstMem", "mbar", "srcMem", "size"), builder.since("2026-11")
    if space_of(op.form, "dstMem") == AddressSpace.SHARED:
        arguments += [i32(0), i32(0), *cache_hint(op), i1(False), i32(0)] if later else cache_hint(op)
        builder.intrinsic(f"{_BULK}.global.to.shared.cta", arguments, overloads=[] if later else None)
    else:
        arguments += multicast_and_cache_hint(op) + [i32(0)] * later
        builder.intrinsic(f"{_BULK}.global.to.shared.cluster", arguments, overloads=[I16] if later else None)


@translates("nvvm.cp.async.bulk.shared.cluster.shared.cta")
def _bulk_copy_within_cluster(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"{_BULK}.shared.cta.to.cluster", operands(op, "dstMem", "mbar", "srcMem", "size"))


@translates("nvvm.cp.async.bulk.global.shared.cta")
def _bulk_copy_to_global(builder: Builder, op: Op) -> None:
    arguments = operands(op, "dstMem", "srcMem", "size") + cache_hint(op) + operands(op, "byteMask")
    builder.intrinsic(f"{_BULK}.shared.cta.to.global{'.bytemask' * op.form.has('byteMask')}", arguments)


@translates("nvvm.cp.async.bulk.prefetch")
def _bulk_prefetch(builder: Builder, op: Op) -> None:
    builder.intrinsic(f"{_BULK}.prefetch.L2", operands(op, "srcMem", "size") + cache_hint(op))


@translates("nvvm.prefetch")
def _prefetch(builder: Builder, op: Op) -> None:
    form, address = op.form, operand(op, "addr")
    # With a cache level, MLIR 22 loses the attribute in printing the op; later versions fail on the cast's type.
    if form.has("in_param_space") and (form.has("tensormap") or builder.since("2026-08")):
        address = builder.cast("addrspacecast", address, _PARAMETER_POINTER)
    if form.has("tensormap"):
        name = "prefetch.tensormap"
    else:
        name = (
            f"prefetch{'u' * form.has('uniform')}{_PREFETCH_SPACES[space_of(form, 'addr')]}.{form.value('cacheLevel')}"
        )
        name += f".{form.value('evictPriority').replace('_', '.')}" if form.has("evictPriority") else ""
    builder.intrinsic(f"llvm.nvvm.{name}", [address])
