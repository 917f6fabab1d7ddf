"""Values, blocks, regions and symbols, and how one mistake stays one error."""

import pytest

from mlir_gpu_grammar.document.document import Document
from snippets import check, errors_in


def test_every_error_shows_at_once_on_the_text_at_fault():
    check("""
        llvm.func @f(%wide: i64, %x: f32) {
          %sum = llvm.add %wide, %missing : i64
          //                     ^^^^^^^^ undefined-value: use of undeclared SSA value name '%missing'
          %neg = llvm.fneg %sum : f32
          //               ^^^^ type-mismatch: expects different type than prior uses: 'f32' vs 'i64'
          %sum = llvm.mlir.undef : i64
        //^^^^ redefinition: redefinition of SSA value '%sum'
          %bad = llvm.add %x, %x : f32
          //              ^^ operand: 'llvm.add' op operand #0 must be signless integer
          llvm.br ^nowhere
          //      ^^^^^^^^ undefined-block: reference to an undefined block
        }
    """)


def test_a_broken_statement_still_defines_its_results():
    check("""
        llvm.func @f(%a: i32) -> i32 {
          %b = llvm.add %a %a : i32
          //               ^^ syntax: expected ','
          %c = llvm.ad %b, %b : i32
          //   ^^^^^^^ unknown-op: custom op 'llvm.ad' is unknown
          %d = llvm.call @f(%c : (i32) -> i32
          //                   ^ syntax: expected ')'
          llvm.return %d : i32
        }
    """)


def test_indentation_finds_the_missing_brace():
    check("""
        llvm.func @f(%a: i32) {
        //                    ^ syntax: expected '}' to close this region
          llvm.return
        llvm.func @g(%a: i32) {
          llvm.return
        }
    """)


def test_dominance():
    check("""
        llvm.func @f(%c: i1) -> i32 {
          %early = llvm.freeze %late : i32
          //                   ^^^^^ dominance: operand #0 does not dominate this use
          %late = llvm.mlir.undef : i32
          llvm.cond_br %c, ^left, ^join
        ^join:
          llvm.return %left : i32
          //          ^^^^^ dominance: does not dominate
        ^left:
          %left = llvm.freeze %late : i32
          llvm.br ^join
        ^unreachable:
          llvm.return %left : i32
        }
    """)


def test_terminators_and_branches():
    check("""
        llvm.func @f(%a: i32) {
          llvm.br ^next
          //      ^^^^^ branch: branch has 0 operands for successor #0, but target block has 1
        ^next(%x: i64):
          llvm.br ^next(%a : i32)
          //      ^^^^^ branch: type mismatch for bb argument #0 of successor #0
        ^early:
          llvm.unreachable
        //^^^^^^^^^^^^^^^^ terminator: must be the last operation in the parent block
          llvm.return
        ^open:
          nvvm.barrier
        //^^^^^^^^^^^^ terminator: block with no terminator
        }
    """)


def test_symbols():
    check("""
        llvm.func @f(i32)
        llvm.func @f()
        //        ^^ redefinition: redefinition of symbol named 'f'
        llvm.func @g(%x: f32) {
          llvm.call @h() : () -> ()
          //        ^^ undefined-symbol: 'h' does not reference a symbol in the current scope
          llvm.call @f(%x) : (f32) -> ()
          //           ^^ type-mismatch: operand type mismatch for operand 0
          llvm.return
        }
    """)


def test_functions_are_isolated():
    check("""
        %outer = llvm.mlir.undef : i32
        func.func @f() -> i32 {
          return %outer : i32
          //     ^^^^^^ region: using value defined outside the region
        }
    """)


def test_generic_form_is_checked_against_the_catalog():
    check("""
        "llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
        ^entry(%a: i32):
          %r:2 = "my.pair"(%a) : (i32) -> (i32, f32)
          %s = "llvm.add"(%r#0, %a) <{overflowFlags = 1 : i32}> : (i32, i32) -> i32
          %t = "llvm.add"(%a) : (i32) -> i32
          //   ^^^^^^^^^^ operand: expected 2 operands, but found 1
          %u = "llvm.icmp"(%a, %r#2) <{predicate = 0 : i64}> : (i32, i32) -> i1
          //                   ^^^^ undefined-value: reference to invalid result number
          "nvvm.fence.proxy"() : () -> ()
        //^^^^^^^^^^^^^^^^^^ attribute: requires attribute 'kind'
          "llvm.return"() : () -> ()
        }) : () -> ()
    """)


def test_statements_may_share_a_line_or_span_several():
    check("""
        llvm.func @f(%a: i32,
                     %b: i32) -> i32
            attributes {
              nvvm.kernel
            } { %c = llvm.add %a,  // first
                %b : i32 %d = llvm.add %c, %c : i32 llvm.return %d : i32 }
    """)


def test_foreign_ops_are_never_an_error_nor_the_cause_of_one():
    text = """
        tt.func @kernel(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
          %v = tt.load %p, %whatever {cache = 1} : tensor<?x!tt.ptr<f32>>{%n}
          my.for %i = %v to %v {
            %sum = llvm.add %i, %v : i32
            %w = arith.addf %p, %p : !tt.ptr<f32, 1>
            llvm.call @elsewhere() : () -> ()
          }
          tt.return
        }
    """
    check(text)
    assert [d.message.split("'")[1] for d in Document(text).diagnostics()] == ["tt", "my"]


def test_sections_stand_alone_but_rulers_do_not_split():
    check("""
        !t = i32
        llvm.func @f(!t)
        // ----------
        llvm.func @g(!t)
        // -----
        llvm.func @f(!t)
        //           ^^ undefined-alias: undefined symbol alias id 't'
    """)


def test_a_pass_dump_may_call_what_it_does_not_show():
    call = "llvm.func @f() {\n  llvm.call @g() : () -> ()\n  llvm.return\n}"
    assert errors_in(f"// -----// IR Dump After CSE (cse) //----- //\n{call}") == []
    assert len(errors_in(f"// -----\n{call}")) == 1


def test_each_section_gets_the_version_that_fits():
    document = Document("nvvm.barrier0\n// -----\nnvvm.barrier {aligned = false}\n// -----\nllvm.func @f()")
    assert [section.version for section in document.sections] == ["22", "2026-08", "2026-08"]
    assert errors_in("nvvm.barrier0", "2026-08") == ["custom op 'nvvm.barrier0' is unknown (it is in MLIR 22)"]


@pytest.mark.parametrize(
    "save", [lambda t: t.replace("\n", "\r\n"), lambda t: "\ufeff" + t, lambda t: t.replace(" ", "\t")]
)
def test_files_as_people_save_them(save):
    text = "// a\x0cb\u2028c\nllvm.func @f() {\n %a = llvm.freeze %b : i32\n llvm.return\n}"
    assert Document(save(text)).diagnostics() == Document(text).diagnostics() != []


def test_an_attribute_after_generic_regions_may_have_the_name_of_an_op():
    assert not errors_in('"builtin.module"() ({\n^bb0:\n}) {nvvm.exit} : () -> ()')


def test_a_generic_region_may_start_with_a_name_whose_op_is_on_the_next_line():
    check('"my.op"() ({\n  %a\n  = llvm.mlir.poison : i32\n  %b = llvm.add %a, %a : i32\n}) : () -> ()')
