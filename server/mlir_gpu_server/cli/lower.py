from __future__ import annotations

import sys
from pathlib import Path

from mlir_gpu_grammar.problems import Severity
from mlir_gpu_lowering import preview

from ..settings import Settings
from .inputs import STDIN, load
from .report import findings_in, show
from .terminal import Console
from .usage import UsageError

_SEPARATORS = {"llvm": "\n; -----\n", "mlir": "\n// -----\n", "ptx": "\n// -----\n", "amdgcn": "\n; -----\n"}


def lower(path: str, flags: Settings, emit: str, level: int | None, output: Path | None, console: Console) -> int:
    if emit == "mlir" and level is not None:
        raise UsageError(f"-O{level} does not apply to --emit mlir")
    source = load(path, flags)
    if output and path != STDIN and output.exists() and output.samefile(path):
        raise UsageError(f"-o would overwrite the input, {path}")
    modules, problems = preview.lower(source.document, emit, options=source.options(level))
    failed = any(problem.severity == Severity.ERROR for problem in problems)
    data = _SEPARATORS[emit].join(module.text for module in modules).encode(errors="surrogateescape")
    if output is None or str(output) == STDIN:
        sys.stdout.buffer.write(data)  # whatever the locale
        sys.stdout.flush()
    elif not failed:
        try:
            output.write_bytes(data)
        except OSError as error:
            raise UsageError(f"cannot write {output}: {error.strerror}") from None
    show(findings_in(path, source.document, filter(source.settings.shows, problems)), console.err)
    return int(failed)
