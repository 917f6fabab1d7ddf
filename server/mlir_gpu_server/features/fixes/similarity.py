"""Which names a misspelt one may stand for."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher

_MOST_DOUBT = 0.4
_SPREAD = 0.12  # a name that is this much less alike than the best is no rival


def alike(written: str, names: Iterable[str], most: int = 3) -> list[tuple[str, float]]:
    """The likeliest first, each with its doubt, from 0 to 0.4."""
    matcher, found, limit = SequenceMatcher(b=written.lower()), list[tuple[float, str]](), _MOST_DOUBT
    for name in names:
        matcher.set_seq1(name.lower())
        if name == written or 1 - matcher.real_quick_ratio() > limit or (letters := 1 - matcher.quick_ratio()) > limit:
            continue
        # Letters that only changed places count half, so that `gup` is nearer to `gpu` than to `up`.
        if (doubt := (letters + 1 - matcher.ratio()) / 2) <= limit:
            found.append((doubt, name))
            limit = min(limit, doubt + _SPREAD)
    return [(name, doubt) for doubt, name in sorted(found)[:most] if doubt <= limit]
