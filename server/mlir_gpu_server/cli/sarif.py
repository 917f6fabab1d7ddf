"""A SARIF 2.1.0 log, with every property that GitHub's code scanning requires."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from mlir_gpu_grammar.problems import Code, Severity

from .. import __version__, explanations
from .batch import Failure
from .inputs import STDIN, display_name
from .report import Finding

Json = dict[str, object]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note", Severity.HINT: "note"}
_ROOT = "%SRCROOT%"
_LONGEST_DESCRIPTION = 1024  # GitHub's limit


def log_of(findings: Sequence[Finding], failures: Sequence[Failure]) -> Json:
    worst: dict[Code, Severity] = {}
    for _, (_, severity, code, _), _ in findings:
        worst[code] = min(severity, worst.get(code, severity))
    codes = sorted(worst)
    driver = {"name": "mlir-gpu", "version": __version__, "rules": [_rule(code, worst[code]) for code in codes]}
    run = {
        "tool": {"driver": driver},
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": list(map(_notification, failures))}
        ],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, codes.index(each.diagnostic.code)) for each in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(code: Code, severity: Severity) -> Json:
    explanation = explanations.of_code(code)
    assert explanation
    text = explanation.text.strip()
    return {
        "id": code,
        "shortDescription": _message(explanation.summary),
        "fullDescription": _message(text[:_LONGEST_DESCRIPTION]),
        "help": _message(text) | {"markdown": text},
        "defaultConfiguration": {"level": _LEVELS[severity]},
    }


def _result(finding: Finding, rule: int) -> Json:
    (start, end), severity, code, message = finding.diagnostic
    region = {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column}
    location = {"artifactLocation": _artifact(finding.path), "region": {key: at + 1 for key, at in region.items()}}
    return {
        "ruleId": code,
        "ruleIndex": rule,
        "level": _LEVELS[severity],
        "message": _message(message),
        "locations": [{"physicalLocation": location}],
    }


def _notification(failure: Failure) -> Json:
    location = {"physicalLocation": {"artifactLocation": _artifact(failure.path)}}
    return {"level": "error", "message": _message(failure.message), "locations": [location]}


def _message(text: str) -> Json:
    """`{0}` would be a placeholder, and a stray byte of the source is not Unicode."""
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text.encode(errors="replace").decode())}


def _artifact(path: str) -> Json:
    if path == STDIN:
        return {"uri": quote(display_name(path))}
    file = Path(path).parent.resolve() / Path(path).name  # the working folder has no links in its path either
    if not file.is_relative_to(root := Path.cwd()):
        return {"uri": file.as_uri()}
    return {"uri": quote(os.fsencode(file.relative_to(root).as_posix())), "uriBaseId": _ROOT}
