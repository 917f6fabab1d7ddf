"""Code actions that write one op anew: in its other form, or for another MLIR version."""

from __future__ import annotations

from mlir_gpu_grammar.document.buffer import Range
from mlir_gpu_grammar.document.document import Diagnostic, Document

from .edits import Action


def rewrites_at(document: Document, range_: Range) -> list[Action]:
    return []


def rewrites_mending(document: Document, diagnostic: Diagnostic) -> list[Action]:
    return []
