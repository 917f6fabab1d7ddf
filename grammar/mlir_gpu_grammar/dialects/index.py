"""The index dialect, whose casts go to or from `index`."""

from __future__ import annotations

from ..hooks import rule
from ..syntax.shape import Shape
from .arith import one_is_index
from .mismatches import incompatible_cast


@rule("index.casts", "index.castu")
def _cast(op: Shape) -> None:
    if not one_is_index(op.type("input"), op.type("output")):
        raise incompatible_cast(op)
