"""Follows the registers of an asynchronous op through the ops that only regroup or pass them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from mlir_gpu_grammar.document.tree import Block, Node, Operation, Value
from mlir_gpu_grammar.pacing import checkpoint

from ..analysis.pointers import ALLOCAS, operand, origin_of
from ..program import definer
from .flow import Flow
from .steps import may_take_steps

_Result = tuple[Value, int]  # `%name#N`

_EXTRACTS = ("llvm.extractvalue", "llvm.extractelement", "vector.extract", "vector.to_elements")
_PACKS = ("llvm.insertvalue", "llvm.insertelement", "vector.insert", "vector.from_elements")
_CASTS = ("llvm.bitcast", "arith.bitcast", "vector.bitcast", "vector.shape_cast", "builtin.unrealized_conversion_cast")
_MOVES = frozenset((*_EXTRACTS, *_PACKS, *_CASTS, "llvm.freeze"))
_WRITES = re.compile(r"(llvm|memref)\.load|llvm\.f(add|sub|mul|div)|arith\.(add|sub|mul|div)f|.*\.fma")
_RETURNS = ("llvm.return", "func.return")


class Uses:
    """Where an op's result goes. A hop hands it to a block, a loop or a caller, and is numbered from the op on."""

    def __init__(self, source: Operation, flow: Flow) -> None:
        self.readers: dict[Operation, int] = {}  # each with the number of hops before it
        self.hops: dict[Node, int] = {}
        self.unused = True
        self._flow = flow
        pending = [(result, 0, False) for result in _results(source)]
        seen = set(_results(source))
        for result, hops, mixed in pending:
            for user in _users(result):
                self.unused = False
                # A second round through a loop carries the result of an earlier one.
                handed = (each for at in _positions(user, result) for each in self._passed(user, at))
                passed = (to for hop, to in handed if self.hops.setdefault(hop, hops) == hops)
                onward = [(each, hops + 1, mixed) for each in passed] if user is user.block.terminator else []
                # Once it is packed with other values, what is taken out again may be one of those.
                if user.name in _MOVES and not (mixed and user.name in _EXTRACTS):
                    onward += ((each, hops, mixed or user.name in _PACKS) for each in _results(user))
                elif user.name not in _MOVES and _reads(user):
                    self.readers.setdefault(user, hops)
                pending += (each for each in onward if each[0] not in seen)
                seen.update(each[0] for each in onward)

    def _passed(self, user: Operation, position: int) -> Iterator[tuple[Node, _Result]]:
        shape, owner = user.shape, user.parent
        if shape.spec and shape.successors and not any(shape.spec.successors.values()):
            for name, successor in zip(shape.spec.successors, shape.successors, strict=False):
                passed = range(len(shape.uses))[shape.operand_groups.get(shape.spec.forwards.get(name, ""), slice(0))]
                for block in user.region.labels.get(successor.label, [])[:1] if position in passed else ():
                    yield from ((block, each) for each in _nth(block.arguments, position - passed[0]))
        elif user.name in _RETURNS and len(calls := self._flow.calls_to(owner)) == 1:
            yield from ((user, each) for each in _nth(calls[0].results, position))
        elif owner and owner.shape.sound and user.name in ("scf.yield", "scf.condition"):
            targets = _yield_targets(user, owner)
            position -= user.name == "scf.condition"
            yield from ((user, each) for values in targets for each in _nth(values, position))


def writers_of(value: Value | None) -> set[Operation]:
    """The ops that compute or load its elements."""
    pending, seen, found = [value], {value}, set()
    for each in pending:
        checkpoint()
        if (op := definer(each)) and op.name in _MOVES and op.name not in _EXTRACTS:
            sources = {op.region.resolve(op.names[use.slot]) for use in op.shape.uses} - seen
            pending += sources
            seen |= sources
        elif op and _WRITES.fullmatch(op.name) and not _is_local(op):
            found.add(op)
    return found


def _yield_targets(end: Operation, owner: Operation) -> list[Sequence[Value]]:
    def arguments(region: int) -> list[Value]:
        block: Block | None = owner.regions[region].first_block
        return block.arguments if block else []

    if owner.name == "scf.while":
        return [owner.results, arguments(1)] if end.name == "scf.condition" else [arguments(0)]
    return [owner.results, arguments(0)[1:]] if owner.name == "scf.for" else [owner.results]


def _reads(op: Operation) -> bool:
    passes_on = op.written_regions or op.has_trait("Terminator") or op.name.endswith(("select", "shuffle", "vector"))
    return not (passes_on or may_take_steps(op.name) or _is_local(op))


def _is_local(op: Operation) -> bool:
    """A variable on the stack, which the optimiser keeps in registers."""
    origin = origin_of(operand(op, "addr") or operand(op, "memref") or operand(op, "base"))
    return origin is not None and isinstance(origin.root, Operation) and origin.root.name in ALLOCAS


def _nth(values: Sequence[Value], position: int) -> list[_Result]:
    return [(value, at) for value in values for at in range(len(value.types))][position : position + 1]


def _results(op: Operation) -> list[_Result]:
    return [(value, at) for value in op.results for at in range(len(value.types))]


def _users(result: _Result) -> Iterator[Operation]:
    value = result[0]
    checkpoint()
    for op in dict.fromkeys(value.owner.region.scope.mentioning(value.name)):
        if not isinstance(op, Operation) or op is value.written_in or not (op.alive and op.shape.sound):
            continue
        if op.region.resolve(value.name) is value and (len(value.types) == 1 or _positions(op, result)):
            yield op


def _positions(user: Operation, result: _Result) -> list[int]:
    value, number = result
    return [at for at, use in enumerate(user.shape.uses) if user.names[use.slot] == value.name and use.result == number]
