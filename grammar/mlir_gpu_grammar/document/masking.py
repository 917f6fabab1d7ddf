"""Takes the comment, value names and trailing location out of a line, so that lines which parse alike are equal."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache

from ..syntax.lexical import STRING, SUFFIX
from .characters import blanked

_CODE = re.compile(rf'(?>[^"/]++|{STRING}|"|/(?!/))*+')
_NAME = re.compile(rf'((?>[^%"]++|{STRING}|")*+)(%{SUFFIX}?)')
_NAME = re.compile(rf"%{SUFFIX}?")
_NAME_OR_STRING = re.compile(rf"(%{SUFFIX}?|{STRING})")
_FLAT = rf'[^()"%]++|{STRING}'
_LOCATION = re.compile(rf"loc\((?>{_FLAT}|\((?>{_FLAT})*+\))*+\)")


def code_of(line: str) -> str:
    """The line up to its comment, with a space for each invisible character."""
    code = _CODE.match(line)[0] if "/" in line else line  # type: ignore[index]
    return code if code.isascii() and "\0" not in code else blanked(code)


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
    joined, run = list[str](), [parts[0]]
    for found, after in zip(parts[1::2], parts[2::2], strict=True):
        if found[0] == "%":
            joined += ("".join(run), found)
            run = [after]
        else:
            run += (found, after)
    return [*joined, "".join(run)]


def unmasked_column(line: str, column: int) -> int:
    signs, _, cut = _name_columns(line)
    return min(column + cut[bisect_left(signs, column)], len(line))


def masked_column(line: str, column: int) -> int:
    """Any column in a name gives that of its `%`."""
    signs, ends, cut = _name_columns(line)
    passed = bisect_right(ends, column)
    return min(column - cut[passed], signs[passed]) if passed < len(signs) else column - cut[passed]


@lru_cache(maxsize=8)  # a line may hold 50,000 ops, and each asks
def _name_columns(line: str) -> tuple[list[int], list[int], list[int]]:
    """For each name: its masked column, where it ends in the line, and how much was cut out before it."""
    signs, ends, cut = list[int](), list[int](), [0]
    for found in _NAME_OR_STRING.finditer(code := code_of(line), 0, _names_end(code)):
        start, end = found.span()
        if code[start] == "%":
            signs.append(start - cut[-1])
            ends.append(end)
            cut.append(cut[-1] + end - start - 1)
    return signs, ends, cut
