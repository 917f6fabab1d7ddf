"""The calling convention, branches, assertions and casts, and what a module's functions share."""

import pytest

from lowered import lowered, preview, problems_of
from oracle import run


def heads(text):
    return [line.removesuffix(" {") for line in text.split("\n") if line.startswith(("define", "declare"))]


@pytest.mark.parametrize(
    ("signature", "expected"),
    [
        ("(index, si8) -> vector<2x4xf32>", "[2 x <4 x float>] @f(i64, i8)"),
        ("(memref<f32>)", "void @f(ptr, ptr, i64)"),
        ("(memref<?xf32, 1>)", "void @f(ptr addrspace(1), ptr addrspace(1), i64, i64, i64)"),
        ("(memref<*xf32>)", "void @f(i64, ptr)"),
        ("(() -> ()) -> (i1, f32)", "{ i1, float } @f(ptr)"),
        ("(memref<4xf32> {llvm.noalias}) -> memref<4xf32> attributes {llvm.bareptr}", "ptr @f(ptr noalias)"),
        ("(memref<f32> {llvm.noalias}, i8 {llvm.signext})", "void @f(ptr, ptr, i64, i8 signext)"),
        ("(!llvm.ptr {llvm.byval = index}) -> (i8 {llvm.zeroext})", "zeroext i8 @f(ptr byval(i64))"),
        ("(i32) attributes {func.varargs = true}", "void @f(i32, ...)"),
        ("() attributes {llvm.linkage = #llvm.linkage<extern_weak>}", "extern_weak void @f()"),
    ],
)
def test_signatures(signature, expected):
    assert heads(lowered(f"func.func private @f{signature}")) == [f"declare {expected}"]


@pytest.mark.parametrize(("version", "name"), [("22", "target_cpu"), ("2026-08", "llvm.target_cpu")])
def test_attributes_are_carried_over(version, name):
    text = lowered(f'func.func @f() attributes {{{name} = "sm_80", llvm.readnone}} {{ return }}', version=version)
    assert '"target-cpu"="sm_80"' in text
    assert "memory(none)" in text


def test_a_bare_pointer_needs_a_static_layout():
    ((_, message),) = problems_of("func.func private @f(memref<?xf32>) attributes {llvm.bareptr}")
    assert "cannot be passed as a bare pointer" in message


PROGRAM = """
func.func @pair(%m: memref<?xi32>, %i: index) -> (i32, memref<*xi32>) attributes {llvm.emit_c_interface} {
  %v = memref.load %m[%i] : memref<?xi32>
  %u = memref.cast %m : memref<?xi32> to memref<*xi32>
  return %v, %u : i32, memref<*xi32>
}
func.func @same(%m: memref<2xi32>) -> memref<2xi32> attributes {llvm.bareptr} { return %m : memref<2xi32> }
func.func private @outside(memref<2xi32>) -> (i32, i32) attributes {llvm.emit_c_interface}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 20 : i32
  %l = arith.constant 3 : i32
  %a = memref.alloca() : memref<2xi32>
  memref.store %k, %a[%c0] : memref<2xi32>
  memref.store %l, %a[%c1] : memref<2xi32>
  cf.br ^first
^second(%x: i32):
  %r = memref.cast %p#1 : memref<*xi32> to memref<2xi32>
  %y = memref.load %r[%c0] : memref<2xi32>
  %sum = arith.addi %x, %y : i32
  return %sum : i32
^first:
  %b = call @same(%a) : (memref<2xi32>) -> memref<2xi32>
  %d = memref.cast %b : memref<2xi32> to memref<?xi32>
  %f = func.constant @pair : (memref<?xi32>, index) -> (i32, memref<*xi32>)
  %p:2 = func.call_indirect %f(%d, %c1) : (memref<?xi32>, index) -> (i32, memref<*xi32>)
  cf.switch %p#0 : i32, [default: ^second(%k : i32), 3: ^second(%p#0 : i32)]
}
"""


def test_values_survive_calls(program):
    text = lowered(PROGRAM).replace("@main", "@sum") + (
        "define i32 @main() {\n %s = call i32 @sum()\n %wrong = sub i32 %s, 23\n ret i32 %wrong\n}\n"
    )
    assert run(program, "lli-22", "--jit-kind=orc-lazy", text=text) == ""


def test_signatures_and_c_interfaces_are_those_of_mlir(program):
    passes = ["--convert-to-llvm", "--reconcile-unrealized-casts"]
    converted = run(program, "mlir-opt-22", *passes, text=PROGRAM)
    expected = run(program, "mlir-translate-22", "--mlir-to-llvmir", text=converted)
    ours, theirs = ({head for head in heads(text) if "@llvm." not in head} for text in (lowered(PROGRAM), expected))
    assert ours == theirs


def test_mlir_accepts_the_stage_between(program):
    assert "llvm.func @_mlir_ciface_pair" in run(program, "mlir-opt-22", text=lowered(PROGRAM, "mlir", "22"))


ASSERTING = """
func.func @f(%c: i1) {
  cf.assert %c, "no \\22way\\22"
  cf.assert %c, "again"
  return
}
"""


def test_an_assertion_on_the_host_prints_and_aborts():
    text = lowered(ASSERTING)
    assert 'c"no \\22way\\22\\00"' in text
    assert heads(text) == ["declare void @puts(ptr)", "declare void @abort()", "define void @f(i1 %0)"]


@pytest.mark.parametrize(
    ("target", "call"),
    [
        ("#nvvm.target", "@__assertfail(ptr @assert_message_0, ptr @assert_file_0, i32 3, ptr @assert_func_0, i64 1)"),
        ("#rocdl.target", "@llvm.trap()"),
    ],
)
def test_an_assertion_on_a_gpu(target, call):
    assert f"call void {call}" in lowered(f"gpu.module @m [{target}] {{{ASSERTING}}}")


def test_the_files_own_declaration_is_used():
    assert lowered(f"{ASSERTING}func.func private @abort()").count("declare void @abort()") == 1


def test_a_clash_fails_the_function_and_leaves_none_of_its_symbols():
    (module,), (problem,) = preview(f"{ASSERTING}llvm.func @abort(i32)")
    assert problem.range.start.line == 2
    assert "needs @abort as a '!llvm.func<void ()>'" in problem.message
    assert "puts" not in module.text
    assert "assert_msg" not in module.text


def test_the_callers_of_a_failed_function_still_show():
    (module,), (problem,) = preview("""
        func.func @bad(%m: memref<f32>) {
          "other.op"() : () -> ()
          return
        }
        func.func @good(%m: memref<f32>) {
          call @bad(%m) : (memref<f32>) -> ()
          return
        }""")
    assert problem.range.start.line == 2
    assert heads(module.text) == ["define void @good(ptr %0, ptr %1, i64 %2)", "declare void @bad(ptr, ptr, i64)"]


def cast_function(*casts):
    steps = (f"%v{at + 1} = builtin.unrealized_conversion_cast %v{at} : {cast}\n" for at, cast in enumerate(casts))
    return f"func.func @f(%v0: i64) -> i64 {{\n{''.join(steps)}return %v{len(casts)} : i64\n}}"


@pytest.mark.parametrize("between", ["index", "tensor<2xi32>"])
def test_casts_that_undo_each_other_vanish(between):
    assert "ret i64 %0" in lowered(cast_function(f"i64 to {between}", f"{between} to i64"))


def test_a_cast_that_changes_the_value_is_a_problem():
    text = "func.func @f(%a: i64) -> f32 {\n%b = builtin.unrealized_conversion_cast %a : i64 to f32\nreturn %b : f32 }"
    ((line, message),) = problems_of(text)
    assert line == 1
    assert "'i64' is not 'f32'" in message


def test_a_narrow_index_is_not_passed_off_as_lowered():
    layout = "dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>>"
    (module,), (problem,) = preview(f"module attributes {{{layout}}} {{ func.func private @f(index) }}")
    assert "makes 'index' 32 bits wide" in problem.message
    assert "NOT SHOWN: @f" in module.text


@pytest.mark.parametrize(
    ("attribute", "reason"),
    [
        ("llvm.linkage = 3", "'linkage' must be"),
        ("passthrough = 3", "'passthrough' must be"),
        ("llvm.linkage = #llvm.linkage<weak>", "a function without a body must have"),
    ],
)
def test_attributes_that_llvm_cannot_take(attribute, reason):
    ((_, message),) = problems_of(f"func.func private @f() attributes {{{attribute}}}", "22")
    assert reason in message
