"""A dialect's conversions are imported when its first op or type is met."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec

from mlir_gpu_grammar.hooks import import_all


@cache
def load(dialect: str) -> None:
    if dialect.isidentifier() and find_spec(name := f"{__package__}.dialects.{dialect}"):
        import_all(name)
