from __future__ import annotations

import json
from collections.abc import Sequence

from mlir_gpu_grammar.problems import Severity

from ..hazards import back_end
from ..settings import Settings
from ..source_file import SourceFile
from . import report
from .inputs import display_name, expand, load
from .usage import UsageError, complain


def check(paths: Sequence[str], flags: Settings, format_: str, verify_diagnostics: bool) -> int:
    status, records = 0, list[object]()
    for path in expand(paths):
        try:
            source = load(path, flags)
        except UsageError as error:  # the other files are still checked
            complain(error)
            status = 2
            continue
        if not verify_diagnostics:
            source.find_hazards()
            _run_back_end(source)
        lines = source.document.buffer.lines
        for diagnostic in source.surprises() if verify_diagnostics else source.diagnostics():
            status = max(status, int(diagnostic.severity == Severity.ERROR))
            if format_ == "json":
                records.append(report.as_json(display_name(path), diagnostic))
            else:
                print(report.as_text(display_name(path), diagnostic, lines))
    if format_ == "json":
        print(json.dumps(records, indent=2))
    return status


def _run_back_end(source: SourceFile) -> None:
    if back_end.applies_to(source):
        from ..hazards.back_end_draft import Draft

        draft = Draft(source)
        draft.apply(draft.review())
