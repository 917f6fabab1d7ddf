import pytest

from editing import Session
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile

BAD = "%a = arith.addi %x, %x : f32"
GOOD = "%a = arith.addf %x, %x : f32"


def in_function(*lines):
    return "\n".join(["func.func @f(%x: f32) {", *lines, "return", "}"])


def severities(text):
    found = SourceFile(text, Settings(disabled_codes=frozenset({"foreign-dialect"}))).diagnostics()
    return [(each.range.start.line, each.severity.name.lower()) for each in found]


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ([BAD + " // expected-error {{must be signless}}"], 1),
        (["// expected-error @below {{must be}}", "// expected-note @below {{see here}}", BAD], 3),
        ([BAD, "// expected-error@above {{must be}}"], 1),
        (["// expected-error@+2 {{must be}}", "", BAD], 3),
        (["// expected-error-re @+1 {{operand #{{[0-9]+}} must}}", BAD], 2),
        (["// expected-error @+1 {{must be signless-integer-like}}", BAD], 2),  # as only MLIR 22 words it
    ],
)
def test_an_expected_error_is_a_hint(lines, line):
    assert severities(in_function(*lines)) == [(line, "hint")]


def test_other_errors_stay_and_a_wrong_expectation_warns():
    text = in_function("// expected-error @below {{something else}}", BAD)
    assert severities(text) == [(1, "warning"), (2, "error")]


def test_a_function_may_end_after_its_expected_error():
    text = "func.func @f(%x: f32) {\n" + BAD + " // expected-error {{must be}}\n}"
    assert {severity for _, severity in severities(text)} == {"hint"}


@pytest.mark.parametrize(
    ("run", "warns"),
    [
        ("", True),
        ("RUN: mlir-opt %s -split-input-file --verify-diagnostics | FileCheck %s --check-prefix=A", True),
        ("RUN: mlir-opt %s --verify-diagnostics \\\n// RUN:   --canonicalize", False),
        ("RUN: mlir-translate --mlir-to-llvmir -verify-diagnostics %s", False),
    ],
)
def test_passes_may_meet_an_expectation(run, warns):
    assert bool(severities(f"// {run}\n" + in_function(GOOD + " // expected-error {{no}}"))) == warns


def test_a_foreign_op_may_meet_an_expectation():
    assert severities(in_function("my.op %x // expected-error {{no}}")) == []


def test_through_the_protocol():
    with Session() as session:
        assert [each["severity"] for each in session.open(in_function(BAD))] == [1]
        assert [each["severity"] for each in session.edit((1, 99), (1, 99), " // expected-error {{must be}}")] == [4]
