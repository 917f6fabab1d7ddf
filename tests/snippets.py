"""Checks MLIR snippets against the carets in them.

A line such as `// ^^^^ code: part of the message` expects an error on exactly those columns of the code above it.
`// ^...` expects one that starts there and ends anywhere. A snippet without carets must have no error.
"""

import re
from textwrap import dedent

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from mlir_gpu_grammar.problems import Code, Severity

_CARETS = re.compile(r"\s*//\s*(\^+)(\.\.\.)? ([\w-]+): (.*)")


def in_function(body, arguments=""):
    lines = "".join(f"  {line}\n" for line in dedent(body).strip("\n").split("\n"))
    return f"llvm.func @f({arguments}) {{\n{lines}  llvm.return\n}}\n"


def check(text, version=None):
    text = dedent(text)
    expected, code_line = [], 0
    for number, line in enumerate(text.split("\n")):
        if carets := _CARETS.fullmatch(line):
            expected.append((code_line, carets.start(1), None if carets[2] else carets.end(1), carets[3], carets[4]))
        else:
            code_line = number
    diagnostics = Document(text, version).diagnostics()
    errors = [d for d in diagnostics if d.severity == Severity.ERROR or d.code in (Code.INTERNAL, Code.NOT_CHECKED)]
    assert len(errors) == len(expected), errors
    for error, (line, start, end, code, message) in zip(errors, sorted(expected, key=lambda e: e[:2]), strict=True):
        assert (error.range.start, error.code) == ((line, start), code), error
        assert end is None or error.range.end == (line, end), error
        assert message in error.message, error


def errors_in(text, version=None):
    """The messages alone, for tables of one-line cases."""
    diagnostics = Document(dedent(text), version).diagnostics()
    return [d.message for d in diagnostics if d.code != Code.FOREIGN_DIALECT]


def assert_prints_as_written(text, version):
    """Also after a trip through the generic form."""
    assert errors_in(text, version) == []
    generic = print_document(Document(text, version), generic=True)
    assert errors_in(generic, version) == []
    assert text.split() == print_document(Document(generic, version)).split()


def assert_verdicts(text, messages):
    """One for each version: part of its first error, or empty where it accepts the text."""
    for version, message in zip(VERSIONS, messages, strict=True):
        errors = errors_in(text, version)
        assert message in errors[0] if message else errors == []
