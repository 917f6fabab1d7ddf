"""Changes to the ops on memrefs and vectors, whose result types later versions hold to stricter rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from mlir_gpu_grammar.ir.attributes import DenseArrayAttr, StridedLayoutAttr
from mlir_gpu_grammar.ir.types import DYNAMIC, I64, MemRefType, VectorType, element_of
from mlir_gpu_grammar.syntax.form import OpForm

from ..draft import Draft
from .table import Table


def _extract_exactly(draft: Draft, before: OpForm) -> None:
    """MLIR 22 lets a vector of one element stand for that element, and the reverse."""
    source, result, position = before.type("source"), before.type("result"), before.value("static_position")
    if isinstance(source, VectorType):
        if len(position) == source.rank and isinstance(result, VectorType):
            draft.cast_result(element_of(result), "vector.broadcast")
        elif len(position) < source.rank and result is source.element:
            draft.attributes["static_position"] = DenseArrayAttr(I64, (*position, 0))


def _show_static_layout(draft: Draft, before: OpForm) -> None:
    """The result's type may no longer have a `?` for a number that the op gives."""

    def known(typed: Sequence[int], name: str) -> tuple[int, ...]:
        return tuple(
            given if found == DYNAMIC else found for found, given in zip(typed, before.value(name), strict=True)
        )

    if isinstance(result := before.type("result"), MemRefType):
        if isinstance(layout := result.layout, StridedLayoutAttr):
            (offset,) = known([layout.offset], "static_offsets")
            layout = StridedLayoutAttr(known(layout.strides, "static_strides"), offset)
        draft.cast_result(replace(result, shape=known(result.shape, "static_sizes"), layout=layout), "memref.cast")


CHANGES: Table = {
    ("22", "2026-08"): {"vector.extract": _extract_exactly},
    ("2026-08", "2026-11"): {"memref.reinterpret_cast": _show_static_layout},
}
