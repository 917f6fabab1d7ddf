"""Diagnostics as the command line shows them. Lines and columns count from 1, columns in code points."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from mlir_gpu_grammar.document.document import Diagnostic, Document
from mlir_gpu_grammar.problems import Severity

from .excerpts import excerpt
from .inputs import display_name
from .terminal import Output, Style, harmless

STYLES = {
    Severity.ERROR: Style.ERROR,
    Severity.WARNING: Style.WARNING,
    Severity.INFO: Style.NOTE,
    Severity.HINT: Style.NOTE,
}


class Finding(NamedTuple):
    """All that a report needs, so that the document can stay in the process that read it."""

    path: str
    diagnostic: Diagnostic
    line: str


def findings_in(path: str, document: Document, diagnostics: Iterable[Diagnostic]) -> list[Finding]:
    return [Finding(path, each, document.buffer.lines[each.range.start.line]) for each in diagnostics]


def as_json(finding: Finding) -> dict[str, object]:
    (start, _), severity, code, message = finding.diagnostic
    position = {"file": display_name(finding.path), "line": start.line + 1, "column": start.column + 1}
    return position | {"severity": severity.name.lower(), "code": code, "message": message}


def show(findings: Iterable[Finding], output: Output) -> None:
    for path, ((start, end), severity, code, message), line in findings:
        stop = end.column if end.line == start.line else len(line)
        text, carets = excerpt(line, start.column, stop, output.width, output.stream.encoding or "utf-8")
        heading = (
            output.styled(f"{harmless(display_name(path))}:{start.line + 1}:{start.column + 1}:", Style.BOLD),
            output.styled(f"{severity.name.lower()}:", STYLES[severity]),
            output.styled(harmless(message), Style.BOLD),
            f"[{code}]",
        )
        output.print("\n".join((" ".join(heading), text, output.styled(carets, STYLES[severity]))))
