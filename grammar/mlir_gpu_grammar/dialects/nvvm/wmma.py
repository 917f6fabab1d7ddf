"""Rules for the `nvvm.wmma.*` ops."""

from __future__ import annotations

from ...hooks import rule
from ...ir.llvm_types import PointerType
from ...ir.types import F64
from ...problems import Code
from ...syntax.shape import Shape
from .matrix_fragments import WMMA_VARIANTS, Fragment, geometry, wmma_fragment

_POINTERS = (PointerType(0), PointerType(1), PointerType(3))


def _fragment(op: Shape, matrix: str, element_attribute: str) -> Fragment:
    if not (fragment := wmma_fragment(geometry(op), matrix, op.value(element_attribute))):
        at = element_attribute if geometry(op) in WMMA_VARIANTS else "m"
        raise op.error("invalid attribute combination", Code.ATTRIBUTE, at)
    return fragment


def _check_result(op: Shape, fragment: Fragment) -> None:
    if fragment == Fragment(1, F64):
        if op.type("res") is not F64:
            raise op.error("expected destination type to be f64", Code.RESULT)
    elif op.type("res") is not fragment.struct:
        message = f"expected destination type is a structure of {fragment.size} elements of type '{fragment.register}'"
        raise op.error(message, Code.RESULT)


@rule("nvvm.wmma.load")
def _loads_a_fragment(op: Shape) -> None:
    if op.type("ptr") not in _POINTERS:
        raise op.error("expected source pointer in memory space 0, 1, 3", Code.OPERAND, "ptr")
    _check_result(op, _fragment(op, op.value("frag"), "eltype"))


@rule("nvvm.wmma.store")
def _stores_an_accumulator(op: Shape) -> None:
    if op.type("ptr") not in _POINTERS:
        raise op.error("expected operands to be a source pointer in memory space 0, 1, 3", Code.OPERAND, "ptr")
    fragment = _fragment(op, "c", "eltype")
    if len(op.types("args")) != fragment.size:
        raise op.error(f"expected {fragment.size} data operands", Code.OPERAND, "args")
    if op.types("args") != fragment.registers:
        raise op.error(f"expected data operands of type '{fragment.register}'", Code.OPERAND, "args")


@rule("nvvm.wmma.mma")
def _takes_three_fragments(op: Shape) -> None:
    """`eltypeA` is the element type of both multiplicands, and `eltypeB` that of the accumulator."""
    a, b, c = _fragment(op, "a", "eltypeA"), _fragment(op, "b", "eltypeA"), _fragment(op, "c", "eltypeB")
    if op.value("eltypeB") not in WMMA_VARIANTS[geometry(op)][op.value("eltypeA")]:
        raise op.error("invalid attribute combination", Code.ATTRIBUTE, "eltypeB")
    registers = a.registers + b.registers + c.registers
    if len(op.operand_types) != len(registers):
        raise op.error(f"expected {len(registers)} arguments", Code.OPERAND, "args")
    for at, (found, wanted) in enumerate(zip(op.operand_types, registers, strict=True)):
        if found is not wanted:
            raise op.error(f"expected argument {at} to be of type '{wanted}'", Code.OPERAND, op.uses[at].span)
    _check_result(op, c)
