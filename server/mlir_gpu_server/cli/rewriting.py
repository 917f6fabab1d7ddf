"""Rewrites files in place, for `format` and `migrate`."""

from __future__ import annotations

import codecs
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from mlir_gpu_grammar.document.document import Diagnostic

from ..features.edits import Edit, applied
from ..settings import Settings
from ..source_file import SourceFile
from . import report
from .inputs import STDIN, decoded, display_name, expand, read, source_of
from .usage import UsageError, complain

Rewrite = Callable[[SourceFile], tuple[Sequence[Edit], Sequence[Diagnostic]]]  # with what it could not do


def rewrite_files(paths: Sequence[str], flags: Settings, rewrite: Rewrite, verb: str, check: bool) -> int:
    """`-` goes to standard output. With `check`, only names the files that it would `verb`, and fails if any."""
    status = 0
    for path in expand(paths):
        try:
            status = max(status, _rewrite_file(path, flags, rewrite, verb, check))
        except UsageError as error:  # the other files are still done
            complain(error)
            status = 2
    return status


def _rewrite_file(path: str, flags: Settings, rewrite: Rewrite, verb: str, check: bool) -> int:
    old = read(path)
    source = source_of(path, text := decoded(old), flags)
    edits, problems = rewrite(source)
    mark = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8)
    new = mark + applied(text, edits).encode(errors="surrogateescape")
    for problem in problems:
        print(report.as_text(display_name(path), problem, source.document.buffer.lines), file=sys.stderr)
    if check and new != old:
        print(f"would {verb} {display_name(path)}")
    elif not check and path == STDIN:
        sys.stdout.buffer.write(new)
    elif new != old:
        _replace(Path(path), new)
    return int(bool(problems) or (check and new != old))


def _replace(path: Path, data: bytes) -> None:
    """A reader, or a crash, sees the old text or the new, never a part. A symbolic link stays one."""
    target = path.resolve()
    if not os.access(target, os.W_OK):
        raise UsageError(f"cannot write {path}: it is read-only")
    try:
        with tempfile.TemporaryDirectory(prefix=".mlir-gpu-", dir=target.parent) as folder:
            with open(draft := Path(folder, "draft"), "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
