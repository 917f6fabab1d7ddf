"""Puts new text in the place of statements, and keeps the comments, line breaks and locations of the old."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher

from mlir_gpu_grammar.document.buffer import Buffer, Position, Range
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.scanner import Statement
from mlir_gpu_grammar.syntax.lexical import SPACE, STRING, SUFFIX, bracket_end, type_end

from ..edits import Edit

# A token is a piece that no line break may split, such as `#nvvm.shape<`, `"op"(` or `%a#1`.
_SPACED_TOKEN = re.compile(rf"((?>\s|//.*)*+)(@?{STRING}\(?|[%^#!@]{SUFFIX}(?:#\d+|<)?|[\w$.]+(?:[-+]\d+)?<?|->|::|\S)")
_ARGUMENT = re.compile(rf"{STRING}|(%{SUFFIX})\s*:\s*")
_LOCATION = re.compile(rf"{STRING}|(\s*\bloc\s*)\(")


def start_of(statement: Statement, buffer: Buffer) -> Position:
    return statement.position(0, buffer)


def end_of(statement: Statement, buffer: Buffer) -> Position:
    return statement.position(len(statement.text), buffer)


def indent_of(statement: Statement, buffer: Buffer) -> str:
    line = buffer.lines[buffer.line_of(statement.order)]
    return line[: len(line) - len(line.lstrip())]


def text_in(range_: Range, buffer: Buffer) -> str:
    lines = buffer.lines[range_.start.line : range_.end.line + 1]
    lines[-1] = lines[-1][: range_.end.column]
    return "\n".join(lines)[range_.start.column :]


def code_in(range_: Range, buffer: Buffer) -> str:
    return "\n".join(map(code_of, text_in(range_, buffer).split("\n")))


def insertion(position: Position, text: str) -> Edit:
    return Edit(Range(position, position), text)


def lines_before(statement: Statement, lines: list[str], buffer: Buffer) -> Edit:
    gap = "\n" + indent_of(statement, buffer) if statement.leads else " "
    return insertion(start_of(statement, buffer), "".join(line + gap for line in lines))


def lines_after(statement: Statement, lines: list[str], buffer: Buffer) -> Edit:
    end = end_of(statement, buffer)
    line = buffer.lines[end.line]
    if statement.location or not code_of(line)[end.column :].strip():
        gap = "\n" + indent_of(statement, buffer)
        return insertion(Position(end.line, len(line)), "".join(gap + each for each in lines))
    return insertion(end, "".join(f" {each}" for each in lines))


def removal(first: Statement, last: Statement, buffer: Buffer) -> Edit:
    """Its comments stay. So does its line, if anything else is on it."""
    start, end = start_of(first, buffer), end_of(last, buffer)
    comments = [line[len(code_of(line)) :] for line in buffer.lines[start.line : end.line]]
    kept = "".join(f"{comment}\n{indent_of(first, buffer)}" for comment in comments if comment)
    rest = buffer.lines[end.line][end.column :]
    if first.leads and not kept and not rest.strip():
        return Edit(Range(Position(start.line, 0), Position(end.line + 1, 0)), "")
    return Edit(Range(start, Position(end.line, end.column + len(rest) - len(rest.lstrip()))), kept)


def replacement(range_: Range, new: str, buffer: Buffer) -> list[Edit]:
    old = text_in(range_, buffer)
    new = _with_line_breaks(old, new) if "\n" in old else new
    return [Edit(range_, new)] if new != old else []


def _with_line_breaks(old: str, new: str) -> str:
    """A break, with its comments, goes before the same token as it did, or as near to that as is left."""
    old_gaps, old_tokens = zip(*_SPACED_TOKEN.findall(old), strict=True)
    gaps, tokens = zip(*_SPACED_TOKEN.findall(new), strict=True)
    breaks: defaultdict[int, list[str]] = defaultdict(list)
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, old_tokens, tokens).get_opcodes():
        for at in (at for at in range(start, stop) if "\n" in old_gaps[at]):
            if kind == "equal" or (at == start and new_start < len(tokens)):
                breaks[new_start + at - start].append(old_gaps[at])
            elif "//" in old_gaps[at]:
                breaks[min(new_stop, len(tokens) - 1)].append(old_gaps[at])
    pieces: list[str] = []
    for at, (gap, token) in enumerate(zip(gaps, tokens, strict=True)):
        pieces += (_merged(breaks[at]) if at in breaks else gap, token)
    return "".join(pieces)


def _merged(gaps: list[str]) -> str:
    """The comments of all but the first get lines of their own."""
    first, *rest = gaps
    line_start = first[first.rindex("\n") :]
    return first + "".join(line.strip() + line_start for gap in rest for line in gap.split("\n") if line.strip())


def trailing_location(code: str) -> str:
    """The `loc(...)` that ends an op's text, which is there if more follows it on its line or it nests deeply."""
    ends_it = (found for found in _LOCATION.finditer(code) if found[1] and bracket_end(code, found.end(1)) == len(code))
    return next((code[found.start() :] for found in ends_it), "") if code.endswith(")") else ""


def argument_locations(code: str) -> dict[str, str]:
    """The `loc(...)` of each `%name: type` that has one."""
    found = ((name, end, _LOCATION.match(code, end)) for name, end in _argument_ends(code))
    return {name: code[end : bracket_end(code, at.end(1))] for name, end, at in found if at and at[1]}


def with_argument_locations(code: str, locations: dict[str, str]) -> str:
    for name, end in reversed(list(_argument_ends(code)) if locations else []):
        code = code[:end] + locations.get(name, "") + code[end:]
    return code


def _argument_ends(code: str) -> Iterator[tuple[str, int]]:
    for found in _ARGUMENT.finditer(code):
        if found[1]:
            end = type_end(code, found.end())
            after = SPACE.match(code, end)
            assert after
            yield found[1], (code.startswith("{", after.end()) and bracket_end(code, after.end())) or end
