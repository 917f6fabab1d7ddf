"""Structured control flow, run on the host."""

import ctypes

import pytest
from llvmlite import binding as llvm

from lowered import lowered

CONSTANTS = "\n".join(f"%c{number} = arith.constant {number} : index" for number in (0, 1, 2, 10))


def function(body):
    return f"func.func @f(%n: index) -> index {{\n{CONSTANTS}\n{body}\nreturn %r : index\n}}"


def results(body, *arguments, version=None):
    """`%r` for each `%n`."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(lowered(function(body), version=version))
    engine = llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine(opt=0))
    return list(map(ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(engine.get_function_address("f")), arguments))


def test_a_loop_passes_its_values_on_all_at_once():
    fibonacci = """%r, %next = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c1) -> (index, index) {
      %sum = arith.addi %a, %b : index
      scf.yield %b, %sum : index, index
    }"""
    assert results(fibonacci, -3, 0, 1, 10) == [0, 0, 1, 55]


@pytest.mark.parametrize(("keyword", "last"), [("", [0, 8]), ("unsigned", [0, 0])])
def test_a_loop_compares_as_its_signedness_says(keyword, last):
    loop = f"%r = scf.for {keyword} %i = %n to %c10 step %c2 iter_args(%a = %c0) -> index {{ scf.yield %i : index }}"
    assert results(loop, 10, -2) == last


def test_a_while_loop_yields_what_its_condition_forwards():
    doubling = """%r = scf.while (%x = %c1) : (index) -> index {
      %twice = arith.addi %x, %x : index
      %more = arith.cmpi slt, %twice, %n : index
      scf.condition(%more) %twice : index
    } do {
    ^bb0(%y: index):
      scf.yield %y : index
    }"""
    assert results(doubling, 0, 9) == [2, 16]


def test_a_switch_compares_the_whole_index():
    switch = """%r = scf.index_switch %n -> index
      case -1 { scf.yield %c1 : index }
      case 4294967296 { scf.yield %c2 : index }
      default { scf.yield %c10 : index }"""
    assert results(switch, -1, 1 << 32, 0) == [1, 2, 10]
    assert results("%r = scf.index_switch %n -> index default { scf.yield %c2 : index }", 0) == [2]


def test_a_region_may_yield_from_several_blocks():
    region = """%small = arith.cmpi slt, %n, %c2 : index
    %x = scf.execute_region -> index {
      cf.cond_br %small, ^early, ^late(%n : index)
    ^late(%y: index):
      scf.yield %y : index
    ^early:
      scf.yield %c10 : index
    }
    %r = scf.if %small -> index { scf.yield %x : index } else {
      %twice = arith.addi %x, %x : index
      scf.yield %twice : index
    }"""
    assert results(region, 1, 3) == [10, 6]


def test_a_parallel_loop_reduces_each_operand_with_its_own_region():
    combiners = ", ".join(
        f"{{\n^bb0(%a: index, %b: index):\n%c = arith.{name} %a, %b : index\nscf.reduce.return %c : index\n}}"
        for name in ("addi", "maxsi")
    )
    loop = f"""%x:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %c10) step (%c1, %c2)
      init (%c1, %c0) -> (index, index) {{
      scf.reduce(%j, %i : index, index) {combiners}
    }}
    %r = arith.subi %x#0, %x#1 : index"""
    assert results(loop, 0, 3) == [1, 1 + 3 * 25 - 2]


def test_forall_mixes_static_and_dynamic_bounds():
    loop = """%total = memref.alloca() : memref<index>
    memref.store %c0, %total[] : memref<index>
    scf.forall (%i, %j) = (1, %c2) to (%n, 7) step (1, %c2) {
      %term = arith.muli %i, %j : index
      %old = memref.load %total[] : memref<index>
      %new = arith.addi %old, %term : index
      memref.store %new, %total[] : memref<index>
    }
    %r = memref.load %total[] : memref<index>"""
    assert results(loop, 1, 4) == [0, (1 + 2 + 3) * (2 + 4 + 6)]


@pytest.mark.parametrize(
    "loop",
    [
        "scf.for %i = %c0 to %n step %c1 {}",
        "%no = arith.constant false\nscf.while : () -> () { scf.condition(%no) } do { scf.yield } attributes",
    ],
)
def test_a_loop_keeps_its_annotation(loop):
    annotation = "{llvm.loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}"
    text = lowered(function(f"{loop} {annotation}\n%r = arith.constant 0 : index"))
    assert text.count("!llvm.loop !") == 1
    assert "llvm.loop.unroll.full" in text
