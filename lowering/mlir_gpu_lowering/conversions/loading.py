"""A dialect's conversions are imported when its first op or type is met."""

from __future__ import annotations

from mlir_gpu_grammar.hooks import load_dialect


def load(dialect: str) -> None:
    load_dialect(f"{__package__}.dialects", dialect)
