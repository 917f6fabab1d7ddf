"""The places in source files that `loc(...)` points to, directly or through aliases."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.document.section import Section
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.lexical import STRING, SUFFIX, bracket_end, string_value

_LOCATION = re.compile(rf"{STRING}|(?<![\w$.@%])loc\(")
_LOCATION_ALIAS = re.compile(rf"#{SUFFIX}\s*=\s*loc\(")
_PART = re.compile(
    rf"(?P<file>{STRING})\s*:\s*(?P<line>\d{{1,9}})(?:\s*:\s*(?P<column>\d{{1,9}}))?|{STRING}|(?P<alias>#{SUFFIX})"
)
_MOST_SOURCES = 20  # of one location: inlining makes long chains of call sites


class Source(NamedTuple):
    path: Path  # of a file that exists
    position: Position


class SourceLinks:
    """For one request, since it remembers which files exist. Relative paths are tried in each of `folders`."""

    def __init__(self, document: Document, folders: Sequence[Path]) -> None:
        self._document, self._folders = document, folders
        self._paths: dict[str, Path | None] = {}
        self._aliases: dict[tuple[Section, str], list[Source]] = {}

    def all(self) -> Iterator[tuple[Range, Source]]:
        """A location with call sites links to the innermost source that exists."""
        lines = self._document.buffer.lines
        for section in self._document.sections:
            defined = (self._direct(part) for each in section.definitions for part in _PART.finditer(each.head.text))
            mark = "loc(" if any(defined) else '"'  # most dumps are read away from their sources
            for line in self._document.lines_of(section):
                checkpoint()
                for _, parts in _locations(lines[line]) if mark in lines[line] else ():
                    for part in parts:
                        for source in self._sources(section, part)[:1]:
                            yield Range(Position(line, part.start()), Position(line, part.end())), source

    def at(self, position: Position) -> list[Source]:
        """Of the part of a location that is there, or else of all its parts. Callees come before their callers."""
        line, column = position = self._document.buffer.clamp(position)
        section = self._document.section_at(position)
        for (start, end), parts in _locations(self._document.buffer.lines[line]):
            if start <= column <= end:
                chosen = [part for part in parts if part.start() <= column <= part.end()] or parts
                return list(dict.fromkeys(source for part in chosen for source in self._sources(section, part)))
        return []

    def _sources(self, section: Section, part: re.Match[str]) -> list[Source]:
        if not part["alias"]:
            return self._direct(part)
        key = section, part["alias"]
        if key not in self._aliases:
            found, seen, pending = list[Source](), set[str](), [part]
            while pending and len(found) < _MOST_SOURCES:
                part = pending.pop()
                found += self._direct(part)
                alias = section.aliases.get(part[0]) if part[0] not in seen else None
                if alias and (head := _LOCATION_ALIAS.match(alias.head.text)):
                    seen.add(part[0])
                    pending += reversed(list(_PART.finditer(alias.head.text, head.end())))
            self._aliases[key] = found
        return self._aliases[key]

    def _direct(self, part: re.Match[str]) -> list[Source]:
        if not (literal := part["file"]):
            return []
        if literal not in self._paths:
            self._paths[literal] = self._find(literal)
        position = Position(max(0, int(part["line"]) - 1), max(0, int(part["column"] or 1) - 1))
        return [Source(path, position)] if (path := self._paths[literal]) else []

    def _find(self, literal: str) -> Path | None:
        with suppress(InvalidError):
            name = string_value(literal)
            if re.match(r"[/\\]{2}", name):  # on Windows, even a look at `\\host\share` logs in to that host
                return None
            candidates = [Path(name)] if Path(name).is_absolute() else [folder / name for folder in self._folders]
            return next((Path(os.path.normpath(path)) for path in candidates if os.path.isfile(path)), None)
        return None


def _locations(line: str) -> Iterator[tuple[tuple[int, int], list[re.Match[str]]]]:
    """The span of each `loc(...)`, with the files and aliases in it."""
    code, end = code_of(line), 0
    if '"' not in code:  # there is no string to step over, so a long type before the location costs nothing
        end = max(0, code.find("loc("))
    while found := _LOCATION.search(code, end):
        end = found.end()
        if found[0] == "loc(":
            end = bracket_end(code, end - 1) or len(code)
            yield (found.start(), end), [part for part in _PART.finditer(code, found.end(), end) if part.lastgroup]
