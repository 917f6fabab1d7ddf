"""How an equivalent is registered, and what it writes its instructions with."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from ..calls import Argument, Call

# Takes the replacement, then the pattern's groups. Returns the call's result, or None if the call has no equivalent.
Equivalent = Callable[..., Argument | None]
_TABLE: dict[re.Pattern[str], Equivalent] = {}


def equivalent(*patterns: str) -> Callable[[Equivalent], Equivalent]:
    """A pattern matches an intrinsic's whole name, with its mangled types and without the `llvm.`."""

    def register(function: Equivalent) -> Equivalent:
        _TABLE.update({re.compile(pattern): function for pattern in patterns})
        return function

    return register


class Replacement:
    """The instructions that take the place of one call. `result` defaults to that call's result type."""

    def __init__(self, call: Call, prefix: str) -> None:
        self.arguments = list(call.arguments)
        self.result = call.result
        self.lines: list[str] = []
        self._prefix = prefix

    def instruction(self, result: str, text: str) -> Argument:
        name = "" if result == "void" else f"%{self._prefix}.{len(self.lines)}"
        self.lines.append(f"  {name} = {text}" if name else f"  {text}")
        return Argument(result, name)

    def intrinsic(self, name: str, arguments: Iterable[Argument] = (), result: str | None = None) -> Argument:
        """`name` is without the `llvm.`. LLVM adds the mangled types, and the declaration."""
        result = result or self.result
        return self.instruction(result, f"call {result} @llvm.{name}({', '.join(map(str, arguments))})")

    def assembly(
        self,
        template: str,
        constraints: str = "",
        arguments: Iterable[Argument] = (),
        result: str | None = None,
        pure: bool = False,
    ) -> Argument:
        """Unless it is `pure`, it has side effects and may touch any memory."""
        result, listed = result or self.result, ", ".join(map(str, arguments))
        if pure:
            return self.instruction(result, f'call {result} asm "{template}", "{constraints}"({listed}) memory(none)')
        constraints = f"{constraints},~{{memory}}".lstrip(",")
        text = f'call {result} asm sideeffect "{template}", "{constraints}"({listed}) convergent'
        return self.instruction(result, text)


def replacement_of(call: Call, prefix: str) -> list[str] | None:
    """`prefix` makes the names of the new values unique."""
    for pattern, function in _TABLE.items():
        if found := pattern.fullmatch(call.callee.removeprefix("@llvm.")):
            replacement = Replacement(call, prefix)
            try:
                result = function(replacement, *found.groups(""))
            except (ValueError, LookupError):  # `llvm.call_intrinsic` can pass any arguments
                continue
            if result:
                if call.name:  # a copy that compiles to nothing, whatever the type
                    replacement.lines.append(f"  {call.name} = select i1 true, {result}, {result}")
                return replacement.lines
    return None
