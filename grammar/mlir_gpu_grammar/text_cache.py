"""A cache keyed by text, bounded by how much text it holds."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_BUDGET = 32_000_000  # characters
_ENTRY_COST = 500  # what an entry weighs besides its text


class TextCache(dict[K, V], Generic[K, V]):
    """Read it as a dict. Once full it starts afresh, which costs no bookkeeping on a hit."""

    _used = 0

    def store(self, key: K, value: V, size: int) -> V:
        self._used += size + _ENTRY_COST
        if self._used > _BUDGET:
            self.clear()
            self._used = size
        self[key] = value
        return value
