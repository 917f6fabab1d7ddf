"""Runs an automaton along every path of a function: through its blocks, its regions and the functions it calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from mlir_gpu_grammar.document.tree import Block, Node, Operation, Region, by_order
from mlir_gpu_grammar.pacing import checkpoint, paced_property
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.kernels import is_kernel, reached
from ..program import Member, Module, integer_of
from ..registry import ModuleCheck, checks_module
from .steps import ANYTHING, CALLS, Kind, Step, is_assembly, may_take_steps, steps_of

UNKNOWN = "unknown"  # the state after an op that may do anything, and at the start of a function that is no kernel
State = Hashable
Event = tuple[Operation, Step]
Advance = Callable[[Any, Operation, Step], State]  # gives the next state, or None to follow the path no further
Mark = Callable[[Any], State]  # the same, for an op or block that matters to one run only
Protocol = Callable[["Flow"], Iterable[Finding]]

_LAUNCH = "gpu.launch"
_RUN_ONE_REGION = ("scf.if", "scf.index_switch", "scf.execute_region", "memref.alloca_scope")
_MOST_DEPTH = 60


class Flow:
    """A function or a `gpu.launch`, and all that it calls."""

    def __init__(self, root: Operation, members: Sequence[Member]) -> None:
        self.root = root
        self.is_kernel = root.name == _LAUNCH or is_kernel(root)
        self.stops: dict[Block, list[Operation]] = {}
        self.callees: dict[Operation, Operation] = {}
        functions = {each.op for each in members if each.op.has_trait("Function") and not each.op.shape.opaque}
        for member in members:
            self.stops |= member.fact(_stops)
            for call in (op for name in CALLS for op in member.by_name.get(name, ()) if op.shape.sound):
                symbol: Any = call.shape.attributes.get("callee")
                callee = call.find_symbol(symbol)[0] if symbol else None
                if callee and callee in functions and callee.written_regions:
                    self.callees[call] = callee

    @paced_property
    def events(self) -> list[Event]:
        """The steps that some path reaches, in the order of the text."""
        return sorted(Run(self, UNKNOWN, lambda state, *_: state).before, key=lambda event: by_order(event[0]))

    def taking(self, *kinds: Kind) -> list[Event]:
        return [event for event in self.events if event[1].kind in kinds]

    def calls_to(self, function: Operation | None) -> list[Operation]:
        return [call for call, callee in self.callees.items() if callee is function]


class Run:
    """The states that the paths are in. Some paths may never be taken, so only what holds for all of them is sure."""

    def __init__(self, flow: Flow, start: State, advance: Advance, marks: Mapping[Node, Mark] | None = None) -> None:
        self.before: defaultdict[Event, set[Any]] = defaultdict(set)
        self.at_marks: defaultdict[Node, set[Any]] = defaultdict(set)
        self.at_exit: set[Any] = set()
        self._flow, self._advance, self._marks, self._depth = flow, advance, marks or {}, 0
        self._stops = dict(flow.stops)
        self._outcomes: dict[tuple[Region, State], set[State]] = {}
        for op in self._marks:
            if isinstance(op, Operation):
                self._stops[op.block] = sorted({op, *self._stops.get(op.block, ())}, key=by_order)
        self.at_exit.update(self._through(flow.root.written_regions, {start}))

    def _through(self, regions: Iterable[Region], states: set[State]) -> set[State]:
        """After any one of the regions."""
        after: set[State] = set()
        for key in ((region, state) for region in regions for state in states):
            if key not in self._outcomes:
                self._outcomes[key] = {UNKNOWN}  # what a recursive call sees
                if self._depth < _MOST_DEPTH:
                    self._depth += 1
                    self._outcomes[key] = self._walk(*key)
                    self._depth -= 1
            after |= self._outcomes[key]
        return after

    def _walk(self, region: Region, start: State) -> set[State]:
        if region.first_block is None:
            return {start}
        pending, seen, leaving = [(region.first_block, {start})], defaultdict[Block, set[State]](set), set[State]()
        while pending:
            checkpoint()
            block, states = pending.pop()
            if not (states := states - seen[block]):
                continue
            seen[block] |= states
            states = self._marked(block, states)
            for op in self._stops.get(block, ()):
                states = self._after(op, self._marked(op, states))
            if block.last and block.last.shape.successors:
                labels = (each.label for each in reversed(block.last.shape.successors))
                pending += ((region.labels[label][0], states) for label in labels if label in region.labels)
            elif not (block.last and block.last.name == "llvm.unreachable"):
                leaving |= states
        return leaving

    def _marked(self, node: Node, states: set[State]) -> set[State]:
        if node not in self._marks:
            return states
        self.at_marks[node] |= states
        return set(map(self._marks[node], states)) - {None}

    def _after(self, op: Operation, states: set[State]) -> set[State]:
        checkpoint()
        if callee := self._flow.callees.get(op):
            return self._through(callee.written_regions, states)
        for step in steps_of(op.shape):
            if states:
                self.before[op, step] |= states
            if step == ANYTHING:
                states = {UNKNOWN for _ in states}
            elif step.kind is Kind.EXIT:
                self.at_exit |= states
                states = states if is_assembly(op.shape) else set()  # there it may be guarded
            else:
                states = {self._advance(state, op, step) for state in states} - {None}
        return self._after_regions(op, states) if op.written_regions else states

    def _after_regions(self, op: Operation, states: set[State]) -> set[State]:
        if op.name == _LAUNCH or op.has_trait("Isolated"):  # it does not run here
            return states
        if op.shape.opaque:
            return states | self._through(op.written_regions, states)
        if op.name in _RUN_ONE_REGION:
            return self._through(op.regions, states)
        tests, bodies = (op.regions[:1], op.regions[1:]) if op.name == "scf.while" else (op.regions[:0], op.regions)
        new = self._through(bodies, states) if _runs_at_least_once(op) else states
        leaving: set[State] = set()
        while new := (self._through(tests, new) if tests else new) - leaving:
            leaving |= new
            new = self._through(bodies, new)
        return leaving


def _runs_at_least_once(op: Operation) -> bool:
    if op.name != "scf.for":
        return False
    first, end = (integer_of(op.operands(name)[0]) for name in ("lowerBound", "upperBound"))
    return first is not None and end is not None and 0 <= first < end


def protocol(*kinds: Kind) -> Callable[[Protocol], ModuleCheck]:
    """For each function or launch that may reach such a step. It is kept until one of those functions changes."""

    def register(describe: Protocol) -> ModuleCheck:
        def check(module: Module) -> Iterator[Finding]:
            relevant = {member for member in module.members if not member.fact(_kinds).isdisjoint(kinds)}
            found: dict[tuple[Node, str], Finding] = {}
            for member in module.members if relevant else ():
                members = (member, *reached(module, member)) if member.fact(_calls_out) else (member,)
                if not relevant.isdisjoint(members):
                    for finding in member.fact(_Results).of(describe, members):
                        found.setdefault((finding.node, finding.problem.code), finding)
            yield from found.values()

        return checks_module(check)

    return register


class _Results:
    def __init__(self, member: Member) -> None:
        self._roots = [member.op] * member.op.has_trait("Function") + member.by_name.get(_LAUNCH, [])
        self._members: tuple[Member, ...] = ()
        self._flows: list[Flow] = []
        self._findings: dict[Protocol, list[Finding]] = {}

    def of(self, describe: Protocol, members: tuple[Member, ...]) -> list[Finding]:
        if members != self._members:
            self._flows = [Flow(root, members) for root in self._roots if not root.shape.opaque]
            self._members, self._findings = members, {}
        if describe not in self._findings:
            self._findings[describe] = [each for flow in self._flows for each in describe(flow)]
        return self._findings[describe]


def _calls_out(member: Member) -> bool:
    return any(member.by_name.get(name) for name in CALLS)


def _kinds(member: Member) -> set[Kind]:
    shapes = {op.shape for name, ops in member.by_name.items() if may_take_steps(name) for op in ops}
    return {step.kind for shape in shapes for step in steps_of(shape)}


def _stops(member: Member) -> dict[Block, list[Operation]]:
    """The few ops of each block that a run must look at."""
    found: list[Operation] = []
    for name, ops in member.by_name.items():
        checkpoint()
        found += ops if may_take_steps(name) else [op for op in ops if op.written_regions or op.shape.opaque]
    stops = defaultdict(list)
    for op in sorted(found, key=by_order):
        if op is not member.op:
            stops[op.block].append(op)
    return stops
