"""`vector.print`, which prints a value or a string."""

from __future__ import annotations

from ...hooks import rule
from ...problems import Code
from ...syntax.shape import Shape


@rule("vector.print")
def _print(op: Shape) -> None:
    if op.has("stringLiteral") and (op.has("source") or op.value("punctuation") != "newline"):
        message = "failed to verify that `source` or `punctuation` are not set when printing strings"
        raise op.error(message, Code.ATTRIBUTE, "stringLiteral")
