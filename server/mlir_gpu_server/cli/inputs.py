"""From the paths on the command line to source files."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..settings import Settings, from_project
from ..source_file import SourceFile
from .usage import UsageError

STDIN = "-"
_SUFFIXES = (".mlir", ".ttir", ".ttgir")
_BYTECODE_MAGIC = b"ML\xefR"


def expand(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if path != STDIN and Path(path).is_dir():
            yield from sorted(
                str(file) for file in Path(path).rglob("*") if file.suffix in _SUFFIXES and not file.is_dir()
            )
        else:
            yield path


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def load(path: str, flags: Settings) -> SourceFile:
    return source_of(path, decoded(read(path)), flags)


def read(path: str) -> bytes:
    try:
        data = sys.stdin.buffer.read() if path == STDIN else Path(path).read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(_BYTECODE_MAGIC):
        raise UsageError(f"{display_name(path)} is MLIR bytecode; have mlir-opt print it as text first")
    return data


def decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="surrogateescape")


def source_of(path: str, text: str, flags: Settings) -> SourceFile:
    project, complaints = from_project(Path(path))
    if complaints:
        raise UsageError(complaints[0])
    return SourceFile(text, project, flags)
