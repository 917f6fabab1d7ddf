from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from functools import partial

from mlir_gpu_grammar.problems import Severity

from ..hazards import back_end
from ..settings import Settings
from ..source_file import SourceFile
from .batch import Batch
from .inputs import load
from .report import STYLES, Finding, as_json, findings_in, show
from .terminal import Style, counted

_NOUNS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note", Severity.HINT: "hint"}


def check(batch: Batch, flags: Settings, format_: str, verify_diagnostics: bool, fail_on: str) -> int:
    output, findings = batch.console.out, list[Finding]()

    def report(found: list[Finding]) -> None:
        findings.extend(found)
        if format_ == "text":
            show(found, output)

    batch.run("Checking", partial(_check_file, flags, verify_diagnostics), report)
    if format_ == "json":
        output.print(json.dumps([as_json(each) for each in findings], indent=2))
    elif format_ == "sarif":
        from .sarif import log_of

        output.print(json.dumps(log_of(findings, batch.failures), indent=2))
    batch.console.sum_up(_summary(batch, findings))
    failing = Severity[fail_on.upper()]
    return 2 if batch.failures else int(any(each.diagnostic.severity <= failing for each in findings))


def _check_file(flags: Settings, verify_diagnostics: bool, path: str) -> list[Finding]:
    source = load(path, flags)
    if verify_diagnostics:
        return findings_in(path, source.document, source.surprises())
    source.find_hazards()
    _run_back_end(source)
    return findings_in(path, source.document, source.diagnostics())


def _run_back_end(source: SourceFile) -> None:
    if back_end.applies_to(source):
        from ..hazards.back_end.draft import Draft

        draft = Draft(source)
        draft.apply(draft.review())


def _summary(batch: Batch, findings: Sequence[Finding]) -> str:
    styled, counts = batch.console.err.styled, Counter(each.diagnostic.severity for each in findings)
    parts = [styled(counted(counts[each], _NOUNS[each]), STYLES[each]) for each in sorted(counts)]
    if batch.failures:
        parts.append(styled(f"{counted(len(batch.failures), 'file')} not checked", Style.ERROR))
    checked = counted(len(batch.paths) - len(batch.failures), "file")
    text = f"Checked {checked}: {', '.join(parts) or styled('no problems', Style.GOOD)}."
    warned = next((each.diagnostic.code for each in findings if each.diagnostic.severity == Severity.WARNING), None)
    return text + f"\nTo learn what a code means: mlir-gpu explain {warned}" * bool(warned)
