"""A cache keyed by text, bounded by how much text it holds."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_BUDGET = 32_000_000  # characters
_ENTRY_COST = 500  # what an entry weighs besides its text
_SLACK = 1_000_000  # for what typing leaves behind

_round = 0


def next_round() -> None:
    """Before a long-lived process reads a new file or an edit."""
    global _round
    _round += 1


class TextCache(dict[K, V], Generic[K, V]):
    """Read it as a dict. Once full it starts afresh, which costs no bookkeeping on a hit.

    It is also full once it holds well over what any one round has needed, since the rest is from texts long gone.
    """

    _used = _used_before = _needed = _round = 0

    def store(self, key: K, value: V, size: int) -> V:
        if self._round != _round:
            self._needed = max(self._needed, self._used - self._used_before)
            if self._used > self._needed + max(_SLACK, self._needed // 2):
                self._start_afresh()
            self._round, self._used_before = _round, self._used
        if self._used + size > _BUDGET:
            self._start_afresh()
        self._used += size + _ENTRY_COST
        self[key] = value
        return value

    def _start_afresh(self) -> None:
        self.clear()
        self._used = self._used_before = self._needed = 0
