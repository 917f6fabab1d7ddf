"""Finds symbols in the workspace's files without parsing them, a little at a time."""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.document.masking import code_of
from mlir_gpu_grammar.problems import InvalidError
from mlir_gpu_grammar.syntax.lexical import STRING, SYMBOL, WORD, string_value, symbol_value

from .outline import Kind, kind_of

_SUFFIXES = (".mlir", ".ttir", ".ttgir")
_SKIPPED = ("node_modules", "__pycache__")  # besides hidden folders
_LARGEST_FILE = 64_000_000  # bytes
_CUSTOM = re.compile(rf"(?:^|[{{}}])\s*+(?P<op>{WORD})(?P<words>(?>\s++(?:{WORD}|{STRING}))*+)\s*(?P<name>{SYMBOL})")
_GENERIC = re.compile(rf'\s*(?:"(?P<op>{WORD})")?.*?[{{,\s]sym_name\s*=\s*(?P<name>{STRING})')
_VISIBILITY = re.compile(r"\b(?:public|private|nested)\b")


class Symbol(NamedTuple):
    name: str
    kind: Kind
    line: int
    before: str  # the line's text up to the name, from which a column in any encoding follows
    spelling: str


def rank(query: str, name: str) -> int | None:
    """Lower is better. None unless the name has the query's letters, in order."""
    query, name = query.removeprefix("@").lower(), name.lower()
    letters = iter(name)
    if not all(letter in letters for letter in query):
        return None
    return [name == query, name.startswith(query), query in name, True].index(True)


class DiskIndex:
    """For one thread."""

    def __init__(self) -> None:
        self.files: dict[Path, list[Symbol]] = {}
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._folders: Sequence[Path] = ()
        self._sweep: Iterator[None] | None = None

    def refresh(self, folders: Sequence[Path], seconds: float) -> None:
        """Reads what has changed. If time runs out, the next call goes on from there."""
        if self._sweep is None or folders != self._folders:
            self._folders, self._sweep = folders, self._steps(folders)
        deadline = time.monotonic() + seconds
        for _ in self._sweep:
            if time.monotonic() >= deadline:
                return
        self._sweep = None

    def _steps(self, folders: Sequence[Path]) -> Iterator[None]:
        gone = set(self.files)
        for folder in folders:
            for parent, inner, names in os.walk(folder):
                inner[:] = sorted(name for name in inner if not name.startswith(".") and name not in _SKIPPED)
                for path in (Path(parent, name) for name in names if name.endswith(_SUFFIXES)):
                    with suppress(OSError):
                        self._read(path)
                        gone.discard(path)
                    yield
                yield
        for path in gone:
            del self.files[path], self._stamps[path]

    def _read(self, path: Path) -> None:
        status = path.stat()
        stamp = status.st_mtime_ns, status.st_size
        if self._stamps.get(path) == stamp or not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_FILE:
            return
        first: dict[tuple[str, Kind], Symbol] = {}  # a pass dump repeats each symbol after every pass
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines):
                if "@" in line or "sym_name" in line:
                    for symbol in _symbols(number, code_of(line)):
                        first.setdefault((symbol.name, symbol.kind), symbol)
        self.files[path], self._stamps[path] = list(first.values()), stamp


def _symbols(line: int, code: str) -> Iterator[Symbol]:
    with suppress(InvalidError):
        for found in _CUSTOM.finditer(code):
            kind = kind_of(found["op"])
            if "launch" not in found["op"] and (kind is not Kind.OTHER or _VISIBILITY.search(found["words"])):
                yield Symbol(symbol_value(found["name"]), kind, line, code[: found.start("name")], found["name"])
        if "sym_name" in code and (generic := _GENERIC.match(code)):
            name, kind = generic["name"], kind_of(generic["op"] or "")
            yield Symbol(string_value(name), kind, line, code[: generic.start("name")], name)
