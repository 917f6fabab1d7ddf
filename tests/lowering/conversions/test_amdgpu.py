"""amdgpu to ROCDL."""

import re

import pytest
from llvmlite import binding as llvm

from lowering.test_backend import EXAMPLES, assemble, compiled, line_behind

LDS = "#gpu.address_space<workgroup>"
GLOBAL = "#gpu.address_space<global>"
BARRIER = f"memref<!amdgpu.ds_barrier_state, {LDS}>"


def source(arguments, body, result=""):
    """A function of `%a`, `%b` and so on, which returns `%r` if it has a result."""
    named = ", ".join(f"%{name}: {type_}" for name, type_ in zip("abcdefg", arguments, strict=False))
    ending = f"return %r : {result}" if result else "return"
    return f"func.func @f({named}) -> ({result}) {{\n{body}\n{ending}\n}}"


def text_of(chip, *function, version="22"):
    module, errors, _ = compiled(source(*function), "llvm", chip, version)
    assert not errors
    llvm.parse_assembly(module.text, llvm.create_context()).verify()
    return module.text


def calls(text):
    """With `_` for each argument that is no constant."""
    found = re.findall(r"call .*?@llvm\.amdgcn\.(.*\))", text)
    return [re.sub(r"(?<=[ (])[^,(]*?(?:\(\d\) )?%[\w.]+", "_", call) for call in found]


def simplified(text):
    module = llvm.parse_assembly(re.sub(r"(?m)^target .*", "", text), llvm.create_context())
    llvm.initialize_native_target()
    machine = llvm.Target.from_default_triple().create_target_machine()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(1))
    builder.getModulePassManager().run(module, builder)
    return str(module)


def problem_of(chip, *function):
    ((_, message),) = compiled(source(*function), "llvm", chip, "22")[1]
    return message


def product(chip, op, a, b, c, rest=""):
    arguments = [f"vector<{each}>" if "x" in each else each for each in (a, b, c)]
    indices = re.findall(r"sparse\(%d : (.*?)\)", rest)
    body = f"%r = amdgpu.{op} %a * %b + %c {rest} : {', '.join(arguments)}"
    return chip, arguments + indices, body, arguments[2]


def test_the_example_assembles(program, tmp_path):
    text = (EXAMPLES / "amd_mfma.mlir").read_text()
    module, errors, _ = compiled(text, "amdgcn", "gfx942")
    assert not errors and "target=gfx942" in text
    assert "amdgpu.mfma" in text.splitlines()[line_behind(module, "v_mfma_f32_16x16x16_f16")]
    assemble(program, tmp_path, module.text)


@pytest.mark.parametrize("version", ["22", "2026-08"])
@pytest.mark.parametrize(
    ("function", "call"),
    [
        (
            product(
                "gfx908",
                "mfma 16x16x4",
                "4xf16",
                "4xf16",
                "16xf32",
                "{blocks = 4 : i32, cbsz = 2 : i32, abid = 1 : i32} blgp = rotate_16_right",
            ),
            "mfma.f32.16x16x4f16(_, _, _, i32 2, i32 1, i32 3)",
        ),
        (product("gfx90a", "mfma 16x16x16", "4xbf16", "4xbf16", "4xf32", "blgp = none"), "mfma.f32.16x16x16bf16.1k("),
        (product("gfx950", "mfma 16x16x32", "8xbf16", "8xbf16", "4xf32", "blgp = none"), "mfma.f32.16x16x32.bf16("),
        (product("gfx950", "mfma 16x16x64", "16xi8", "16xi8", "4xi32", "blgp = none"), "mfma.i32.16x16x64.i8("),
        (
            product("gfx942", "mfma 16x16x8", "2xf32", "2xf32", "4xf32", "{reducePrecision} blgp = none"),
            "mfma.f32.16x16x8.xf32(",
        ),
        (
            product("gfx942", "mfma 16x16x4", "f64", "f64", "4xf64", "{negateA, negateC} blgp = none"),
            "mfma.f64.16x16x4f64(_, _, _, i32 0, i32 0, i32 5)",
        ),
        (
            product(None, "mfma 16x16x32", "8xf8E5M2FNUZ", "8xf8E4M3FNUZ", "4xf32", "blgp = none"),
            "mfma.f32.16x16x32.bf8.fp8(",
        ),
        (
            product("gfx950", "mfma 16x16x128", "32xf6E3M2FN", "32xf4E2M1FN", "4xf32", "blgp = none"),
            "mfma.scale.f32.16x16x128.f8f6f4.v6i32.v4i32(_, _, _, i32 3, i32 4, i32 0, i32 0, i32 0, i32 0)",
        ),
        (
            product(
                "gfx950",
                "sparse_mfma 16x16x32",
                "4xbf16",
                "8xbf16",
                "4xf32",
                "sparse(%d : vector<4xi8>) {abid = 2 : i32}",
            ),
            "smfmac.f32.16x16x32.bf16(_, _, _, _, i32 0, i32 2)",
        ),
        (
            product("gfx1100", "wmma 16x16x16", "16xbf16", "16xbf16", "16xbf16", "{subwordOffset = 1 : i32}"),
            "wmma.bf16.16x16x16.bf16.v16i16.v16i16(_, _, _, i1 true)",
        ),
        (
            product("gfx1200", "wmma 16x16x16", "4xi4", "4xi4", "4xi32", "{unsignedA, clamp}"),
            "wmma.i32.16x16x16.iu4.v4i32.i32(i1 false, _, i1 true, _, _, i1 true)",
        ),
        (
            product("gfx1100", "wmma 16x16x16", "16xui8", "16xui8", "8xi32"),
            "wmma.i32.16x16x16.iu8.v8i32.v4i32(i1 false, _, i1 false, _, _, i1 false)",
        ),
        (product("gfx1250", "wmma 16x16x64", "32xf8E4M3FN", "32xf8E5M2", "8xf16"), "wmma.f16.16x16x64.fp8.bf8."),
    ],
)
def test_matrix_products(function, call, version):
    (made,) = calls(text_of(*function, version=version))
    assert made.startswith(call)


def test_floats_have_no_sign_flag_which_would_negate_them():
    (made,) = calls(text_of(*product("gfx1250", "wmma 16x16x32", "16xbf16", "16xbf16", "8xf32")))
    assert made == "wmma.f32.16x16x32.bf16.v8f32.v16bf16(i1 false, _, i1 false, _, i16 0, _, i1 false, i1 false)"


@pytest.mark.parametrize(
    ("function", "call"),
    [
        (product("gfx906", "dot", "4xi8", "4xi8", "i32", "{clamp}"), "sdot4(_, _, _, i1 true)"),
        (product("gfx906", "dot", "2xi16", "2xi16", "i32", "{unsignedA, unsignedB}"), "udot2(_, _, _, i1 false)"),
        (
            product("gfx1100", "dot", "8xi4", "8xi4", "i32", "{unsignedB}"),
            "sudot8(i1 true, _, i1 false, _, _, i1 false)",
        ),
        (product("gfx1100", "dot", "2xbf16", "2xbf16", "bf16"), "fdot2.bf16.bf16(_, _, _)"),
        (product("gfx1200", "dot", "4xf8E5M2", "4xf8E4M3FN", "f32"), "dot4.f32.bf8.fp8(_, _, _)"),
        (
            product(
                "gfx1200", "sparse_wmma 16x16x32", "8xi8", "16xi8", "8xi32", "sparse(%d : vector<4xi8>) {unsignedA}"
            ),
            "(i1 false, _, i1 true, _, _, _, i1 false)",
        ),
        (
            product(
                "gfx1250", "sparse_wmma 16x16x64", "16xbf16", "32xbf16", "8xf32", "sparse(%d : vector<4xi8>) {reuseB}"
            ),
            "(i1 false, _, i1 false, _, _, _, i1 false, i1 true)",
        ),
    ],
)
def test_later_products(function, call):
    (made,) = calls(text_of(*function, version="2026-08"))
    assert made.endswith(call)


@pytest.mark.parametrize("version", ["22", "2026-08"])
def test_scales_keep_their_places(version):
    types = ["vector<4xf8E8M0FNU>", "vector<32xf8E5M2>", "f8E8M0FNU", "vector<32xf4E2M1FN>", "vector<4xf32>"]
    body = f"%r = amdgpu.scaled_mfma 16x16x128 (%a[3] * %b) * (%c[0] * %d) + %e : {', '.join(types)}"
    (call,) = calls(text_of("gfx950", types, body, types[-1], version=version))
    assert call.endswith("(_, _, _, i32 1, i32 4, i32 3, _, i32 0, _)")
    types = ["vector<8xf8E8M0FNU>", "vector<64xf6E2M3FN>", "vector<8xf8E4M3FN>", "vector<64xf4E2M1FN>", "vector<8xf32>"]
    lanes = "{a_first_scale_lane = 16 : i32, b_first_scale_lane = 0 : i32}"
    body = f"%r = amdgpu.scaled_wmma 16x16x128 (%a * %b) * (%c * %d) + %e {lanes} : {', '.join(types)}"
    (call,) = calls(text_of("gfx1250", types, body, types[-1], version=version))
    assert call.startswith("wmma.scale16.f32.16x16x128.f8f6f4")
    assert call.endswith("(i32 2, _, i32 4, _, i16 0, _, i32 1, i32 0, _, i32 0, i32 2, _, i1 false, i1 false)")


@pytest.mark.parametrize(
    ("chip", "checked", "extent", "flags"),
    [
        ("gfx942", "true", 160, 0x27000),
        ("gfx1100", "true", 160, 0x31027000),
        ("gfx1100", "false", 160, 0x21027000),
        ("gfx1250", "false", 2**45 - 1, 0),
    ],
)
def test_buffer_offsets_are_bytes(chip, checked, extent, flags):
    body = f"""
        %i = arith.constant 3 : i32
        %r = amdgpu.raw_buffer_load {{boundsCheck = {checked}, indexOffset = -1 : i32}} %a[%i, %i] sgprOffset %i
            : memref<8x10xf16>, i32, i32 -> vector<4xf16>"""
    assert calls(text_of(chip, ["memref<8x10xf16>"], body, "vector<4xf16>")) == [
        f"make.buffer.rsrc.p8.p0(_, i16 0, i64 {extent}, i32 {flags})",
        f"raw.ptr.buffer.load.v2i32(_, i32 {(3 * 10 + 3 - 1) * 2}, i32 6, i32 0)",
    ]


def test_buffer_atomics():
    body = "%r = amdgpu.raw_buffer_atomic_cmpswap %b, %b -> %a[%c] : f64 -> memref<?xf64>, i32"
    assert "cmpswap.i64(" in text_of("gfx942", ["memref<?xf64>", "f64", "i32"], body, "f64")
    body = "%r = amdgpu.raw_buffer_atomic_fadd %b -> %a[%c] : vector<2xf16> -> memref<?xf16>, i32"
    text = text_of("gfx942", ["memref<?xf16>", "vector<2xf16>", "i32"], body, "vector<2xf16>", version="2026-08")
    assert "fadd.v2f16(" in text


@pytest.mark.parametrize(("chip", "stride"), [("gfx942", 2**14 + 64), ("gfx1100", 0)])
def test_fat_pointers(chip, stride):
    given, fat = (
        "memref<?x?xf32, strided<[?, 1], offset: 5>>",
        "memref<?x?xf32, strided<[?, 1]>, #amdgpu.address_space<fat_raw_buffer>>",
    )
    body = f"""
        %s = arith.constant 64 : i14
        %r = amdgpu.fat_raw_buffer_cast %a cacheSwizzleStride(%s) resetOffset : {given} to {fat}"""
    text = text_of(chip, [given], body, fat)
    assert calls(text)[0].startswith(f"make.buffer.rsrc.p7.p0(_, i16 {stride}, _,")
    assert "@llvm.umax.i64" in text and re.search(r"getelementptr float, .* 5", text)


@pytest.mark.parametrize(
    ("chip", "barrier"),
    [(None, "s.barrier()"), ("gfx908", "s_barrier"), ("gfx90c", "s_barrier"), ("gfx1201", "s.barrier.wait(i16 -1)")],
)
def test_lds_barriers(chip, barrier):
    text = text_of(chip, [], "amdgpu.lds_barrier")
    assert re.search(rf"release, !mmra.*{re.escape(barrier)}.*acquire, !mmra", text, re.DOTALL)


@pytest.mark.parametrize(
    ("chip", "waits"),
    [
        ("gfx942", ["s_waitcnt vmcnt(21) lgkmcnt(3)"]),
        ("gfx1030", ["s_waitcnt_vscnt null, 1", "s_waitcnt vmcnt(20) lgkmcnt(3)"]),
        ("gfx1100", ["s_waitcnt_vscnt null, 1", "s_waitcnt vmcnt(20) lgkmcnt(3)"]),
        ("gfx1200", ["s_wait_storecnt 0x1", "s_wait_loadcnt_dscnt 0x1403"]),
    ],
)
def test_llvm_reads_counter_waits_back(program, tmp_path, chip, waits):
    wait = "amdgpu.memory_counter_wait load(20) store(1) ds(3)"
    kernel = f"llvm.func @f() attributes {{rocdl.kernel}} {{\n{wait}\nllvm.return\n}}"
    module, errors, _ = compiled(kernel, "amdgcn", chip, level=0)
    assert not errors and all(wait in module.text for wait in waits)
    assemble(program, tmp_path, module.text)


@pytest.mark.parametrize(
    ("version", "allowed"), [("22", "<valu|ds_read>"), ("2026-08", "valu|ds_read"), ("2026-11", "valu|ds_read")]
)
def test_scheduling_barriers(version, allowed):
    assert calls(text_of(None, [], f"amdgpu.sched_barrier allow = {allowed}", version=version)) == [
        "sched.barrier(i32 258)"
    ]


@pytest.mark.parametrize(
    ("type_", "op", "made"),
    [
        (
            "f64",
            "dpp %a %a row_shr(3 : i32) {bank_mask = 2 : i32}",
            ["update.dpp.f64(_, _, i32 275, i32 15, i32 2, i1 false)"],
        ),
        ("f16", "dpp %a %a quad_perm([1, 0, 3, 2])", ["update.dpp.i32(_, _, i32 177, i32 15, i32 15, i1 false)"]),
        ("vector<3xf16>", "swizzle_bitmode %a 31 0 1", ["ds.swizzle(_, i32 1055)"] * 2),
        ("i8", "permlane_swap %a 32 {bound_ctrl = true}", ["permlane32.swap(_, _, i1 false, i1 true)"]),
    ],
)
def test_lane_moves(type_, op, made):
    assert calls(text_of("gfx950", [type_], f"%r = amdgpu.{op} : {type_}", type_)) == made


@pytest.mark.parametrize(
    ("chip", "arguments", "op", "result", "call"),
    [
        ("gfx942", ["vector<3xf8E5M2FNUZ>"], "ext_packed_fp8 %a[2] : {0} to", "f32", "cvt.f32.bf8(_, i32 2)"),
        (
            "gfx1200",
            ["vector<4xf8E4M3FN>"],
            "ext_packed_fp8 %a[1] : {0} to",
            "vector<2xf32>",
            "cvt.pk.f32.fp8(_, i1 true)",
        ),
        (
            "gfx950",
            ["f32"],
            "packed_trunc_2xfp8 %a, undef into undef[word 1] : f32 to",
            "vector<4xf8E5M2>",
            "cvt.pk.bf8.f32(_, float undef, i32 undef, i1 true)",
        ),
        (
            "gfx942",
            ["f32", "i32"],
            "packed_stoch_round_fp8 %a + %b into undef[3] : f32 to",
            "vector<4xf8E4M3FNUZ>",
            "cvt.sr.fp8.f32(_, _, i32 undef, i32 3)",
        ),
        (
            "gfx950",
            ["vector<6xf4E2M1FN>", "f32"],
            "scaled_ext_packed %a[2], %b : {0} to",
            "vector<2xbf16>",
            "cvt.scalef32.pk.bf16.fp4(_, _, i32 2)",
        ),
        (
            "gfx950",
            ["vector<1xf32>", "f32"],
            "packed_scaled_trunc %a into undef[3], %b : {0} to",
            "vector<8xf4E2M1FN>",
            "cvt.scalef32.pk.fp4.f32(i32 0, _, _, _, i32 3)",
        ),
        (
            "gfx1250",
            ["vector<16xf6E3M2FN>", "vector<4xf8E8M0FNU>"],
            "scaled_ext_packed_matrix %a scale(%b) blockSize(16) firstScaleLane(16) firstScaleByte(1) : {0}, {1} ->",
            "vector<16xf16>",
            "cvt.scale.pk16.f16.bf6(_, _, i32 7)",
        ),
        (
            "gfx950",
            [f"memref<64xi8, {LDS}>", "index"],
            "transpose_load %a[%b] : {0} ->",
            "vector<16xi6>",
            "ds.read.tr6.b96.v3i32(_)",
        ),
    ],
)
def test_conversions_and_transposes(chip, arguments, op, result, call):
    assert calls(text_of(chip, arguments, f"%r = amdgpu.{op.format(*arguments)} {result}", result)) == [call]


@pytest.mark.parametrize(
    ("chip", "op", "call"),
    [
        (
            "gfx950",
            "gather_to_lds %a[%c], %b[%c] : vector<3xf32>, {0}, {1}",
            "load.to.lds.p1(_, _, i32 12, i32 0, i32 0)",
        ),
        (
            "gfx942",
            "gather_to_lds async %a[%c], %b[%c] : f32, {0}, {1}",
            "load.async.to.lds.p1(_, _, i32 4, i32 0, i32 0)",
        ),
        (
            "gfx1250",
            "global_load_async_to_lds %a[%c], %b[%c], %d : f32, {0}, {1}",
            "global.load.async.to.lds.b32(_, _, i32 0, i32 0)",
        ),
        ("gfx1250", "global_prefetch %a[%e] HT DEV : {0}", "global.prefetch(_, i32 19)"),
    ],
)
def test_loads(chip, op, call):
    arguments = [f"memref<64xf32, {GLOBAL}>", f"memref<64xf32, {LDS}>", "index", "i1", "i64"]
    text = text_of(chip, arguments, f"amdgpu.{op.format(*arguments)}", version="2026-08")
    assert calls(text) == [call] and ("select i1" in text) == ("%d" in op)


@pytest.mark.parametrize(("field", "value"), [("pending_count", 6), ("init_count", 6), ("phase", 0)])
def test_a_new_barrier_waits_for_its_participants(field, value):
    body = f"""
        %count = arith.constant 7 : i32
        amdgpu.ds_barrier_init %a[], %count : {BARRIER}, i32
        %state = amdgpu.ds_barrier_poll_state %a[] : {BARRIER} -> !amdgpu.ds_barrier_state
        %r = amdgpu.ds_barrier_state_{field} %state : !amdgpu.ds_barrier_state -> i32"""
    text = text_of("gfx1250", [BARRIER], body, "i32", version="2026-08")
    assert f"ret i32 {value}" in simplified(re.sub(r' atomic| syncscope\("workgroup"\) \w+', "", text))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (
            product("gfx1100", "mfma 16x16x16", "4xf16", "4xf16", "4xf32", "blgp = none"),
            "needs gfx908 to gfx950, and the target is gfx1100",
        ),
        (
            product("gfx950", "mfma 16x16x32", "8xf8E5M2FNUZ", "8xf8E5M2FNUZ", "4xf32", "blgp = none"),
            "'f8E5M2FNUZ' needs gfx942",
        ),
        (product(None, "mfma 16x16x32", "8xf8E5M2", "8xf8E5M2", "4xf32", "blgp = none"), "depends on the chip"),
        (product("gfx942", "mfma 16x16x8", "2xf32", "2xf32", "4xf32", "blgp = none"), "no chip has a 16x16x8 product"),
        (
            product("gfx1200", "wmma 16x16x16", "8xf16", "8xf16", "8xf16", "{subwordOffset = 1 : i32}"),
            "subwordOffset needs gfx11",
        ),
        (("sm_90", [], "amdgpu.lds_barrier"), "needs an AMD chip"),
        (("gfx942", [], "amdgpu.memory_counter_wait tensor(0)"), "needs gfx1250 and later"),
        ((None, ["memref<f32>"], "%r = amdgpu.raw_buffer_load %a[] : memref<f32> -> f32"), "depends on the chip"),
        (("gfx942", ["memref<f32>"], "%r = amdgpu.raw_buffer_load %a[] : memref<f32> -> vector<8xf32>"), "256 bits"),
        (("gfx1100", ["i32"], "%r = amdgpu.dpp %a %a row_bcast_15 : i32"), "'row_bcast_15' needs gfx801 to gfx950"),
        (("gfx942", ["i32"], "%r = amdgpu.swizzle_bitmode %a 32 0 0 : i32"), "and_mask must be from 0 to 31"),
        (
            ("gfx950", ["vector<4xf8E5M2>"], "%r = amdgpu.ext_packed_fp8 %a[2] : vector<4xf8E5M2> to vector<2xf32>"),
            "index cannot be 2",
        ),
    ],
)
def test_what_a_chip_cannot_do(function, message):
    assert message in problem_of(*function)
