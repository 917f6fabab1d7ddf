"""Memory accesses that need more than a plain call, and the dialect's hints on any instruction."""

from __future__ import annotations

from collections.abc import Iterable

from mlir_gpu_grammar.ir.interned import joined

from ...ir import LoweringError, Op
from ..attachments import Attachment, attaches
from ..builder import Builder, optional_operand, translates
from ..llvm.intrinsics import declared_intrinsic, immediate
from ..values import Number, Val

_FUNCTION_ATTRIBUTES = (
    *("flat_work_group_size", "max_flat_work_group_size", "reqd_work_group_size", "uniform_work_group_size"),
    *("waves_per_eu", "unsafe_fp_atomics"),
)

LDS_LOAD_SIZES = (1, 2, 4, 12, 16)
_RESERVED_HINT = 7  # in a cache policy's lowest three bits


@translates(
    *(f"rocdl.{family}.load{kind}.lds" for family in ("global", "raw.ptr.buffer") for kind in ("", ".async")),
    *("rocdl.load.to.lds", "rocdl.load.async.to.lds"),
)
def _lds_load(builder: Builder, op: Op) -> Val:
    size = optional_operand(op, "size") or immediate(builder, op, "size")
    if builder.since("2026-08") and isinstance(size, Number) and size.value not in LDS_LOAD_SIZES:
        raise LoweringError(f"its size must be one of {joined(LDS_LOAD_SIZES)}, not {size.value}")
    return declared_intrinsic(builder, op)


@translates("rocdl.flat.prefetch", "rocdl.global.prefetch")
def _prefetch(builder: Builder, op: Op) -> Val:
    policy = immediate(builder, op, "cachePolicy") if builder.since("2026-11") else None
    if isinstance(policy, Number) and (policy.value not in range(64) or policy.value % 8 == _RESERVED_HINT):
        raise LoweringError(f"LLVM does not allow the cache policy {policy.value} on a prefetch")
    return declared_intrinsic(builder, op)


@translates("rocdl.ptr.s.buffer.load")
def _scalar_load(builder: Builder, op: Op) -> Val:
    loaded = declared_intrinsic(builder, op)
    builder.attach([("invariant.load", builder.module.node())])
    return loaded


@attaches("rocdl.last_use", "rocdl.no_remote_memory", "rocdl.no_fine_grained_memory", "rocdl.ignore_denormal_mode")
def _hint(builder: Builder, _op: Op, name: str) -> Iterable[Attachment]:
    owner = "atomic" if name == "rocdl.ignore_denormal_mode" and builder.since("2026-11") else "amdgpu"
    return [(owner + name.removeprefix("rocdl").replace("_", "."), builder.module.node())]


@attaches("rocdl.*")
def _other_attribute(_builder: Builder, _op: Op, name: str) -> Iterable[Attachment]:
    """MLIR passes over names that it does not know."""
    if name.removeprefix("rocdl.") in _FUNCTION_ATTRIBUTES:
        raise LoweringError(f"{name} is only supported on `llvm.func` operations")
    return ()
