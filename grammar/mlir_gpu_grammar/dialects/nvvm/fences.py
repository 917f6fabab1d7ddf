"""Rules for the memory and proxy fences."""

from __future__ import annotations

from ...hooks import rule
from ...problems import Code, InvalidError
from ...syntax.shape import Shape

_ONE_WAY_KINDS = {
    "tensormap": "tensormap proxy is not a supported proxy kind",
    "generic": "generic proxy not a supported proxy kind",
}


def _refusal(op: Shape, name: str, code: Code, message: str, constraint: str) -> InvalidError:
    """Later versions made these rules constraints. The first wording says more, so it stays unless one is pinned."""
    if op.pinned and op.since("2026-08"):
        message = f"attribute '{name}' failed to satisfy constraint: {constraint}"
    return op.error(message, code, name)


@rule("nvvm.fence.sync_restrict", "nvvm.fence.proxy.sync_restrict")
def _one_way_order(op: Shape) -> None:
    if op.value("order") not in ("acquire", "release"):
        constraint = "NVVM Memory Ordering kind whose value is one of {acquire, release}"
        raise _refusal(op, "order", Code.FENCE_ORDER, "only acquire and release semantics are supported", constraint)


@rule("nvvm.fence.proxy.sync_restrict")
def _generic_to_async(op: Shape) -> None:
    if op.value("fromProxy") != "generic":
        raise op.error("only generic is support for from_proxy attribute", Code.FENCE_PROXY_DIRECTION, "fromProxy")
    if op.value("toProxy") != "async":
        raise op.error("only async is supported for to_proxy attribute", Code.FENCE_PROXY_DIRECTION, "toProxy")


@rule("nvvm.fence.proxy")
def _two_way_proxy(op: Shape) -> None:
    kind = op.value("kind")
    if message := _ONE_WAY_KINDS.get(kind):
        constraint = "Proxy kind whose value is none of {tensormap, generic}"
        raise _refusal(op, "kind", Code.FENCE_PROXY_KIND, message, constraint)
    if kind == "async.shared" and not op.has("space"):
        raise op.error("async_shared fence requires space attribute", Code.FENCE_PROXY_SPACE, "kind")
    if kind != "async.shared" and op.has("space"):
        raise op.error("only async_shared fence can have space attribute", Code.FENCE_PROXY_SPACE, "space")


@rule("nvvm.fence.proxy.acquire", "nvvm.fence.proxy.release")
def _generic_to_tensormap(op: Shape) -> None:
    for name, keyword, wanted in (("fromProxy", "from_proxy", "generic"), ("toProxy", "to_proxy", "tensormap")):
        if op.value(name) != wanted:
            message = f"uni-directional proxies only support {wanted} for {keyword} attribute"
            raise op.error(message, Code.FENCE_PROXY_DIRECTION, name)
