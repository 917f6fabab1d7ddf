"""Rewrites files in place, for `format` and `migrate`."""

from __future__ import annotations

import codecs
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mlir_gpu_grammar.document.document import FILE_TOO_LARGE, Diagnostic

from ..features.edits import Edit, applied
from ..settings import Settings
from ..source_file import SourceFile
from .batch import Batch
from .inputs import STDIN, decoded, display_name, read, source_of
from .report import Finding, findings_in, show
from .terminal import counted, harmless
from .usage import UsageError

Rewritten = tuple[Sequence[Edit], Sequence[Diagnostic]]  # with what could not be done
Rewrite = Callable[[SourceFile], Rewritten]


class Verb(NamedTuple):
    plain: str
    ongoing: str
    past: str


class _Draft(NamedTuple):
    path: str
    data: bytes
    is_changed: bool
    problems: list[Finding]


def rewrite_files(batch: Batch, flags: Settings, rewrite: Rewrite, verb: Verb, check: bool) -> int:
    """`-` goes to standard output. With `check`, only names the files that it would change, and fails if any."""
    console, changed, problems = batch.console, 0, 0

    def finish(draft: _Draft) -> None:
        """Only this process writes, so that a worker can be ended at any time."""
        nonlocal changed, problems
        show(draft.problems, console.err)
        problems += len(draft.problems)
        if check and draft.is_changed:
            console.out.print(f"would {verb.plain} {harmless(display_name(draft.path))}")
        elif not check and draft.path == STDIN:
            sys.stdout.buffer.write(draft.data)
            sys.stdout.flush()
        elif draft.is_changed:
            _replace(Path(draft.path), draft.data)
        changed += draft.is_changed

    batch.run(verb.ongoing, partial(_draft, flags, rewrite), finish)
    did = f"Would {verb.plain}" if check else verb.past
    left = f"; {counted(problems, 'problem')} to mend by hand" * bool(problems)
    console.sum_up(f"{did} {changed} of {counted(len(batch.paths), 'file')}{left}.")
    return 2 if batch.failures else int(bool(problems or (check and changed)))


def _draft(flags: Settings, rewrite: Rewrite, path: str) -> _Draft:
    if (old := read(path)) is None:
        return _Draft(path, b"", False, [Finding(path, FILE_TOO_LARGE, "")])
    source = source_of(path, text := decoded(old), flags)
    edits, problems = rewrite(source)
    mark = codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8)
    new = mark + applied(text, edits).encode(errors="surrogateescape")
    return _Draft(path, new, new != old, findings_in(path, source.document, problems))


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
