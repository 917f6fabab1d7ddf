"""An mbarrier is initialised before it is used, and is not used once it is invalidated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Block, Operation, Value, by_order
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.pointers import GLOBALS, Offset, operand, origin_of, size_of
from ..program import definer, integer_of
from ..protocols.flow import UNKNOWN, Event, Flow, Run, State, protocol
from ..protocols.steps import Kind, Step, is_assembly
from ..registry import warning

_USES = (Kind.BARRIER_USE, Kind.COPY_ARRIVE, Kind.TENSOR_COMMIT)
_OPERANDS = ("barriers", "mbar", "mbarrier", "addr")
_CREATE = "nvgpu.mbarrier.create"
_DOUBTS = ("+", "add.", "mad.", "mapa", ".mbarrier::")  # in assembly, signs that its pointer is not the barrier
_BYTES = 8
_MOST_CALLS_DEEP = 4


class _Barrier(NamedTuple):
    root: Operation | Value | None  # None for dynamic shared memory, which has many names
    offsets: Offset

    def may_be(self, other: _Barrier | None) -> bool:
        if other is None or other.root is not self.root:
            return other is None
        apart = self.offsets.plus(other.offsets.times(Offset(-1)))
        return not apart.breaks(apart.step) if apart.step else apart.fixed == 0


@protocol(*_USES)
def _initialised(flow: Flow) -> Iterator[Finding]:
    events = flow.taking(Kind.BARRIER_INIT, Kind.BARRIER_INVAL, *_USES)
    barriers = {op: _barrier_of(op, flow) for op, _ in events}
    reported = set()
    for barrier in dict.fromkeys(barriers[op] for op, step in events if step.kind in _USES):
        if barrier and barrier.root not in reported and (finding := _misuse(flow, barrier, barriers)):
            reported.add(barrier.root)
            yield finding


def _misuse(flow: Flow, barrier: _Barrier, barriers: dict[Operation, _Barrier | None]) -> Finding | None:
    def initialises(event: Event) -> bool:
        op, step = event
        return step.kind is Kind.ANYTHING or (step.kind is Kind.BARRIER_INIT and barrier.may_be(barriers.get(op)))

    def advance(state: str, op: Operation, step: Step) -> State:
        if initialises((op, step)):
            return "ready"
        if barriers.get(op) != barrier:
            return state
        if step.kind is Kind.BARRIER_INVAL and not barrier.offsets.step and not is_assembly(op.shape):
            return "invalid"
        return "misused" if step.kind in _USES and state == "fresh" else state

    created = isinstance(barrier.root, Operation) and barrier.root.name == _CREATE
    run = Run(flow, "fresh" if flow.is_kernel or created else UNKNOWN, advance)
    # One thread initialises for all, so a path that misses the step proves nothing while another path takes it.
    inits = [event for event in flow.events if initialises(event)]
    mended = {state for event in inits for state in run.before[event]}
    for op, step in flow.taking(*_USES):
        states = run.before[op, step] if barriers[op] == barrier else set()
        if "fresh" in states - mended:
            late = any(step.kind is Kind.BARRIER_INIT for _, step in inits)
            why = (
                f"{_name(barrier)} is used before it is initialised"
                if late
                else f"nothing initialises {_name(barrier)}"
            )
        elif states - mended == states == {"invalid"}:
            why = f"{_name(barrier)} is used after 'mbarrier.inval'"
        else:
            continue
        init = "nvgpu.mbarrier.init" if created else "nvvm.mbarrier.init"
        message = f"{why}, so a wait on it may hang or end early; have one thread run '{init}' first, then synchronise"
        return warning(op, Code.MBARRIER_NOT_INITIALISED, message, _operand_name(op))
    return None


def _name(barrier: _Barrier) -> str:
    root, (offset, step) = barrier
    if root is None:
        return "this mbarrier"
    name = root.name if isinstance(root, Value) else root.names[0] if root.name == _CREATE else f"@{root.shape.symbol}"
    return f"mbarrier {offset // _BYTES} of '{name}'" if offset and not step else f"the mbarrier in '{name}'"


def _operand_name(op: Operation) -> str:
    return next((name for name in _OPERANDS if name in op.shape.operand_groups), "")


def _barrier_of(op: Operation, flow: Flow) -> _Barrier | None:
    if name := _operand_name(op):
        return _indexed(op, flow) if name == "barriers" else _located(operand(op, name), flow)
    # Assembly or an intrinsic. The text may add an offset, or take the address from an integer.
    uses = zip(op.shape.uses, op.shape.operand_types, strict=False)
    pointers = [op.region.resolve(op.names[use.slot]) for use, type_ in uses if isinstance(type_, PointerType)]
    plain = len(pointers) == 1 and op.text.count("mbarrier") == 1 and not any(sign in op.text for sign in _DOUBTS)
    return _located(pointers[0], flow) if plain else None


def _indexed(op: Operation, flow: Flow) -> _Barrier | None:
    group, index = _located(operand(op, "barriers"), flow), integer_of(operand(op, "mbarId"))
    return group and _Barrier(group.root, Offset(0, _BYTES) if index is None else Offset(index * _BYTES))


def _located(value: Value | None, flow: Flow, depth: int = _MOST_CALLS_DEEP) -> _Barrier | None:
    """None unless it lies in memory that starts out undefined."""
    if (op := definer(value)) and op.name == "nvgpu.mbarrier.get":
        return _indexed(op, flow)
    if (origin := origin_of(value)) is None:
        return None
    root, offsets = origin
    if isinstance(root, Operation):
        if root.name == "gpu.dynamic_shared_memory" or (root.name in GLOBALS and _is_dynamic(root)):
            return _Barrier(None, offsets)
        return _Barrier(root, offsets) if root.name == _CREATE or root.name in GLOBALS else None
    assert isinstance(root.owner, Block)
    function, position = root.owner.region.owner, root.binding.first
    signature = function.shape.value("function_type") if function else None
    if signature is None or (function and function.name == "gpu.func" and position >= len(signature.inputs)):
        return _Barrier(root, offsets)  # an attribution
    calls = sorted(flow.calls_to(function), key=by_order) if depth and function is not flow.root else []
    passed = {_located(_argument(call, position), flow, depth - 1) for call in calls}
    only = passed.pop() if len(passed) == 1 else None
    return only and _Barrier(only.root, only.offsets.plus(offsets))


def _argument(call: Operation, position: int) -> Value | None:
    uses = call.shape.uses
    return call.region.resolve(call.names[uses[position].slot]) if position < len(uses) else None


def _is_dynamic(variable: Operation) -> bool:
    type_ = variable.shape.value("global_type") or variable.shape.value("type")
    return size_of(type_) == 0 if variable.name == "llvm.mlir.global" else 0 in type_.shape
