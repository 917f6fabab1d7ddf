"""The sizes that the vendors' copy instructions can move."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple


class SizeRule(NamedTuple):
    argument: int  # of the intrinsic
    allows: Callable[[int], bool]
    wording: str


def _lds_load(argument: int) -> SizeRule:
    return SizeRule(argument, (1, 2, 4, 12, 16).__contains__, "a lane loads 1, 2, 4, 12 or 16 bytes into LDS")


def _bulk_copy(argument: int) -> SizeRule:
    return SizeRule(argument, lambda size: size % 16 == 0, "a bulk copy moves a multiple of 16 bytes")


def _partial_copy(whole: int) -> SizeRule:
    return SizeRule(2, range(whole + 1).__contains__, f"a copy of {whole} bytes reads from 0 to {whole} of its source")


@cache
def _rules() -> dict[str, SizeRule]:
    return {
        r"amdgcn\.(?:load(?:\.async)?\.to|(?:global|.*buffer)\.load(?:\.async)?)\.lds\b": _lds_load(2),
        r"nvvm\.cp\.async\.bulk\.(?:global\.to|shared\.cta\.to\.cluster)": _bulk_copy(3),
        r"nvvm\.cp\.async\.bulk\.shared\.cta\.to\.global": _bulk_copy(2),
        r"nvvm\.cp\.async\.bulk\.prefetch\.L2": _bulk_copy(1),
        r"nvvm\.st\.bulk": SizeRule(1, lambda size: size % 8 == 0, "a bulk store fills a multiple of 8 bytes"),
        **{rf"nvvm\.cp\.async\.c[ag]\.shared\.global\.{whole}\.s$": _partial_copy(whole) for whole in (4, 8, 16)},
    }


def size_rule(intrinsic: str) -> SizeRule | None:
    return next((rule for name, rule in _rules().items() if re.match(name, intrinsic.removeprefix("llvm."))), None)
