"""The forms without a predicate. Those with one have become inline PTX."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.nvvm.address_spaces import AddressSpace, space_of
from mlir_gpu_grammar.ir.llvm_types import VOID, PointerType
from mlir_gpu_grammar.ir.types import I1, I32, I64, Type

from ...ir import Op
from ..builder import Builder, operand, operands, result_type, translates
from ..values import Val, i1, i32


def _stem(op: Op) -> str:
    return f"llvm.{op.name.replace('_', '.').replace('nocomplete', 'noComplete')}"


def _is_remote(op: Op) -> bool:
    return space_of(op.form, "addr") == AddressSpace.SHARED_CLUSTER


def _shared_address(builder: Builder, op: Op) -> Val:
    address = operand(op, "addr")
    return address if _is_remote(op) else builder.cast("addrspacecast", address, PointerType(AddressSpace.SHARED))


def _scoped(builder: Builder, op: Op, stem: str, arguments: list[Val], result: Type) -> Val:
    """Calls one of the intrinsics that name a scope and a space. None of those takes a generic address."""
    relaxed, space = ".relaxed" * bool(op.form.value("relaxed")), "cluster" if _is_remote(op) else "cta"
    name = f"{stem}{relaxed}.scope.{op.form.value('scope')}.space.{space}"
    arguments = [_shared_address(builder, op), *arguments]
    if _is_remote(op) and builder.since("2026-11"):  # a multicast mask, and that it is not used
        return builder.intrinsic(name, [*arguments, i32(0), i1(False)], result, overloads=[])
    return builder.intrinsic(name, arguments, result)


@translates(
    "nvvm.mbarrier.inval",
    "nvvm.mbarrier.arrive.nocomplete",
    "nvvm.mbarrier.arrive_drop.nocomplete",
    "nvvm.cp.async.mbarrier.arrive",
)
def _generic_or_shared(builder: Builder, op: Op) -> Val:
    shared = space_of(op.form, "addr") == AddressSpace.SHARED
    name = f"{_stem(op)}{'.noinc' * bool(op.form.value('noinc'))}{'.shared' * shared}"
    return builder.intrinsic(name, operands(op), result_type(op))


@translates("nvvm.mbarrier.init")
def _initialize(builder: Builder, op: Op) -> None:
    if builder.since("2026-11"):
        builder.intrinsic(_stem(op), [*operands(op), i32(op.form.value("layout"))], overloads=[op.form.type("addr")])
    else:
        _generic_or_shared(builder, op)


@translates("nvvm.mbarrier.expect_tx", "nvvm.mbarrier.complete_tx")
def _count_transactions(builder: Builder, op: Op) -> None:
    _scoped(builder, op, _stem(op), operands(op, "txcount"), VOID)


@translates(*(f"nvvm.mbarrier.{name}{then}" for name in ("arrive", "arrive_drop") for then in ("", ".expect_tx")))
def _arrive(builder: Builder, op: Op) -> Val:
    count = operands(op, "count", "txcount")
    plain = not (count or _is_remote(op) or op.form.value("relaxed")) and op.form.value("scope") == "cta"
    if plain and (builder.since("2026-11") or "drop" not in op.name):  # the form that sm_80 has
        return builder.intrinsic(f"{_stem(op)}.shared", [_shared_address(builder, op)], I64)
    return _scoped(builder, op, _stem(op), count or [i32(1)], VOID if _is_remote(op) else I64)


@translates("nvvm.mbarrier.test.wait", "nvvm.mbarrier.try_wait")
def _wait(builder: Builder, op: Op) -> Val:
    stem = f"{_stem(op)}{'.parity' * (op.form.type('stateOrPhase') is I32)}{'.tl' * op.form.has('ticks')}"
    return _scoped(builder, op, stem, operands(op, "stateOrPhase", "ticks"), I1)
