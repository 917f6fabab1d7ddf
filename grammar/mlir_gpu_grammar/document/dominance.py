"""Dominance in a control-flow graph, by the algorithm of Lengauer and Tarjan."""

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
            children[parent].append(block)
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
    """Of each reachable block but the entry. Blocks go by their numbers in a depth-first search."""
    blocks, parents, predecessors = _search(entry, edges)
    forest, dominator = _Forest(len(blocks)), [0] * len(blocks)
    semi, waiting = forest.semidominator, defaultdict[int, list[int]](list)
    for block in range(len(blocks) - 1, 0, -1):
        semi[block] = min(semi[forest.least_above(each)] for each in predecessors[block])
        waiting[semi[block]].append(block)
        parent = forest.ancestor[block] = parents[block]
        for each in waiting.pop(parent, ()):
            least = forest.least_above(each)
            dominator[each] = least if semi[least] < semi[each] else parent
    for block in range(1, len(blocks)):
        if dominator[block] != semi[block]:
            dominator[block] = dominator[dominator[block]]
    return {blocks[block]: blocks[dominator[block]] for block in range(1, len(blocks))}


def _search(entry: B, edges: Mapping[B, Sequence[B]]) -> tuple[list[B], list[int], list[list[int]]]:
    """The blocks in pre-order, with the parent and the predecessors of each."""
    numbers, parents, predecessors, stack = dict[B, int](), list[int](), list[list[int]](), [(entry, 0)]
    while stack:
        block, source = stack.pop()
        if block not in numbers:
            numbers[block] = len(parents)
            stack += ((successor, len(parents)) for successor in edges.get(block, ()))
            parents.append(source)
            predecessors.append([])
        predecessors[numbers[block]].append(source)
    return list(numbers), parents, predecessors


class _Forest:
    """The part of the search tree that has been dealt with. A root is its own ancestor."""

    def __init__(self, size: int) -> None:
        self.semidominator, self.ancestor, self._least = (list(range(size)) for _ in range(3))

    def least_above(self, block: int) -> int:
        """The block with the least semidominator on the way up to its root, which this shortens for the next time."""
        ancestor, least, path, top = self.ancestor, self._least, [], block
        while ancestor[ancestor[top]] != ancestor[top]:
            path.append(top)
            top = ancestor[top]
        for each in reversed(path):
            above = ancestor[each]
            if self.semidominator[least[above]] < self.semidominator[least[each]]:
                least[each] = least[above]
            ancestor[each] = ancestor[above]
        return least[block]
