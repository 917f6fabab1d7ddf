from __future__ import annotations

import sys
from pathlib import Path

from mlir_gpu_lowering import preview

from ..settings import Settings
from . import report
from .inputs import STDIN, UsageError, display_name, load

_SEPARATORS = {"llvm": "\n; -----\n", "mlir": "\n// -----\n"}


def lower(path: str, flags: Settings, emit: str, output: Path | None) -> int:
    document = load(path, flags).document
    if output and path != STDIN and output.exists() and output.samefile(path):
        raise UsageError(f"-o would overwrite the input, {path}")
    modules, problems = preview.lower(document, emit)
    text = _SEPARATORS[emit].join(module.text for module in modules)
    if output is None or str(output) == STDIN:
        sys.stdout.write(text)
    elif not problems:
        try:
            output.write_text(text, encoding="utf-8", errors="surrogateescape")
        except OSError as error:
            raise UsageError(f"cannot write {output}: {error.strerror}") from None
    for problem in problems:
        print(report.as_text(display_name(path), problem, document.buffer.lines), file=sys.stderr)
    return int(bool(problems))
