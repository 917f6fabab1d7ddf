"""Imports code a module at a time while nothing else is wanted, so that its first use holds up no keystroke."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module

from mlir_gpu_grammar.pacing import checkpoint

# Each after the largest packages that it needs, which would otherwise load in one step with it.
HAZARDS = ("mlir_gpu_lowering.llvmir", "mlir_gpu_server.hazards.checks")
FEATURES = ("mlir_gpu_server.features.op_syntax", "mlir_gpu_server.features", "mlir_gpu_server.lsp.requests")


@cache
def preload(*names: str) -> None:
    """Not `hooks.import_all`, which runs inside imports, where a pause would keep their locks from the reader."""
    for name in names:
        checkpoint()
        inner = pkgutil.iter_modules(getattr(import_module(name), "__path__", ()))
        preload(*(f"{name}.{each.name}" for each in inner))
