"""For the tests of the checks that run as the user types."""

import re
from textwrap import dedent

from mlir_gpu_grammar.problems import Severity
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile

_MARK = re.compile(r"// warns ([\w-]+)(?:: (.*))?")


def warnings_in(text, target=None, version=None):
    """The text must have no error."""
    source = SourceFile(dedent(text), Settings(), Settings(version, target))
    source.find_hazards()
    assert [each for each in source.diagnostics() if each.severity == Severity.ERROR] == []
    return [each for each in source.diagnostics() if each.severity == Severity.WARNING]


def check_warnings(text, target=None, version=None):
    """Exactly the lines that end in `// warns CODE: part of the message` get one."""
    marks = [(number, mark) for number, line in enumerate(text.split("\n")) if (mark := _MARK.search(line))]
    found = warnings_in(text, target, version)
    assert [(each.range.start.line, each.code) for each in found] == [(line, mark[1]) for line, mark in marks], found
    for warning, (_, mark) in zip(found, marks, strict=True):
        assert (mark[2] or "") in warning.message
