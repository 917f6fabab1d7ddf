"""Decides when Python looks for cycles. Left to itself, it would stop the typist to walk through whole documents."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG = 30_000  # new objects that are worth a look
_LAST_RESORT = 3_000_000  # new objects, at which Python looks by itself
_TOO_MANY = 100_000  # new objects, for a look that nobody would notice
_LEAST_GROWTH = 30_000  # of the old ones, before they get one
_PATIENCE = 2  # times the growth that makes one due, when no pause comes for it


@contextmanager
def paused() -> Iterator[None]:
    """For work that makes many objects and next to no garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Collector:
    """What survives is put out of Python's sight, until there is as much of it again as at the last full look."""

    def __init__(self) -> None:
        self._kept = self._aged = 0  # of the old ones: those in use at the last count, and those that may not be
        self._sizes: dict[object, int] = {}
        gc.set_threshold(_LAST_RESORT)

    def keep(self, owner: object) -> None:
        """After work that made next to no garbage, and whose objects live until their owner is released."""
        self._sizes[owner] = gc.get_count()[0]
        self._kept += self._sizes[owner]
        gc.freeze()

    def release(self, owner: object) -> None:
        size = self._sizes.pop(owner)
        self._kept, self._aged = self._kept - size, self._aged + size

    def tidy(self) -> None:
        """Once an answer is out."""
        if (young := gc.get_count()[0]) > _YOUNG:
            self._aged += young if young > _TOO_MANY else max(0, young - gc.collect())
            gc.freeze()
        if self._aged > _PATIENCE * max(self._kept, _LEAST_GROWTH):
            self.collect()

    @property
    def is_due(self) -> bool:
        return self._aged > max(self._kept, _LEAST_GROWTH)

    def collect(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._kept, self._aged = gc.get_freeze_count(), 0
