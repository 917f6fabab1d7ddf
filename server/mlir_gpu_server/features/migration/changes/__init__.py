"""What a step between two versions does to particular ops, where the catalogs alone do not tell."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache

from . import gpu, llvm, shaped
from .table import Change


@cache
def changes_to(op: str, source: str, target: str) -> list[Change]:
    rows = (
        row for table in (gpu.CHANGES, llvm.CHANGES, shaped.CHANGES) for row in table.get((source, target), {}).items()
    )
    return [change for patterns, change in rows if any(fnmatchcase(op, pattern) for pattern in patterns.split())]
