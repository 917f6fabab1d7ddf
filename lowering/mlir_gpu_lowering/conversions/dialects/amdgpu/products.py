"""Finds the instruction for a matrix product."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlir_gpu_grammar.dialects.amdgpu.elements import is_float
from mlir_gpu_grammar.ir.types import BF16, I16, IntegerType, Type, VectorType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter
from .chips import by_chip
from .registers import recast


class Product(NamedTuple):
    sources: str  # their element types; `f8` is any pair of 8-bit floats
    accumulators: str
    shapes: str  # MxNxK, and after a colon the number of blocks if there are several
    chips: str
    ending: str  # of its name, where {a} and {b} are the sources' element types


def shape_of(op: Op) -> str:
    return "x".join(str(op.form.value(size)) for size in "mnk")


def select(converter: Converter, op: Op, table: Sequence[Product], small_float: Callable[[Type], str]) -> str:
    """The end of the instruction's name, such as `f32.16x16x32.bf16`."""
    a, b, accumulator = (_signless_element(op, name) for name in ("sourceA", "sourceB", "destC"))
    eight_bit, blocks = is_float(a, 8), op.form.value("blocks") or 1
    shape = shape_of(op) + (f":{blocks}" if blocks > 1 else "")
    choices = {
        row.chips: row.ending
        for row in table
        if ("f8" if eight_bit else a.text) in row.sources.split()
        and accumulator.text in row.accumulators.split()
        and shape in row.shapes.split()
    }
    subject = f"a {shape_of(op)} product of '{a}' into '{accumulator}'" + (f" in {blocks} blocks" if blocks > 1 else "")
    if not choices:
        raise LoweringError(f"no chip has {subject}")
    ending = by_chip(converter, choices, subject)
    first, second = (small_float(each) if eight_bit else each.text for each in (a, b))
    return f"{accumulator}.{shape_of(op)}{ending.format(a=first, b=second)}"


def _signless_element(op: Op, operand: str) -> Type:
    element = element_of(op.form.type(operand))
    return IntegerType(element.width) if isinstance(element, IntegerType) else element


def without_bfloat(converter: Converter, value: Value) -> Value:
    """The intrinsics that are older than LLVM's `bfloat` take its bits."""
    type_ = value.type
    if isinstance(type_, VectorType) and type_.element is BF16:
        return recast(converter, value, type_.with_element(I16))
    return value


def signs(op: Op) -> dict[str, bool]:
    """Whether each source has signed integers. A type with a sign overrides the op's flag."""
    elements = {side: element_of(op.form.type(f"source{side}")) for side in "AB"}
    return {
        f"sign{side}": element.text.startswith("si") or (element.text[0] == "i" and not op.form.has(f"unsigned{side}"))
        for side, element in elements.items()
    }
