"""Steps of a kernel that need another one, or must agree with it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..protocols.flow import UNKNOWN, Flow, Run, State, protocol
from ..protocols.steps import Kind, Step, is_assembly
from ..registry import warning

_GROUPED = (Kind.TENSOR_ALLOC, Kind.TENSOR_FREE, Kind.TENSOR_RELINQUISH, Kind.TENSOR_USE, Kind.TENSOR_COMMIT)
_WORKGROUP_BARRIER = (-1, 0xFFFF)  # the other barriers may be signalled by another wave


@protocol(*_GROUPED)
def _one_cta_group(flow: Flow) -> Iterator[Finding]:
    events = [(op, step.number) for op, step in flow.taking(*_GROUPED) if step.number in (1, 2)]
    counts = Counter(number for _, number in events).most_common()
    if flow.is_kernel and len(counts) == 2:
        (usual, _), (odd, _) = counts
        op = next(op for op, number in events if number == odd)
        message = (
            f"this uses CTA group {odd}, but other tcgen05 ops of the kernel use group {usual}, and ptxas rejects "
            "the mix; give them all the same group, which is 'cta_1' where none is written"
        )
        yield warning(op, Code.MIXED_CTA_GROUPS, message, "group" if op.shape.has("group") else "ctaGroup")


@protocol(Kind.TENSOR_ALLOC)
def _tensor_memory_freed(flow: Flow) -> Iterator[Finding]:
    """A kernel that does nothing with the memory yet is still being written."""
    if flow.is_kernel and flow.taking(Kind.TENSOR_USE) and not flow.taking(Kind.TENSOR_FREE, Kind.ANYTHING):
        message = (
            "this tensor memory is never freed, and a kernel must not end while it holds any; "
            "add 'nvvm.tcgen05.dealloc' after its last use"
        )
        yield from (warning(op, Code.TENSOR_MEMORY_LEAK, message) for op, _ in flow.taking(Kind.TENSOR_ALLOC)[:1])


@protocol(Kind.COPY_WAIT)
def _copies_committed(flow: Flow) -> Iterator[Finding]:
    return _uncommitted(flow, Kind.COPY, (Kind.COPY_COMMIT, Kind.COPY_ARRIVE), Kind.COPY_WAIT, "nvvm.cp.async")


@protocol(Kind.BULK_WAIT)
def _bulk_stores_committed(flow: Flow) -> Iterator[Finding]:
    return _uncommitted(flow, Kind.BULK_STORE, (Kind.BULK_COMMIT,), Kind.BULK_WAIT, "nvvm.cp.async.bulk")


def _uncommitted(flow: Flow, copy: Kind, commits: tuple[Kind, ...], wait: Kind, family: str) -> Iterator[Finding]:
    """Once there is a group, a wait may be meant for that one, so only a wait with none at all is wrong."""

    def advance(state: str, _: Operation, step: Step) -> State:
        return "committed" if step.kind in commits else "copied" if step.kind is copy and state == "idle" else state

    run = Run(flow, "idle" if flow.is_kernel else UNKNOWN, advance)
    for op in [op for op, step in flow.taking(wait) if run.before[op, step] - {"idle"} == {"copied"}][:1]:
        message = (
            "no copy has been committed, and this waits for committed groups only, so it returns at once; "
            f"put '{family}.commit.group' after the copies"
        )
        yield warning(op, Code.COPY_WITHOUT_COMMIT, message)


@protocol(Kind.CLUSTER_WAIT)
def _cluster_arrives(flow: Flow) -> Iterator[Finding]:
    for op, _ in _lone_waits(flow, Kind.CLUSTER_ARRIVE, Kind.CLUSTER_WAIT)[:1]:
        message = "the thread has not arrived at the cluster's barrier, so this never returns"
        yield warning(op, Code.WAIT_WITHOUT_ARRIVE, f"{message}; put 'nvvm.cluster.arrive' before it")


@protocol(Kind.WAVE_WAIT)
def _wave_signals(flow: Flow) -> Iterator[Finding]:
    for op, _ in _lone_waits(flow, Kind.WAVE_SIGNAL, Kind.WAVE_WAIT)[:1]:
        message = "the wave has not signalled the workgroup's barrier, so this does not synchronise and may hang"
        yield warning(op, Code.WAIT_WITHOUT_ARRIVE, f"{message}; put 'rocdl.s.barrier.signal' with id -1 before it")


def _lone_waits(flow: Flow, arrive: Kind, wait: Kind) -> list[tuple[Operation, Step]]:
    def waits(step: Step) -> bool:
        return step.kind is wait and (wait is Kind.CLUSTER_WAIT or step.number in _WORKGROUP_BARRIER)

    def advance(state: str, op: Operation, step: Step) -> State:
        if waits(step):  # in assembly it may be guarded, and then leaves the arrival for a later wait
            return None if state == "absent" else UNKNOWN if is_assembly(op.shape) else "absent"
        return "arrived" if step.kind is arrive else state

    run = Run(flow, "absent" if flow.is_kernel else UNKNOWN, advance)
    return [event for event in flow.events if waits(event[1]) and run.before[event] == {"absent"}]
