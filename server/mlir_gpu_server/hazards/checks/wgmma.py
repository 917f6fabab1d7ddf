"""Warpgroup products: fence, multiply, commit, wait, and only then read, in all four warps."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from math import prod
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Node, Operation
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.kernels import block_size, bounds_of
from ..analysis.pointers import operand
from ..program import integer_of
from ..protocols.flow import UNKNOWN, Flow, Mark, Run, State, protocol
from ..protocols.registers import Uses, writers_of
from ..protocols.steps import Kind, Step, is_assembly
from ..registry import warning

_WARPGROUP = 128
_UNCOMMITTED = -1
_MOST_GROUPS = 16  # deeper pipelines count as complete


@protocol(Kind.WGMMA)
def _fence(flow: Flow) -> Iterator[Finding]:
    def advance(state: str, _: Operation, step: Step) -> State:
        if step.kind is Kind.WGMMA and state == "unfenced":
            return None  # so that a fence later in a loop does not excuse the first round
        return "fenced" if step.kind is Kind.WGMMA_FENCE else state

    first = Run(flow, "unfenced" if flow.is_kernel else UNKNOWN, advance)
    for op, step in flow.taking(Kind.WGMMA):
        if first.before[op, step] == {"unfenced"}:
            why = "no fence comes before this wgmma, so it may use its registers before they are written"
        elif (writers := writers_of(operand(op, "inouts"))) and Run(
            flow, "fenced", advance, dict.fromkeys(writers, lambda _: "unfenced")
        ).before[op, step] == {"unfenced"}:
            why = "the accumulator of this wgmma is written after the last fence, so it may see the old values"
        else:
            continue
        yield warning(op, Code.WGMMA_WITHOUT_FENCE, f"{why}; put 'nvvm.wgmma.fence.aligned' before it")
        return


class _Product(NamedTuple):
    """The latest result of one op, on one path."""

    age: int = _UNCOMMITTED  # how many groups were committed after its own
    hops: int = 0
    complete: bool = False


def _advance_product(source: Operation, state: State, op: Operation, step: Step) -> State:
    if op is source and step.kind is Kind.WGMMA:
        return _Product()
    if isinstance(state, _Product) and not state.complete:
        if step.kind is Kind.WGMMA_COMMIT:
            return state._replace(age=state.age + 1, complete=state.age >= _MOST_GROUPS)
        if step.kind is Kind.WGMMA_WAIT and state.age >= (step.number or 0):
            return state._replace(age=0, complete=True)
    return state


def _hop(number: int, state: State) -> State:
    return state._replace(hops=number + 1) if isinstance(state, _Product) and state.hops == number else state


@protocol(Kind.WGMMA)
def _commit_and_wait(flow: Flow) -> Iterator[Finding]:
    events = flow.taking(Kind.WGMMA, Kind.WGMMA_COMMIT, Kind.WGMMA_WAIT)
    # Assembly names each register, so following them is slow. There the last product of a batch stands for all.
    batched = {
        op
        for (op, _), (later, step) in pairwise(events)
        if step.kind is Kind.WGMMA and later is not op and later.block is op.block and is_assembly(op.shape)
    }
    for op in dict.fromkeys(op for op, step in events if step.kind is Kind.WGMMA and op not in batched):
        uses = Uses(op, flow)
        discarded = uses.unused and flow.is_kernel
        if not uses.readers and not discarded:
            continue
        marks: dict[Node, Mark] = {hop: partial(_hop, number) for hop, number in uses.hops.items()}
        marks |= {reader: partial(_read, hops) for reader, hops in uses.readers.items()}
        run = Run(flow, "idle", partial(_advance_product, op), marks)
        ends = [(f"'{each.name}' reads its result", run.at_marks[each], hops) for each, hops in uses.readers.items()]
        for end, states, hops in ends or [("the kernel ends", run.at_exit, 0)]:
            states = states - {"idle"}
            if states and all(_is_pending(hops, state) for state in states):
                yield _unfinished(op, end, max(state.age for state in states))
                return


def _is_pending(hops: int, state: State) -> bool:
    return isinstance(state, _Product) and not state.complete and state.hops >= hops


def _read(hops: int, state: State) -> State:
    """A path ends at a bad read, so that only the first time there counts."""
    return None if _is_pending(hops, state) else state


def _unfinished(op: Operation, end: str, age: int) -> Finding:
    if age == _UNCOMMITTED:
        message = (
            f"this wgmma is not committed when {end}, and a wait covers committed groups only; "
            "put 'nvvm.wgmma.commit.group.sync.aligned' after it, and then wait"
        )
        return warning(op, Code.WGMMA_WITHOUT_COMMIT, message)
    mend = f"put 'nvvm.wgmma.wait.group.sync.aligned {age}' before that"
    if op.name.startswith("nvgpu."):
        mend = f"its 'waitGroup' is {op.shape.value('waitGroup')}, so set that to 0, or {mend}"
    message = f"this wgmma may still be running when {end}, since no wait covers its group; {mend}"
    return warning(op, Code.WGMMA_WITHOUT_WAIT, message)


@protocol(Kind.WGMMA)
def _whole_warpgroups(flow: Flow) -> Iterator[Finding]:
    (most, exact), products = _threads(flow.root), flow.taking(Kind.WGMMA)
    if not products or not most or most < 0:
        return
    if most < _WARPGROUP:
        why = f"a block of this kernel has {'only' if exact else 'at most'} {most}"
    elif exact and most % _WARPGROUP and _all_threads_multiply(flow):
        why = f"all {most} threads of the block run it, and the last {most % _WARPGROUP} make no whole one"
    else:
        return
    message = f"wgmma needs all {_WARPGROUP} threads of a warpgroup, but {why}; use a multiple of {_WARPGROUP} threads"
    yield warning(products[0][0], Code.WGMMA_BLOCK_SIZE, message)


def _threads(root: Operation) -> tuple[int | None, bool]:
    """The most in a block, and whether there are always that many."""
    if root.name == "gpu.launch":
        sizes = [integer_of(operand(root, f"blockSize{axis}")) for axis in "XYZ"]
        return prod(size or 0 for size in sizes), True
    most = block_size(root)
    return most, any(bound.least == most for bound in bounds_of(root.shape))


def _all_threads_multiply(flow: Flow) -> bool:
    """Spare warps are fine where they branch off, as producers do. Assembly may hold a guard."""
    run = Run(flow, False, lambda done, op, step: done or (step.kind is Kind.WGMMA and not is_assembly(op.shape)))
    return run.at_exit == {True}
