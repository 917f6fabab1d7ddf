"""What the matrix and dot products share: the `MxNxK` syntax, and rules on their operands."""

from __future__ import annotations

import re

from ...hooks import directive
from ...ir.attributes import IntegerAttr
from ...ir.types import I32, element_of
from ...problems import Code
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Shape
from .elements import is_float, length

_SIZE = re.compile(r"\d{1,18}")
_TIMES = re.compile("x")


@directive("amdgpu.MNKDimensionList")
class MNKDimensionList:
    @staticmethod
    def parse(parser: OpParser) -> list[IntegerAttr]:
        start, sizes = parser.position, list[int]()
        while not sizes or parser.match(_TIMES):
            if parser.peek("?"):
                raise parser.error("expected static shape")
            if not (size := parser.match(_SIZE)):
                if sizes:
                    raise parser.error("invalid dimension")
                break
            sizes.append(int(size[0]))
        if len(sizes) != 3:
            raise parser.custom_error("expected 3 dimensions in MNK dimension list", start)
        return [IntegerAttr(I32, (size + 2**31) % 2**32 - 2**31) for size in sizes]

    @staticmethod
    def print(printer: OpPrinter, *sizes: IntegerAttr) -> str:
        return "x".join(str(size.value) for size in sizes)


def unsigned(op: Shape, name: str) -> int:
    """A 32-bit attribute, as MLIR's accessors give it."""
    return int(op.value(name)) % 2**32


def first_given(op: Shape, *names: str) -> str:
    return next(filter(op.has, names), "")


def require_same_elements(op: Shape) -> None:
    """The 8-bit floats may be mixed."""
    a, b = element_of(op.type("sourceA")), element_of(op.type("sourceB"))
    if a is not b and not (is_float(a, 8) and is_float(b, 8)):
        raise op.error("expected source operands to have the same element type", Code.TYPE_MISMATCH, "sourceB")


def require_half_as_long(op: Shape) -> None:
    if length(op.type("sourceB")) != 2 * length(op.type("sourceA")):
        share = "exactly double the number of elements of the sparse source operand"
        raise op.error(f"expected dense source operand to have {share}", Code.OPERAND, "sourceB")


def require_lane_shares(op: Shape, source: str, wave: int, blocks: int = 1) -> None:
    """Each lane of the wave holds an equal share of each matrix."""
    for name, noun, columns in ((source, "source", "k"), ("destC", "result", "n")):
        wanted, found = op.value("m") * op.value(columns) * blocks // wave, length(op.type(name))
        if found != wanted:
            raise op.error(f"expected {wanted} {noun} values for this operation but got {found}", Code.OPERAND, name)
