"""A region's values by name and by type, so that completion finds a few of them without a walk over all."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING

from ..ir.types import Type

if TYPE_CHECKING:
    from .tree import Value

_order = attrgetter("owner.head.order")


class ValueIndex:
    def __init__(self, values: Iterable[Value]) -> None:
        self.by_type: dict[Type, list[Value]] = {}  # each in the order of the text
        in_order = sorted(values, key=_order)
        for value in in_order:
            for type_ in set(value.types):
                self.by_type.setdefault(type_, []).append(value)
        self._names = sorted(value.name for value in in_order)

    def add(self, value: Value) -> None:
        insort(self._names, value.name)
        for type_ in set(value.types):
            insort(self.by_type.setdefault(type_, []), value, key=_order)

    def remove(self, value: Value) -> None:
        del self._names[bisect_left(self._names, value.name)]
        for type_ in set(value.types):
            values = self.by_type[type_]
            del values[values.index(value, bisect_left(values, _order(value), key=_order))]
            if not values:
                del self.by_type[type_]

    def names_from(self, prefix: str, limit: int) -> list[str]:
        start = bisect_left(self._names, prefix)
        return [name for name in self._names[start : start + limit] if name.startswith(prefix)]

    def around(self, type_: Type, order: int, limit: int) -> list[Value]:
        """The last values of this type before a place, and the first of all, which are likeliest to dominate it."""
        values = self.by_type[type_]
        stop = bisect_left(values, order, key=_order)
        return values[max(0, stop - limit) : stop] + values[: limit // 2]
