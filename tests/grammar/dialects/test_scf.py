import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from snippets import assert_prints_as_written, assert_verdicts, check, errors_in

ARGUMENTS = "%i: index, %n: i32, %f: f32, %c: i1, %t: tensor<4xf32>"
FOR = "%r = scf.for %j = %i to %i step %i iter_args(%x = %f) -> (f32) {{\n{}\n}}"
WHILE = "%r = scf.while (%x = %f) : (f32) -> i32 {{\n{}\n}} do {{\n^bb0(%y: i32):\n{}\n}}"
REDUCE = "%r = scf.parallel (%j) = (%i) to (%i) step (%i) init (%f) -> f32 {{\nscf.reduce(%f : f32) {{\n^bb0({}):\nscf.reduce.return {}\n}}\n}}"
SWITCH = "%r = scf.index_switch %i -> f32\ncase 1 {{\n{}\n}}\ndefault {{\nscf.yield %f : f32\n}}"
YIELD, WRONG_YIELD, CONDITION = "scf.yield %f : f32", "scf.yield %n : i32", "scf.condition(%c) %n : i32"
VALID = [
    FOR.format(YIELD),
    "scf.for unsigned %j = %n to %n step %n : i32 {\n} {a.b}",
    WHILE.format(CONDITION, YIELD),
    REDUCE.format("%x: f32, %y: f32", "%x : f32"),
    SWITCH.format(YIELD),
    "scf.if %c {\n}",
    f"%r = scf.if %c -> (f32) {{\n{YIELD}\n}} else {{\n{YIELD}\n}}",
    f"%r = scf.execute_region -> f32 no_inline {{\ncf.br ^exit\n^exit:\n{YIELD}\n}}",
    "%r = scf.forall (%j) in (%i) shared_outs(%o = %t) -> (tensor<4xf32>) {\nscf.forall.in_parallel {\n}\n}",
    "scf.forall (%j, %k) = (1, %i) to (8, 8) step (2, 1) {\n} {mapping = [#gpu.block<x>, #gpu.block<y>]}",
]
INVALID = [
    (FOR.format(""), "from Operation scf.yield to Region #0: region branch point has 0 operands"),
    (FOR.format("scf.yield %f, %f : f32, f32"), "iter_args and yielded values: 1 != 2"),
    ("scf.for %j = %i to %i step %i iter_args(%x = %f) -> () {\n}", "mismatch in number of loop-carried values"),
    (WHILE.format("scf.condition(%c)", YIELD), "from Operation scf.condition to Operation scf.while"),
    (WHILE.format(CONDITION, WRONG_YIELD), "to Region #0: successor operand type #0 'i32'"),
    (WHILE.format(YIELD, YIELD), "expects the 'before' region to terminate with 'scf.condition'"),
    (REDUCE.format("%x: f32", "%x : f32"), "expected two block arguments with type 'f32'"),
    (REDUCE.format("%x: f32, %y: f32", "%n : i32"), "must have type 'f32'"),
    ("%r = scf.parallel (%j) = (%i) to (%i) step (%i) init (%f) -> f32 {\n}", "number of reductions: 0"),
    ("%z = arith.constant 0 : index\nscf.parallel (%j) = (%i) to (%i) step (%z) {\n}", "must be positive"),
    (SWITCH.format(WRONG_YIELD), "expected result #0 of each region to be 'f32'"),
    (SWITCH.format(""), "region #1 ('caseRegions') failed to verify constraint"),
    (SWITCH.format(f"{YIELD}\n}}\ncase 1 {{\n{YIELD}"), "has duplicate case value: 1"),
    (f"%r = scf.if %c -> f32 {{\n{YIELD}\n}}", "must have an else block"),
    (f"scf.if %c {{\n{YIELD}\n}}", "has 1 operands, but region successor needs 0 inputs"),
    ("scf.execute_region {\n}", "needs to have at least one block"),
    ("scf.forall (%j) in (2, 2) {\n}", "expected 1 upper bound values, got 2"),
    ("scf.forall (%j, %k) in (2, 2) {\n} {mapping = [#gpu.block<x>]}", "size must match op rank"),
]
BY_VERSION = [
    (FOR.format(WRONG_YIELD), ("have different type", "along control flow edge", "along control flow edge")),
    (f"scf.if %c {{\n{YIELD}\n}}", ("to parent", "to Operation scf.if", "to Operation scf.if")),
    ("scf.parallel unsigned (%j) = (%i) to (%i) step (%i) {\n}", ("expected '('", "expected '('", "")),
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


def test_a_broken_yield_is_the_only_error():
    check("""
        func.func @f(%c: i1, %f: f32) {
          %r = scf.if %c -> f32 {
            scf.yield %f f32
            //           ^... syntax: expected ':'
          } else {
            scf.yield %f : f32
          }
          return
        }
    """)
