"""PTX as lines that know their origin, from which functions can be left out without moving any line."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from .line_map import Mapped

_BEGIN = re.compile(r"-- Begin function (.*)")
_HEAD = re.compile(r"\.(?:entry|func) ")
_COMMENT = re.compile(r"//.*|/\*.*?\*/")


class PtxFunction(NamedTuple):
    name: str
    lines: range  # up to its closing brace
    body: range
    is_kernel: bool


class PtxText:
    def __init__(self, mapped: Mapped) -> None:
        self.lines = [line for line, _ in mapped]
        self.origins = [origin for _, origin in mapped]
        self.functions: list[PtxFunction] = []
        self.inline: set[int] = set()  # the lines of inline assembly
        name, start, body, inside = "", 0, 0, False
        for number, line in enumerate(self.lines):
            if line.endswith(("// begin inline asm", "// end inline asm")):
                inside = "begin" in line
            elif inside:
                self.inline.add(number)
            elif found := _BEGIN.search(line):
                name, start, body = found[1], number, 0
            elif line == "{":
                body = body or number + 1
            elif line.endswith("-- End function"):
                # The module's declarations come between the first function's mark and its head.
                head = next((at for at in reversed(range(start, body)) if _HEAD.search(self.code(at))), start)
                self.origins[head] = self.origins[start]
                is_kernel = ".entry " in self.lines[head]
                self.functions.append(PtxFunction(name, range(head, number + 2), range(body, number), is_kernel))

    def function_at(self, line: int) -> PtxFunction | None:
        return next((each for each in self.functions if line in each.lines), None)

    def code(self, line: int) -> str:
        return _COMMENT.sub("", self.lines[line]).strip()

    def without(self, functions: Collection[PtxFunction]) -> str:
        """One that others may call only loses its body."""
        lines = list(self.lines)
        for function in functions:
            gone = function.lines if function.is_kernel else function.body
            lines[gone.start : gone.stop] = [""] * len(gone)
        return "\n".join([*lines, ""])

    def cause_of_error_at(self, line: int, left_out: Collection[PtxFunction]) -> int:
        """Inline assembly that lacks a brace or its last semicolon only trips up what follows it."""
        for function in (each for each in self.functions if each not in left_out):
            braces = [at for at in function.body if at in self.inline and self._opens(at)]
            if braces and braces[0] <= line and sum(map(self._opens, braces)):
                return braces[0]
        before = next((at for at in reversed(range(line)) if self.code(at)), line)
        ends_its_block = before in self.inline and not self.inline.issuperset(range(before, line + 1))
        return before if ends_its_block and not self.code(before).endswith((";", "{", "}", ":")) else line

    def _opens(self, line: int) -> int:
        return self.code(line).count("{") - self.code(line).count("}")
