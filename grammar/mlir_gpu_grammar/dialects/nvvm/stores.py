"""Rules for the asynchronous and bulk stores."""

from __future__ import annotations

from ...hooks import rule
from ...problems import Code
from ...syntax.shape import Shape


@rule("nvvm.store.async.global")
def _scope_suits_the_flags(op: Shape) -> None:
    if op.value("scope") not in ("sys", "gpu"):
        raise op.error("scope must be either SYS or GPU", Code.STORE_ASYNC_SCOPE, "scope")
    if op.value("mmio") and op.value("scope") != "sys":
        raise op.error("mmio is only supported for SYS scope", Code.STORE_ASYNC_MMIO_SCOPE, "mmio")
    if op.value("mmio") and op.value("multimem"):
        raise op.error("multimem is not supported with mmio", Code.STORE_ASYNC_MMIO_MULTIMEM, "multimem")


@rule("nvvm.st.bulk")
def _zeros_only(op: Shape) -> None:
    if value := op.value("initVal"):
        raise op.error(f"only 0 is supported for initVal, got {value % 2**64}", at="initVal")
