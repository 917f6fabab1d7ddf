"""From the paths on the command line to source files."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.document.document import FILE_TOO_LARGE

from ..settings import Settings, from_project
from ..source_file import SourceFile
from .usage import UsageError

STDIN = "-"
_SUFFIXES = (".mlir", ".ttir", ".ttgir")


def expand(arguments: Sequence[str], warn: Callable[[str], None]) -> list[str]:
    paths = []
    for argument in arguments:
        found = sorted(_files_under(argument)) if argument != STDIN and os.path.isdir(argument) else [argument]
        if not found:
            warn(f"there is no {', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]} file under {argument}")
        paths += found
    return list(dict.fromkeys(paths))


def _files_under(top: str) -> Iterator[str]:
    """Without what is hidden. A folder that cannot be listed is among them, so that reading it reports why."""
    errors: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (str(Path(folder, name)) for name in names if name.endswith(_SUFFIXES) and not name.startswith("."))
    yield from (str(Path(error.filename)) for error in errors)


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def load(path: str, flags: Settings) -> SourceFile:
    data = read(path)
    source = source_of(path, decoded(data or b""), flags)
    if data is None:
        source.document.not_text = FILE_TOO_LARGE
    return source


def read(path: str) -> bytes | None:
    """None for a file that is too large."""
    try:
        if path != STDIN and os.path.getsize(path) > limits.FILE_BYTES:
            return None
        with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)  # a pipe does not say how large it is
        return data if len(data) <= limits.FILE_BYTES else None
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="surrogateescape")


def source_of(path: str, text: str, flags: Settings) -> SourceFile:
    source = SourceFile(text, project_settings(Path(path)), flags)
    if refusal := source.document.not_text:
        raise UsageError(f"{display_name(path)}: {refusal.message}")
    return source


def project_settings(path: Path) -> Settings:
    project, complaints = from_project(path)
    if complaints:
        raise UsageError("; ".join(complaints))
    return project
