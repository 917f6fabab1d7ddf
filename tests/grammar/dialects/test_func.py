"""Functions, and the small dialects around them: cf and affine."""

import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import assert_prints_as_written, assert_verdicts, check, errors_in

ARGUMENTS = "%i: index, %n: i32, %c: i1, %callee: (i32) -> ()"
VALID = [
    "cf.switch %n : i32, [\ndefault: ^a(%i : index),\n-1: ^b,\n7: ^a(%i : index)\n]\n^a(%x: index):\ncf.br ^b\n^b:",
    "cf.cond_br %c weights([1, 0]), ^a, ^a\n^a:",
    "%r = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%i]",
    "%r = affine.min affine_map<()[s0] -> (s0, 4)>()[%i] {a.b}",
    "call_indirect %callee(%n) : (i32) -> ()",
]
INVALID = [
    ("cf.switch %i : index, [default: ^a]\n^a:", "expected builtin.integer, but found 'index'"),
    ("cf.switch %n : i32, [default: ^a, 1: ^a(%n : i32)]\n^a:", "branch has 1 operands for successor #1"),
    ("cf.cond_br %c weights([1]), ^a, ^a\n^a:", "match number of successors: 1 vs 2"),
    ("cf.cond_br %c weights([0, 0]), ^a, ^a\n^a:", "branch weights cannot all be zero"),
    ("%r = affine.apply affine_map<(d0)[s0] -> (d0)>(%i, %i)", "dimension or symbol index mismatch"),
    ("%r = affine.max affine_map<(d0) -> (d0)>()", "dimension and symbol count must match"),
    ("%r = affine.max affine_map<() -> ()>()", "expect at least one result"),
    ("call @missing() : () -> ()", "'missing' does not reference a valid function"),
    ("%r = constant @f : () -> ()", "reference to function with mismatched type"),
]
BY_VERSION = [
    ("call_indirect %callee(%n) res_attrs = [], arg_attrs = [{}] : (i32) -> ()", ("expected ':'", "expected ':'", "")),
    ("call @f() : () -> ()", ("operands for callee", "operands for callee", "for callee: expected 4, but got 0")),
    ("cf.switch %c : i1, [default: ^a, 2: ^a]\n^a:", ("", "", "case value is out of range for 'i1'")),
    ("llvm.return %n : i32\n^a:", ("", "(@f) returns 0", "(@f) returns 0")),
]


def program(body):
    lines = "".join(f"  {line}\n" for line in body.split("\n"))
    return f"func.func @f({ARGUMENTS}) {{\n{lines}  return\n}}\n"


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("body", VALID)
def test_a_valid_op_prints_as_it_was_written_from_either_form(body, version):
    assert_prints_as_written(program(body), version)


@pytest.mark.parametrize(("body", "message"), INVALID)
def test_an_invalid_op_gets_one_error(body, message):
    [error] = errors_in(program(body), "2026-08")
    assert message in error


@pytest.mark.parametrize(("body", "messages"), BY_VERSION)
def test_versions_differ(body, messages):
    assert_verdicts(program(body), messages)


def test_the_signature_may_not_be_repeated_as_attributes():
    check("""
        func.func @f() attributes {sym_visibility = "private"}
        //             ^... syntax: 'sym_visibility' is an inferred attribute
    """)


def test_properties_leave_the_attribute_dictionary_in_2026_11():
    text = 'module @m <sym_visibility = "private"> {\n  func.func @f() {\n    call @f() <no_inline> : () -> ()\n    return\n  }\n}\n'
    assert errors_in(text, "2026-11") == []
    assert print_document(Document(text, "2026-11")) == text
    assert errors_in(text, "2026-08") != []
