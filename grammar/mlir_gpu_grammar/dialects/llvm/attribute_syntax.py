"""The LLVM dialect's attributes whose syntax no format describes."""

from __future__ import annotations

from collections.abc import Sequence

from ...hooks import directive
from ...ir.interned import joined
from ...syntax.cursor import Cursor


@directive("llvm.ExpressionArg")
class _ExpressionArguments:
    @staticmethod
    def parse(cursor: Cursor, opcode: object) -> tuple[tuple[int | str, ...]]:
        def argument() -> int | str:
            start = cursor.position
            if opcode != "DW_OP_LLVM_convert" or not (encoding := cursor.optional_keyword()):
                return cursor.integer()
            if not encoding.startswith("DW_ATE_"):
                raise cursor.error(f'encountered unknown attribute encoding "{encoding}"', start)
            return encoding

        return (tuple(cursor.separated(argument)),)

    @staticmethod
    def print(_printer: None, _opcode: object, arguments: Sequence[int | str]) -> str:
        return joined(arguments)
