"""Diagnostics as the command line shows them. Lines and columns count from 1."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlir_gpu_grammar.document.document import Diagnostic

from .usage import CONTROL

_WIDEST_EXCERPT = 160


def as_json(file: str, diagnostic: Diagnostic) -> dict[str, object]:
    (start, _), severity, code, message = diagnostic
    position = {"file": file, "line": start.line + 1, "column": start.column + 1}
    return position | {"severity": severity.name.lower(), "code": code, "message": message}


def as_text(file: str, diagnostic: Diagnostic, lines: Sequence[str]) -> str:
    (start, end), severity, code, message = diagnostic
    line = lines[start.line]
    first = max(0, start.column - _WIDEST_EXCERPT // 2) if len(line) > _WIDEST_EXCERPT else 0
    excerpt = line[first : first + _WIDEST_EXCERPT]
    stop = min(end.column if end.line == start.line else len(line), first + _WIDEST_EXCERPT)
    carets = re.sub(r"[^\t]", " ", line[first : start.column]) + "^" + "~" * (stop - start.column - 1)
    heading = f"{file}:{start.line + 1}:{start.column + 1}: {severity.name.lower()}: {message} [{code}]"
    return "\n".join(CONTROL.sub("?", text) for text in (heading, excerpt, carets))
