"""Facts about LLVM itself, which `scripts/catalog` derives from its TableGen records."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Signature(NamedTuple):
    """Types are LLVM's spellings, `any` for one that is mangled into the name, or `_` for one that follows from it."""

    results: list[str]
    parameters: list[str]


@cache
def _facts() -> Any:
    return json.loads((Path(__file__).parent / "data" / "llvm-22.json").read_bytes())


@cache
def signature_of(intrinsic: str) -> Signature | None:
    text = _facts()["intrinsics"].get(intrinsic)
    return text and Signature(*(part.split(";") if part else [] for part in text.split(" <- ")))


def attribute_rank(name: str) -> int | None:
    """Where LLVM prints one of its own attributes. None for any other name."""
    return _facts()["attributes"].get(name)  # type: ignore[no-any-return]
