"""Errors that belong to no dialect: their words, their lines, and how versions differ."""

import pytest

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Severity
from snippets import check, errors_in, in_function


def lines_and_messages(document):
    return [
        (d.range.start.line, d.range.end.line, d.message) for d in document.diagnostics() if d.code != "foreign-dialect"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vector 4", "expected '<' in vector type"),
        ("vector<[4xf32>", "missing ']' closing scalable dimension"),
        ("tuple<vector<2xi1> i8>", "expected '>' in tuple type"),
        ("memref<4xi8 3>", "expected ',' or '>' in memref type"),
        ("memref<4xi8, >", "expected list element"),
        ("memref<4x!gpu.async.token>", "invalid memref element type"),
        ("strided<[1], 4>", "expected 'offset' after comma"),
        ("(i8) i8", "expected '->' in function type"),
        ("array<i8 1>", "expected ':' after dense array type"),
        ("array<i1: 1>", "expected 'true' or 'false' values for i1 type"),
        ("dense<[(1, 2]> : tensor<1xcomplex<i8>>", "expected ')' after complex elements"),
        ("dense<[1]> : tensor<1xcomplex<i8>>", "parsed 1 elements, but type ('tensor<1xcomplex<i8>>') expected 2"),
        ("dense<[7]> : tensor<1x!my.type>", "expected string token, got 7"),
        ("distinct[x]<>", "expected distinct ID"),
        ("{a b}", "expected '}' in attribute dictionary"),
        ("[1 2]", "expected ',' or ']'"),
        ("[@1]", "@ identifier expected to start with letter or '_'"),
        ('loc(callsite("a" "b"))', "expected 'at' in callsite location"),
        ('loc("a":1:x)', "expected integer column number in FileLineColRange"),
        ("loc(fused<1>[unknown unknown])", "expected ']' in fused location"),
        ("affine_map<(i) (i)>", "expected '->' or ':'"),
        ("affine_map<(i) : (i >= 0)>", "expected AffineMap, but got IntegerSet"),
        ("affine_map<(i)[s t] -> (i)>", "expected ']' in symbol list"),
        ("affine_map<(i) -> (i +)>", "missing right operand of binary operator"),
        ("affine_map<(i) -> (i i)>", "expected ')' in affine map range"),
        ("affine_set<(i) : (i)>", "expected '== affine-expr' or '>= affine-expr' at end of affine constraint"),
    ],
)
def test_syntax_errors_say_where_in_the_value_they_are(text, message):
    (error,) = errors_in(f"#value = {text}")
    assert message in error


@pytest.mark.parametrize(
    ("text", "before", "first"),
    [
        ("token", "22", "2026-08"),
        ("f8E5M3FNU", "22", "2026-08"),
        ("dense<tensor<2xi8> : [1 : i8, 2 : i8]>", "22", "2026-08"),
        ("memref<4xi8, [1]>", "2026-08", "2026-11"),
    ],
)
def test_values_that_came_with_a_version(text, before, first):
    assert len(errors_in(f"#value = {text}", before)) == 1
    assert errors_in(f"#value = {text}", first) == []


def test_tokens_pass_only_where_an_op_asks_for_them():
    check(
        """
        func.func @f(%t: token) {
        //           ^^ region: token entry block argument #0 requires the parent operation
          builtin.unrealized_conversion_cast %t : token to i8
        //                                   ^^ operand: must be variadic of any non-token type
          return
        }
        """,
        "2026-08",
    )


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("%c = llvm.mlir.constant(1 : i8) : i8 i8", "expected operation name in quotes"),
        ("%c = llvm.add %a, % : i32", "invalid SSA name"),
        ("%c = llvm.zext %a : i32 i64", "custom op 'llvm.zext' expected 'to'"),
        ("%c = vector.broadcast %a : i32 to i32", "expected builtin.vector, but found 'i32'"),
        ('"llvm.add"(%a, %a)[^next] : (i32, i32) -> i32', "successors in non-terminator"),
        ('"llvm.fence"() <{ordering = 2, syncscope = 1}> : () -> ()', "Invalid attribute `syncscope` in property"),
        ('%c = "llvm.freeze"(%a) <{}> : (i32) -> i32', "this operation does not support properties"),
    ],
)
def test_errors_in_an_op(op, message):
    (error,) = errors_in(in_function(op, "%a: i32"), "22")
    assert message in error


@pytest.mark.parametrize("op", ["%c = arith.constant 1.5 : i32", "%c = llvm.zext %a : i32", "%c = llvm.add %a,"])
def test_an_error_that_mlir_puts_at_the_next_token_reaches_that_line(op):
    text = in_function(f"{op}  // one\n// two\n%d = llvm.add %a, %a : i32", "%a: i32")
    assert [found[:2] for found in lines_and_messages(Document(text))] == [(1, 3)]


def test_a_use_before_its_definition_blames_the_definition_through_edits():
    document = Document('"my.use"(%v) : (i8) -> ()\n%v = "my.make"() : () -> f32\n')
    message = "definition of SSA value '%v#0' has type 'f32', but it was used as 'i8'"
    assert lines_and_messages(document) == [(1, 1, message)]
    document.edit(Range(Position(1, 0), Position(1, 14)), '\n%v = "my.other"')
    assert lines_and_messages(document) == [(2, 2, message)]


def test_a_name_that_is_used_before_it_becomes_a_region_argument():
    check("""
        func.func @f(%n: index) {
          scf.for %i = %n to %i step %n {
        //        ^^ redefinition: region entry argument '%i' is already in use
        //                   ^^ undefined-value: use of undeclared SSA value name '%i'
          }
          return
        }
    """)


def test_an_attribute_that_mlir_would_drop_is_only_a_warning():
    (found,) = Document("llvm.func @f() attributes {memory_effects = 1}").diagnostics()
    assert (found.severity, found.range) == (Severity.WARNING, ((0, 27), (0, 45)))
    assert "attribute 'memory_effects' is ignored" in found.message


def test_a_property_that_the_op_lacks_is_dropped_with_a_warning():
    document = Document('"builtin.module"() <{my.flag}> ({\n^bb0:\n}) : () -> ()')
    assert [(d.severity, d.message) for d in document.diagnostics()] == [
        (Severity.WARNING, "'builtin.module' op has no property 'my.flag', so it is ignored")
    ]
    assert document.sections[0].body.items[0].shape.attributes == {}


@pytest.mark.parametrize(
    ("text", "version", "ending"),
    [
        (in_function("llvm.load %p <alignment = 4> : !llvm.ptr -> i8", "%p: !llvm.ptr"), "22", "in MLIR 2026-11)"),
        ("!t = tuple<token>", "22", "non-function type (this is valid in MLIR 2026-08 and 2026-11)"),
        ("!t = i8\nfunc.func private @f(!t, token)", "22", "(this is valid in MLIR 2026-08 and 2026-11)"),
        ("nvvm.barrier0\nnvvm.barrier0\n!t = token", None, "(this is valid in MLIR 2026-08 and 2026-11)"),
        ("nvvm.barrier0", "2026-11", "is unknown (it is in MLIR 22)"),
        ("!t = tuple<tokens>", "22", "expected non-function type"),
        ("#a = [#a]", "22", "undefined symbol alias id 'a'"),
        ("!t = token\nfunc.func private @f(vector<2x!t>)", "2026-08", "VectorElementTypeInterface instance"),
        ('"nvvm.store.async.shared"() : () -> ()', "2026-08", "but found 0"),
    ],
)
def test_an_error_names_the_versions_in_which_it_is_none(text, version, ending):
    (error,) = errors_in(text, version)
    assert error.endswith(ending)


def test_two_modules_on_one_line():
    assert errors_in("module @a {} module @b {} module {}") == []
    assert errors_in("module @a {} module @a {}") == ["redefinition of symbol named 'a'"]


def test_a_new_name_clashes_with_a_later_region_argument():
    document = Document(
        "%a = arith.constant 1 : index\n%b = arith.constant 1 : index\nscf.for %i = %a to %a step %a {}"
    )
    document.edit(Range(Position(1, 1), Position(1, 2)), "i")
    assert lines_and_messages(document) == [(2, 2, "region entry argument '%i' is already in use")]


def test_auto_prefers_a_version_that_keeps_every_attribute():
    document = Document("llvm.func @f() attributes {function_entry_count = 1}")
    assert (document.sections[0].version, document.diagnostics()) == ("22", [])


def test_a_distinct_id_has_one_meaning_through_edits():
    document = Document('"my.a"() {x = distinct[0]<1>} : () -> ()\n"my.b"() {x = distinct[0]<2>} : () -> ()\n')
    assert lines_and_messages(document) == [(1, 1, "referenced attribute does not match previous definition: 1 : i64")]
    document.edit(Range(Position(0, 23), Position(0, 24)), "7")
    assert lines_and_messages(document) == []
