"""Lists such as `[0, %i, 4]`, whose constants an array holds, with `DYNAMIC` where a value stands."""

from __future__ import annotations

from collections.abc import Sequence

from ..ir.attributes import DenseArrayAttr
from ..ir.interned import joined
from ..ir.types import DYNAMIC, I64
from ..problems import Code
from ..syntax.op_parser import OpParser
from ..syntax.op_printer import OpPrinter
from ..syntax.shape import Shape, Use


class DynamicIndexList:
    """`custom<DynamicIndexList>($values, $constants)`. Each dialect that uses it registers it under its own name."""

    @staticmethod
    def parse(parser: OpParser, opener: str = "[") -> tuple[list[Use], DenseArrayAttr]:
        values: list[Use] = []

        def entry() -> int:
            value = parser.optional_operand()
            scalable = parser.accept("[")  # MLIR reads this mark in every list, and these lists drop it
            number = DYNAMIC if value else parse_i64(parser)
            if scalable:
                parser.expect("]")
            values.extend([value] if value else [])
            return number

        constants = parser.delimited(opener, entry, " in dynamic index list")
        return values, DenseArrayAttr(I64, tuple(constants))

    @staticmethod
    def print(printer: OpPrinter, values: Sequence[str], constants: DenseArrayAttr) -> str:
        return f"[{mixed_text(values, constants.value)}]"


def parse_i64(parser: OpParser) -> int:
    start, number = parser.position, parser.integer()
    if not -(2**63) <= number < 2**63:
        raise parser.custom_error("integer value too large", start)
    return number


def check_index_list(op: Shape, noun: str, length: int, attribute: str, operand: str) -> None:
    constants = op.value(attribute)
    if len(constants) != length:
        raise op.plain_error(f"expected {length} {noun} values, got {len(constants)}", Code.OPERAND, attribute)
    if len(op.types(operand)) != constants.count(DYNAMIC):
        raise op.plain_error(f"expected {constants.count(DYNAMIC)} dynamic {noun} values", Code.OPERAND, operand)


def mixed_text(values: Sequence[str], constants: Sequence[int]) -> str:
    """Without the brackets."""
    names = iter(values)
    return joined(next(names) if constant == DYNAMIC else constant for constant in constants)
