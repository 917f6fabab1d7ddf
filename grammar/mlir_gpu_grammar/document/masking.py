"""Takes the comment, value names and trailing location out of a line, so that lines which parse alike are equal."""

from __future__ import annotations

import re

from ..syntax.lexical import STRING, SUFFIX

_CODE = re.compile(rf'(?>[^"/]++|{STRING}|"|/(?!/))*+')
_UP_TO_NAME = re.compile(rf'((?>[^%"]++|{STRING}|")*+)(%{SUFFIX}?)')
_NAME = re.compile(rf"%{SUFFIX}?")
_NAME_OR_STRING = re.compile(rf"(%{SUFFIX}?|{STRING})")
_FLAT = rf'[^()"%]++|{STRING}'
_LOCATION = re.compile(rf"loc\((?>{_FLAT}|\((?>{_FLAT})*+\))*+\)")


def code_of(line: str) -> str:
    """The line up to its comment."""
    return _CODE.match(line)[0] if "/" in line else line  # type: ignore[index]


def mask(line: str) -> tuple[str, tuple[str, ...], str]:
    """The code with each `%name` cut down to `%`, those names, and the `loc(...)` that ended it."""
    code, location = code_of(line).rstrip(), ""
    at = code.rfind(" loc(") if code.endswith(")") else -1
    if at > 0 and _LOCATION.fullmatch(code, at + 1) and (before := code[:at].rstrip())[-1:] not in "=,":
        code, location = before, code[at + 1 :]
    parts = _NAME_OR_STRING.split(code[: (end := _names_end(code))])
    if '"' in code:
        parts = _strings_joined(parts)
    parts[-1] += code[end:]
    return "%".join(parts[::2]), tuple(parts[1::2]), location


def _names_end(code: str) -> int:
    """What follows the last name or string needs no search, and is often a type of many thousand characters."""
    last = _NAME.match(code, max(0, code.rfind("%")))
    return max(last.end() if last else 0, code.rfind('"') + 1)


def _strings_joined(parts: list[str]) -> list[str]:
    joined = [parts[0]]
    for found, after in zip(parts[1::2], parts[2::2], strict=True):
        if found[0] == "%":
            joined += (found, after)
        else:
            joined[-1] += found + after
    return joined


def unmasked_column(line: str, column: int) -> int:
    for found in _UP_TO_NAME.finditer(code_of(line) + "%"):
        if found.start(2) >= column:
            break
        column += len(found[2]) - 1
    return min(column, len(line))


def masked_column(line: str, column: int) -> int:
    """Any column in a name gives that of its `%`."""
    shift = 0
    for found in _UP_TO_NAME.finditer(code_of(line) + "%"):
        if found.end(2) > column:
            return min(column, found.start(2)) - shift
        shift += len(found[2]) - 1
    return column - shift
