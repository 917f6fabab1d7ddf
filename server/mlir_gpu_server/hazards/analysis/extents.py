"""How large a block, a cluster and a grid can be."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from .capacities import BLOCK_THREADS, CLUSTER_BLOCKS, Capacity

_TOTALS = {"block": (BLOCK_THREADS, "threads"), "cluster": (CLUSTER_BLOCKS, "blocks")}
_AXES = {
    ("nvidia", "block"): (1024, 1024, 64),
    ("nvidia", "grid"): (2**31 - 1, 65535, 65535),
    ("amd", "grid"): (2**32 - 1,) * 3,
}


def extent_fault(level: str, sizes: Sequence[int | None], chip: Capacity | None) -> str:
    """Fits after "but", and is empty if there is none. A size is None where it is not constant."""
    known = [size for size in sizes if size is not None]
    if any(size < 1 for size in known):
        return f"each size of a {level} must be at least 1; use 1 for an axis that is not needed"
    if level in _TOTALS and prod(known) > _TOTALS[level][0]:
        most, units = _TOTALS[level]
        return f"a {level} has at most {most} {units}; use more and smaller {level}s"
    for axis, size, most in zip("xyz", sizes, _AXES.get((chip.vendor if chip else "", level), ()), strict=False):
        if chip and size and size > most:
            return f"{chip.name} allows a {level} at most {most} along {axis}; spread it over the other axes"
    return ""


def spelled(sizes: Sequence[int | None]) -> str:
    return " x ".join("?" if size is None else str(size) for size in sizes)
