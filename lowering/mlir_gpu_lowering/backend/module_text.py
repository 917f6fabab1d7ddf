"""An LLVM module as lines of text, from which functions and calls can be left out without moving any line."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from .calls import SYMBOL, Call, bracketed, read_call

_LINKAGE = re.compile(r"define (?:(?:private|internal|available_externally|linkonce|weak)(?:_odr)? )?")
_OPAQUE = "@mlir_gpu_opaque"


class Function(NamedTuple):
    symbol: str
    lines: range  # from `define` to `}`


def functions_in(lines: Sequence[str]) -> Iterator[Function]:
    for number, line in enumerate(lines):
        if line.startswith("define ") and (symbol := re.search(SYMBOL, line)):
            yield Function(symbol[0], range(number, lines.index("}", number) + 1))


class ModuleText:
    """An item of `lines` keeps its index, and so its op, even when several instructions have replaced it."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = list(lines)
        self.functions = list(functions_in(lines))
        self.calls: dict[int, Call] = {
            number: call for number, line in enumerate(lines) if "call " in line and (call := read_call(line))
        }

    def calls_in(self, functions: Iterable[Function]) -> list[int]:
        return [number for function in functions for number in function.lines if number in self.calls]

    def showing(self, functions: Collection[Function], exported: bool = False, muted: Iterable[int] = ()) -> list[str]:
        """The other functions are only declared. `exported` ones stay even if nothing calls them.

        A `muted` call goes to an unknown function instead, so that the code around it stays as it is.
        """
        lines, shown = list(self.lines), set(functions)
        if muted := list(muted):
            lines.append(f"declare void {_OPAQUE}()")
        for number in muted:
            call = self.calls[number]
            values = tuple(argument for argument in call.arguments if argument.type != "metadata")
            lines[number] = str(call._replace(callee=_OPAQUE, arguments=values))
        hidden = [function for function in self.functions if function not in shown]
        for _, numbers in hidden:
            lines[numbers.start : numbers.stop] = [""] * len(numbers)
        used = set(re.findall(SYMBOL, "\n".join(lines))) if hidden else set()
        for symbol, numbers in hidden:
            if symbol in used:  # the fault may be in its signature
                head = self.lines[numbers.start]
                _, end = bracketed(head, head.index(symbol) + len(symbol))
                lines[numbers.start] = _LINKAGE.sub("declare ", head[:end], count=1)
        for _, numbers in shown if exported else ():
            lines[numbers.start] = _LINKAGE.sub("define ", lines[numbers.start], count=1)
        return lines
