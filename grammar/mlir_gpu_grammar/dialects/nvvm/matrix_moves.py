"""Rules for `ldmatrix`, `stmatrix` and `movmatrix`."""

from __future__ import annotations

from typing import NamedTuple

from ...hooks import rule
from ...ir.interned import joined
from ...ir.types import I32
from ...problems import Code
from ...syntax.shape import Shape
from .matrix_fragments import geometry, ldmatrix_fragment


class _Load(NamedTuple):
    counts: tuple[int, ...]
    layout: str | None  # None for either
    elements: tuple[str, ...]


_PADDED = ("b8x16.b4x16_p64", "b8x16.b6x16_p32")
_LOADS: dict[tuple[int, ...], _Load] = {
    (8, 8): _Load((1, 2, 4), None, ("b16",)),
    (8, 16): _Load((1, 2, 4), "row", _PADDED),
    (16, 16): _Load((1, 2), "col", ("b8", *_PADDED)),
}
_STORED_ELEMENTS: dict[tuple[int, ...], str] = {(8, 8): "b16", (16, 8): "b8"}


def _either(choices: tuple[object, ...]) -> str:
    return f"{joined(choices[:-1])} or {choices[-1]}" if choices[1:] else str(choices[0])


def _matrix(op: Shape) -> str:
    return "{}x{} matrix".format(*geometry(op))


@rule("nvvm.ldmatrix")
def _load_variant(op: Shape) -> None:
    if not (load := _LOADS.get(geometry(op))):
        raise op.error("expected shape to be 8x8, 8x16 or 16x16", at="shape")
    if op.value("num") not in load.counts:
        raise op.error(f"expected num attribute to be {_either(load.counts)} for {_matrix(op)}", at="num")
    if load.layout not in (None, op.value("layout")):
        raise op.error(f"expected layout to be {load.layout} for {_matrix(op)}", at="layout")
    if op.value("eltType") not in load.elements:
        raise op.error(f"expected element type to be {_either(load.elements)} for {_matrix(op)}", at="eltType")
    fragment = ldmatrix_fragment(op)
    if fragment.size == 1 and op.type("res") is not I32:
        raise op.error("expected destination type is i32", Code.RESULT)
    if fragment.size > 1 and op.type("res") is not fragment.struct:
        raise op.error(f"expected destination type is a structure of {fragment.size} elements of type i32", Code.RESULT)


@rule("nvvm.stmatrix")
def _store_variant(op: Shape) -> None:
    if len(op.types("sources")) not in (1, 2, 4):
        raise op.error("expected num attribute to be 1, 2 or 4", Code.OPERAND, "sources")
    if not (element := _STORED_ELEMENTS.get(geometry(op))):
        raise op.error("expected shape to be 8x8 or 16x8", at="shape")
    if op.value("eltType") != element:
        raise op.error(f"expected element type to be {element.upper()} for {_matrix(op)}", at="eltType")
    if element == "b8" and op.value("layout") != "col":
        raise op.error(f"expected layout to be col for {_matrix(op)}", at="layout")


@rule("nvvm.movmatrix")
def _transposes_eight_by_eight(op: Shape) -> None:
    if geometry(op) != (8, 8):
        raise op.error("expected shape to be 8x8", at="shape")
    if op.value("layout") != "col":
        raise op.error("expected layout to be col", at="layout")
    if op.value("eltType") != "b16":
        raise op.error("expected element type to be b16", at="eltType")
