"""What MLIR's verifier allows and LLVM's does not leaves a gap. LLVM verifies all the rest of each output."""

import pytest

from lowered import lowered, preview, problems_of
from snippets import in_function

CONSTRAINED = "llvm.intr.experimental.constrained"
OPAQUE = '!llvm.struct<"s", opaque>'
INT = '#llvm.tbaa_type_desc<id = "int", members = {<#llvm.tbaa_root<id = "root">, 0>}>'
PAIR = f'#llvm.tbaa_type_desc<id = "pair", members = {{<{INT}, 0>, <{INT}, 4>}}>'


def tag(base, access, offset):
    return f"#llvm.tbaa_tag<base_type = {base}, access_type = {access}, offset = {offset}>"


@pytest.mark.parametrize(
    ("arguments", "body", "reason"),
    [
        ("%a: i4", "%r = llvm.trunc %a : i4 to i32", "no narrower"),
        ("%a: f16", "%r = llvm.fptrunc %a : f16 to bf16", "no narrower"),
        ("%a: f64", "%r = llvm.fpext %a : f64 to f32", "no wider"),
        ("%a: f32", f"%r = {CONSTRAINED}.fpext %a strict : f32 to bf16", "no wider"),
        ("%a: f32", "%r = llvm.fptosi %a : f32 to vector<2xi32>", "another number of elements"),
        ("%a: f32", "%r = llvm.bitcast %a : f32 to i64", "another size"),
        ("%a: i8", "%r = llvm.intr.scmp(%a, %a) : (i8, i8) -> i1", "one bit"),
        ("%a: i8", "%r = llvm.intr.bswap(%a) : (i8) -> i8", "no even number of bytes"),
        ("%a: vector<2xi8>", "%r = llvm.shufflevector %a, %a [0, 4] : vector<2xi8>", "4 in a mask"),
        ("%p: !llvm.ptr, %m: i32", "%r = llvm.intr.ptrmask %p, %m : (!llvm.ptr, i32) -> !llvm.ptr", "64 bits"),
        ("%p: !llvm.ptr", f"llvm.store %p, %p {{tbaa = [{tag(INT, INT, 4)}]}} : !llvm.ptr, !llvm.ptr", "whose offset"),
        (
            "%p: !llvm.ptr",
            f"llvm.store %p, %p {{tbaa = [{tag(PAIR, PAIR, 0)}]}} : !llvm.ptr, !llvm.ptr",
            "not a scalar",
        ),
        ("%n: i8", f"%r = llvm.alloca %n x !llvm.array<1 x {OPAQUE}> {{alignment = 8}} : (i8) -> !llvm.ptr", "no size"),
        ("%a: i32", 'llvm.inline_asm "", "*m" %a : (i32) -> ()', "needs a pointer"),
        ("%a: i32", 'llvm.inline_asm "", "r," %a : (i32) -> ()', "cannot read"),
        ("%a: i32", 'llvm.inline_asm "", "{r" %a : (i32) -> ()', "cannot read"),
        ("%a: i32", '%r = llvm.inline_asm "", "=r,1" %a : (i32) -> i32', "must name an output"),
        ("%a: i32", '%r = llvm.inline_asm "", "r,=r" %a : (i32) -> i32', "the outputs, then"),
        ("%c: i1", 'llvm.call_intrinsic "llvm.assume"(%c) ["("()] : (i1) -> ()', "not the name of an attribute"),
        ("%c: i1", 'llvm.call_intrinsic "llvm.assume"(%c) ["cold"()] : (i1) -> ()', "constant true"),
        ("%c: i1", 'llvm.intr.assume %c ["align"(%c, %c : i1, i1)] : i1', "takes (pointer, integer) or"),
        ("%c: i1", 'llvm.intr.assume %c ["nonnull"()] : i1', "takes (value)"),
        ("%c: i1", 'llvm.intr.assume %c ["tag"()] : i1', "not the name of an attribute"),
        ("%p: !llvm.ptr", "%r = llvm.call %p() : !llvm.ptr, () -> (f32 {llvm.zeroext})", "'llvm.zeroext' on 'f32'"),
        ("%a: f32", '%r = "llvm.intr.is.fpclass"(%a) <{bit = 1024 : i32}> : (f32) -> i1', "outside 0 to 1023"),
        ("%a: vector<4xi8>", "%r = llvm.intr.vector.extract %a[1] : vector<2xi8> from vector<4xi8>", "multiple of 2"),
        ("%a: vector<4xi8>", "%r = llvm.intr.vector.insert %a, %a[4] : vector<4xi8> into vector<4xi8>", "position 4"),
        ("%a: f32", "%r = llvm.intr.frexp(%a) : (f32) -> !llvm.struct<(f32)>", "does not give"),
        ("", f"%r = llvm.mlir.poison : {OPAQUE}", "opaque struct"),
        ("", '%r = llvm.mlir.zero : !llvm.target<"spirv.Image">', "a zero of"),
        ("", '%r = llvm.mlir.poison : !llvm.struct<"s", (i0)>', "no type for 'i0'"),
    ],
)
def test_an_op_that_llvm_refuses(arguments, body, reason):
    ((line, message),) = problems_of(in_function(body, arguments), "22")
    assert line == 1
    assert reason in message


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('llvm.func @"a\\00"()', "null character"),
        ("llvm.func @f(!llvm.ptr<16777216>)", "below 2^24"),
        ("llvm.mlir.global @g() {addr_space = 16777216 : i32} : i32", "below 2^24"),
        ("llvm.func @f(vector<4294967296xi8>)", "no type for"),
        (f"llvm.func @f({OPAQUE})", "opaque struct"),
        ('llvm.func @f(i64) attributes {passthrough = [["allocsize", "64"]]}', "'allocsize'"),
        ("llvm.func @f(!llvm.ptr {llvm.byval = !llvm.array<4294967296 x i8>})", "4 GiB"),
        ("llvm.func @f(i8 {llvm.range = #llvm.constant_range<i8, 1, 1>})", "equal bounds"),
        ('llvm.func @f() attributes {passthrough = [["alignstack", "255"]]}', "power of two"),
        ("llvm.func @f() vscale_range(0, 2) { llvm.return }", "'vscale_range'"),
        ('llvm.func @f() attributes {passthrough = [["frame-pointer", "some"]]}', '"frame-pointer"="some"'),
        ("llvm.mlir.global @g() {alignment = -9223372036854775808 : i64} : i32", "power of two"),
        ("llvm.func @llvm.a()\nllvm.func @f() attributes {personality = @llvm.a} { llvm.return }", "of an intrinsic"),
        ("func.func @f(%a: i8) { llvm.return %a : i8 }", "it returns 'i8'"),
        ("llvm.func @f() -> !llvm.func<void ()>", "a function as a result"),
        ("func.func private @f(!nvgpu.warpgroup.accumulator<fragmented = vector<64x4294967296xf32>>)", "too large"),
        ("gpu.module @m { gpu.func @f() attributes {section = 1} { gpu.return } }", "'section' must be"),
        ("func.func private @f() attributes {visibility_ = 9}", "'visibility_' must be"),
        ("llvm.func @llvm.trap(i8)\nllvm.func @f() { llvm.intr.trap llvm.return }", "does not declare as"),
        (
            "llvm.func @llvm.trap(i8)\nllvm.func @f(%a: i8) { llvm.call @llvm.trap(%a) : (i8) -> () llvm.return }",
            "llvm.trap takes ()",
        ),
        ("llvm.func @f() -> !llvm.metadata", "metadata as a result"),
        ("llvm.func @f(!llvm.label)", "a label as an argument"),
        ("llvm.func @f(!llvm.token)", "signature of an intrinsic"),
        ("func.func private @f(index {llvm.noalias})", "'llvm.noalias' on 'i64'"),
        ("llvm.func @f(%a: f32) { llvm.resume %a : f32 }", "'personality'"),
    ],
)
def test_a_symbol_that_llvm_refuses(text, reason):
    ((_, message),) = problems_of(text, "22")
    assert reason in message


def test_a_cast_to_the_same_type_writes_nothing():
    assert "trunc" not in lowered(in_function("%r = llvm.trunc %a : i8 to i8", "%a: i8"))


def test_an_attribute_that_only_another_op_declares_is_a_note():
    assert "add i8" in lowered(in_function("%r = llvm.add %a, %a {isExact} : i8", "%a: i8"))
    assert "fmuladd" in lowered(
        in_function("%r = vector.fma %a, %a, %a {kind = 1} : vector<2xf32>", "%a: vector<2xf32>")
    )


@pytest.mark.parametrize("name", ["name", "operands", "results", "self"])
def test_a_function_keeps_an_attribute_of_any_name(name):
    assert f"{name} = 1" in lowered(f"func.func @f() attributes {{{name} = 1}} {{ return }}", "mlir")


def test_a_literal_that_is_the_mark_of_a_dynamic_size():
    base = "!amdgpu.tdm_base<i32>"
    op = f"amdgpu.make_dma_descriptor %b globalSize [{-(2**63)}] globalStride [1] sharedSize [1]"
    ((_, message),) = problems_of(f"func.func @f(%b: {base}) {{ %d = {op} : {base} -> !amdgpu.tdm_descriptor return }}")
    assert "the mark of a dynamic one" in message


def test_an_op_outside_a_function_that_becomes_several():
    (problem,) = preview("%0 = gpu.thread_id x", "mlir").problems
    assert problem.message.endswith("it has no meaning outside a function")


def test_a_foreign_op_in_generic_form_that_holds_functions_is_a_module():
    text = lowered('"my.module"() ({\n  llvm.func @f()\n}) : () -> ()', "mlir")
    assert text == "module {\n  llvm.func @f()\n}\n"


def test_an_invoke_has_no_result_where_it_unwinds():
    text = """
    llvm.func @g() -> i8
    llvm.func @f() -> i8 attributes {personality = @g} {
      %r = llvm.invoke @g() to ^done unwind ^pad : () -> i8
    ^pad:
      %e = llvm.landingpad cleanup : i8
      llvm.br ^done
    ^done:
      llvm.return %r : i8
    }"""
    ((line, message),) = problems_of(text)
    assert line == 3
    assert "after it has unwound" in message
