"""Rules for CTA barriers and mbarriers."""

from __future__ import annotations

from ...hooks import rule
from ...syntax.shape import Shape
from .address_spaces import AddressSpace, space_of

_ARRIVALS = ("arrive", "arrive.expect_tx", "arrive_drop", "arrive_drop.expect_tx")


@rule("nvvm.barrier")
def _barrier_of_release_22(op: Shape) -> None:
    """Later versions default the id, and have an op of its own for reductions."""
    if op.since("2026-08"):
        return
    reduction, predicate = op.has("reductionOp"), op.has("reductionPredicate")
    if op.has("numberOfThreads") and not op.has("barrierId"):
        raise op.error("barrier id is missing, it should be set between 0 to 15", at="numberOfThreads")
    if op.has("barrierId") and (reduction or predicate):
        raise op.error("reduction are only available when id is 0", at="barrierId")
    if reduction != predicate:
        raise op.error("reduction predicate and reduction operation must be specified together", at="reductionOp")


@rule("nvvm.mbarrier.arrive.expect_tx")
def _predicated_arrival(op: Shape) -> None:
    if not op.has("predicate"):
        return
    if op.value("scope") != "cta":
        raise op.plain_error("mbarrier scope must be CTA when using predicate", at="scope")
    if space_of(op, "addr") == AddressSpace.SHARED_CLUSTER:
        raise op.plain_error("mbarrier in shared_cluster space is not supported when using predicate", at="addr")
    if op.result_types:
        raise op.plain_error("return-value is not supported when using predicate", at="predicate")
    if op.value("relaxed"):
        raise op.plain_error("mbarrier with relaxed semantics is not supported when using predicate", at="relaxed")


@rule(*(f"nvvm.mbarrier.{name}" for name in (*_ARRIVALS, "expect_tx", "complete_tx", "test.wait", "try_wait")))
def _within_the_cluster(op: Shape) -> None:
    if op.value("scope") not in ("cta", "cluster"):
        raise op.plain_error("mbarrier scope must be either CTA or Cluster", at="scope")
    if op.result_types and space_of(op, "addr") == AddressSpace.SHARED_CLUSTER:
        raise op.plain_error("mbarrier in shared_cluster space cannot return any value", at="addr")
