"""The `// expected-error {{...}}` comments of a lit test."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic
from mlir_gpu_grammar.problems import Code, Severity

_EXPECTATION = re.compile(
    r"expected-(?P<kind>error|warning|note|remark)(?P<regex>-re)? *"
    r"(?:@(?P<where>[+-]\d+|above|below|unknown))? *\{\{(?P<text>.*)\}\}\s*$"
)
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING}  # mlir-gpu gives no notes or remarks


class Expectation(NamedTuple):
    comment: Range
    kind: str
    line: int | None  # None for `@unknown`
    text: str
    regex: bool

    def met_by(self, diagnostic: Diagnostic) -> bool:
        if diagnostic.severity != _SEVERITIES[self.kind]:
            return False
        if not self.regex:
            return self.text in diagnostic.message
        parts = re.split(r"\{\{(.*?)\}\}", self.text)
        pattern = "".join(f"(?:{part})" if at % 2 else re.escape(part) for at, part in enumerate(parts))
        return bool(re.search(pattern, diagnostic.message))


def expectations_in(lines: Sequence[str]) -> Iterator[Expectation]:
    comments = {number: found for number, line in enumerate(lines) if (found := _EXPECTATION.search(line))}
    for number, found in comments.items():
        where, line = found["where"] or "+0", number
        if where in ("above", "below"):
            while line in comments:
                line += 1 if where == "below" else -1
        elif where != "unknown":
            line += int(where)
        if found["kind"] in _SEVERITIES:
            comment = Range(Position(number, found.start()), Position(number, found.end()))
            yield Expectation(
                comment, found["kind"], None if where == "unknown" else line, found["text"], bool(found["regex"])
            )


def surprises(lines: Sequence[str], diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """The errors that nothing expects, and the expectations that nothing meets."""
    by_line: defaultdict[int | None, list[Diagnostic]] = defaultdict(list)
    for diagnostic in diagnostics:
        for line in {position.line for position in diagnostic.range}:  # MLIR puts some errors at the next token
            by_line[line].append(diagnostic)
    expected, unmet = set[Diagnostic](), []
    for expectation in expectations_in(lines):
        message = f'expected {expectation.kind} "{expectation.text}" was not produced'
        try:
            met = list(
                filter(expectation.met_by, diagnostics if expectation.line is None else by_line[expectation.line])
            )
        except re.error as error:
            met, message = [], f"invalid regex: {error}"
        expected.update(met)
        unmet += [Diagnostic(expectation.comment, Severity.ERROR, Code.EXPECTATION, message)] * (not met)
    errors = (each for each in diagnostics if each.severity == Severity.ERROR and each not in expected)
    return sorted([*unmet, *(each._replace(message=f"unexpected error: {each.message}") for each in errors)])
