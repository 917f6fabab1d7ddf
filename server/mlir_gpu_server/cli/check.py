from __future__ import annotations

import json
import sys
from collections.abc import Sequence

from mlir_gpu_grammar.problems import Severity

from ..features.expectations import surprises
from ..settings import Settings
from . import report
from .inputs import UsageError, display_name, expand, load


def check(paths: Sequence[str], flags: Settings, format_: str, verify_diagnostics: bool) -> int:
    status, records = 0, list[object]()
    for path in expand(paths):
        try:
            source = load(path, flags)
        except UsageError as error:  # the other files are still checked
            print(f"mlir-gpu: error: {error}", file=sys.stderr)
            status = 2
            continue
        lines, diagnostics = source.document.buffer.lines, source.diagnostics()
        for diagnostic in surprises(lines, diagnostics) if verify_diagnostics else diagnostics:
            status = max(status, int(diagnostic.severity == Severity.ERROR))
            if format_ == "json":
                records.append(report.as_json(display_name(path), diagnostic))
            else:
                print(report.as_text(display_name(path), diagnostic, lines))
    if format_ == "json":
        print(json.dumps(records, indent=2))
    return status
