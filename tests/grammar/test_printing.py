"""Whole files, printed in custom and generic form."""

import subprocess
from textwrap import dedent

import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import errors_in

BRANCHES = """\
func.func @pick(%flag: i1, %x: i32) -> i32 {
  %pair:2 = call @two() : () -> (i32, i32)
  cf.cond_br %flag, ^bb0(%pair#1 : i32), ^other
^bb0(%picked: i32):
  return %picked : i32
^other:
  return %x : i32
}
func.func private @two() -> (i32, i32)
"""
LOOP = """\
func.func @loop(%n: index) {
  scf.for %i = %n to %n step %n {
    %twice = arith.addi %i, %i : index
  }
  return
}
"""
MASK = """\
func.func @sum(%mask: vector<4xi1>, %v: vector<4xf32>) -> f32 {
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %sum : f32
}
"""
FORALL = "func.func @all() {\n  scf.forall (%i) in (4) {\n  }\n  return\n}\n"
FOREIGN = """\
#layout = #other.layout<{order = [1, 0]}>
func.func @f(%a: i32) {
  %r = other.loop %i = %a  weird("%s", #layout) {
  ^body(%j: i32):
    %k = arith.addi %i, %j : i32
  } else {
    "other.yield"() <{kept = 1}> : () -> ()
  }
  return
}
"""
DEBUG_INFO = """\
"my.op"() {a = [#llvm.di_expression<[DW_OP_deref]>]} : () -> ()
llvm.func @f() attributes {my.scope = #llvm.di_subprogram<name = "f", subprogramFlags = "Definition|Optimized">}
"""


def printed(text, generic=False, version=None):
    return print_document(Document(dedent(text), version), generic)


@pytest.mark.parametrize("text", [BRANCHES, LOOP, FOREIGN, DEBUG_INFO, "module {\n}\n// -----\n" + LOOP])
def test_text_in_the_usual_layout_comes_back(text):
    assert printed(text) == text


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("text", [BRANCHES, LOOP, MASK, FORALL, FOREIGN, "module {\n}\n"])
def test_the_generic_form_is_valid_and_says_the_same(text, version):
    generic = printed(text, True, version)
    assert errors_in(generic, version) == []
    assert printed(generic, True, version) == generic
    assert printed(generic, False, version) == printed(text, False, version)


def test_the_generic_form_spells_out_labels_and_terminators():
    assert printed(LOOP, generic=True) == dedent("""\
        "func.func"() <{function_type = (index) -> (), sym_name = "loop"}> ({
        ^bb0(%n: index):
          "scf.for"(%n, %n, %n) ({
          ^bb0(%i: index):
            %twice = "arith.addi"(%i, %i) : (index, index) -> index
            "scf.yield"() : () -> ()
          }) : (index, index, index) -> ()
          "func.return"() : () -> ()
        }) : () -> ()
    """)


def test_each_version_has_its_own_syntax():
    text = 'llvm.func @f(%p: !llvm.ptr) {\n%v = "llvm.load"(%p) <{alignment = 4}> : (!llvm.ptr) -> i8\nllvm.return\n}'
    assert "%v = llvm.load %p {alignment = 4 : i64} : !llvm.ptr -> i8" in printed(text, version="22")
    assert "%v = llvm.load %p <alignment = 4> : !llvm.ptr -> i8" in printed(text, version="2026-11")


def test_a_broken_op_keeps_its_text():
    text = "func.func @f(%a: i32) {\n  %b = arith.addi %a ?? : i32  // oops\n  return %b ?\n}"
    assert printed(text, generic=True).split("\n")[2:4] == ["  %b = arith.addi %a ?? : i32", "  func.return %b ?"]


@pytest.mark.parametrize("generic", [False, True])
def test_mlir_reads_our_output_as_it_reads_the_input(program, generic):
    def normalised(text):
        command = [program("mlir-opt-22"), "--mlir-print-op-generic"]
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout

    text = BRANCHES + LOOP + MASK + FORALL
    assert normalised(printed(text, generic, "22")) == normalised(text)
