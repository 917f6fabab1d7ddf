"""Rules for the memory and proxy fences."""

from __future__ import annotations

from ...hooks import rule
from ...problems import Code
from ...syntax.shape import Shape


@rule("nvvm.fence.sync_restrict", "nvvm.fence.proxy.sync_restrict")
def _one_way_order(op: Shape) -> None:
    if op.value("order") not in ("acquire", "release"):
        raise op.error("only acquire and release semantics are supported", Code.FENCE_ORDER, "order")


@rule("nvvm.fence.proxy.sync_restrict")
def _generic_to_async(op: Shape) -> None:
    if op.value("fromProxy") != "generic":
        raise op.error("only generic is support for from_proxy attribute", Code.FENCE_PROXY_DIRECTION, "fromProxy")
    if op.value("toProxy") != "async":
        raise op.error("only async is supported for to_proxy attribute", Code.FENCE_PROXY_DIRECTION, "toProxy")


@rule("nvvm.fence.proxy")
def _two_way_proxy(op: Shape) -> None:
    kind = op.value("kind")
    if kind == "tensormap":
        raise op.error("tensormap proxy is not a supported proxy kind", Code.FENCE_PROXY_KIND, "kind")
    if kind == "generic":
        raise op.error("generic proxy not a supported proxy kind", Code.FENCE_PROXY_KIND, "kind")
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
