"""Reads a call instruction from LLVM IR text."""

from __future__ import annotations

import re
from typing import NamedTuple

SYMBOL = r'@(?:"[^"]*"|[-\w$.]+)'
_CALL = re.compile(
    rf'  (?:(?P<name>%\S+) = )?(?:\w*tail )?call (?P<head>[^@"]*?) (?P<callee>{SYMBOL}|asm [a-z ]*"[^"]*", "[^"]*")\('
)
_PUNCTUATION = re.compile(r'"[^"]*"|[\[\](){}<>,]')
_TYPE_START = re.compile(r"(?<![\w(])(?:(?:void|ptr|i\d+|half|bfloat|float|double|metadata|token|\w*fp\d+)\b|[<\[{%])")
_SCALAR = re.compile(r"ptr addrspace\(\d+\)|\S+")
_ATTRIBUTES = re.compile(r"(?:(?!\w+ \(|\w+ inbounds|\w+ nuw)(?:align \d+|[a-z_]+(?:\([^()]*\))?) )*")


class Argument(NamedTuple):
    type: str
    value: str

    def __str__(self) -> str:
        return f"{self.type} {self.value}"

    @property
    def number(self) -> int | None:
        """Its value, if it is an integer constant."""
        text = {"false": "0", "true": "1"}.get(self.value, self.value)
        return int(text) if re.fullmatch(r"-?\d+", text) else None


class Call(NamedTuple):
    name: str | None  # of the value that it defines
    result: str
    callee: str  # with its `@`, or the whole `asm "...", "..."`
    arguments: tuple[Argument, ...]

    @property
    def is_intrinsic(self) -> bool:
        return self.callee.startswith("@llvm.")

    @property
    def declaration(self) -> str:
        return f"declare {self.result} {self.callee}({', '.join(each.type for each in self.arguments)})"

    def __str__(self) -> str:
        defined = f"{self.name} = " if self.name else ""
        return f"  {defined}call {self.result} {self.callee}({', '.join(map(str, self.arguments))})"


def read_call(line: str) -> Call | None:
    """Flags and attributes are left out. None for other instructions, and for indirect and variadic calls."""
    found = _CALL.match(line)
    if not found or found["head"].endswith("...)"):
        return None
    start = _TYPE_START.search(re.sub(r"\(.*?\)", lambda inner: "_" * len(inner[0]), found["head"]))
    pieces, _ = bracketed(line, found.end() - 1)
    arguments = tuple(_argument(re.sub(r"/\*.*?\*/", "", piece).strip()) for piece in pieces if piece)
    return Call(found["name"], found["head"][start.start() if start else 0 :], found["callee"], arguments)


def bracketed(text: str, opening: int) -> tuple[list[str], int]:
    """The pieces between commas in the bracket at `opening`, and the offset after it."""
    pieces, depth, start = [], 0, opening + 1
    for mark in _PUNCTUATION.finditer(text, opening):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            pieces.append(text[start : mark.start()])
            start = mark.end()
        if depth == 0:
            break
    return pieces, start


def _argument(text: str) -> Argument:
    scalar = _SCALAR.match(text)
    end = bracketed(text, 0)[1] if text[0] in "<[{" or not scalar else scalar.end()
    rest = text[end + 1 :]
    attributes = _ATTRIBUTES.match(rest) if not text.startswith("metadata") else None
    return Argument(text[:end], rest[attributes.end() if attributes else 0 :])
