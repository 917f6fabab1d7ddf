"""Dominance in a control-flow graph, by the iteration of Cooper, Harvey and Kennedy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, TypeVar

B = TypeVar("B", bound=Hashable)


def post_order(entry: B, edges: Mapping[B, Sequence[B]]) -> list[B]:
    order, seen, stack = [], {entry}, [(entry, iter(edges.get(entry, ())))]
    while stack:
        block, successors = stack[-1]
        following = next((successor for successor in successors if successor not in seen), None)
        if following is None:
            order.append(block)
            stack.pop()
        else:
            seen.add(following)
            stack.append((following, iter(edges.get(following, ()))))
    return order


class Dominators(Generic[B]):
    def __init__(self, entry: B, edges: Mapping[B, Sequence[B]]) -> None:
        children: defaultdict[B, list[B]] = defaultdict(list)
        for block, parent in _immediate_dominators(entry, edges).items():
            children[parent] += [block] * (block != entry)
        # In the tree's post-order, a block's descendants are the run that ends with it.
        self._runs: dict[B, range] = {}
        for number, block in enumerate(post_order(entry, children)):
            first = min((self._runs[child].start for child in children[block]), default=number)
            self._runs[block] = range(first, number + 1)

    def reachable(self, block: B) -> bool:
        return block in self._runs

    def dominates(self, first: B, second: B) -> bool:
        """Every block dominates an unreachable one."""
        return second not in self._runs or self._runs[second].stop - 1 in self._runs.get(first, ())


def _immediate_dominators(entry: B, edges: Mapping[B, Sequence[B]]) -> dict[B, B]:
    order = post_order(entry, edges)
    number = {block: at for at, block in enumerate(order)}
    predecessors: defaultdict[B, list[B]] = defaultdict(list)
    for block in order:
        for successor in edges.get(block, ()):
            predecessors[successor].append(block)
    parents, changed = {entry: entry}, True
    while changed:
        changed = False
        for block in reversed(order[:-1]):
            common, *others = (predecessor for predecessor in predecessors[block] if predecessor in parents)
            for other in others:
                while common != other:
                    if number[common] < number[other]:
                        common = parents[common]
                    else:
                        other = parents[other]
            changed |= parents.get(block) != common
            parents[block] = common
    return parents
