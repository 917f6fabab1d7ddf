"""The LLVM dialect's attributes whose syntax no format describes."""

from __future__ import annotations

from collections.abc import Sequence

from ...hooks import directive
from ...ir.interned import joined
from ...syntax.cursor import Cursor


@directive("llvm.ExpressionArg")
class _ExpressionArguments:
    @staticmethod
    def parse(cursor: Cursor, _opcode: object) -> tuple[tuple[int | str, ...]]:
        return (tuple(cursor.separated(lambda: cursor.optional_keyword() or cursor.integer())),)

    @staticmethod
    def print(_printer: None, _opcode: object, arguments: Sequence[int | str]) -> str:
        return joined(arguments)
