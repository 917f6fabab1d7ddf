"""The `nvgpu` dialect. What only a GPU can run is assembled; the arithmetic around it runs on the host."""

import ctypes
import re
import struct
from itertools import product
from math import inf

import pytest
from llvmlite import binding as llvm

from lowered import lowered, problems_of
from lowering.test_backend import EXAMPLES, assemble, text_of

VERSIONS = ("22", "2026-08", "2026-11")
TYPES = """
!tile = memref<64x64xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = swizzle_128b, l2promo = l2promo_128b, oob = nan,
                                   interleave = none>
!group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 4>
!generic = !nvgpu.mbarrier.group<memorySpace = 0>
"""


def function(arguments, body, result=None, name="f"):
    """With a result, it returns `%r`."""
    arrow, returned = (f"-> {result}", f"%r : {result}") if result else ("", "")
    return f"func.func @{name}({arguments}) {arrow} {{\n{body}\nreturn {returned}\n}}\n"


def refusal(text, version="22"):
    ((_, message),) = problems_of(text, version)
    return message


def on_host(text, signature, *arguments):
    """Calls `@f`."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(re.sub(r"(?m)^target .*", "", text))
    with llvm.create_mcjit_compiler(module, llvm.Target.from_default_triple().create_target_machine()) as engine:
        engine.finalize_object()
        return ctypes.CFUNCTYPE(*signature)(engine.get_function_address("f"))(*arguments)


@pytest.mark.parametrize(
    ("example", "instructions"),
    [
        ("ampere_mma", [".target sm_80", "cp.async.ca", "ldmatrix", "mma.sync.aligned.m16n8k16.row.col.f32.f16"]),
        ("hopper_tma_wgmma", [".target sm_90a", "cp.async.bulk.tensor.2d", "mbarrier.init", "m64n64k16.f32.f16.f16"]),
    ],
)
def test_examples_assemble(program, tmp_path, example, instructions):
    ptx = text_of((EXAMPLES / f"{example}.mlir").read_text())
    assert all(part in ptx for part in [f".entry {example}(", *instructions])
    assemble(program, tmp_path, ptx)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("group", ["!group", "!generic"])
def test_barriers_and_tiles_assemble(program, tmp_path, version, group):
    body = f"""
        %g = nvgpu.mbarrier.create -> {group}
        nvgpu.mbarrier.init %g[%i], %n : {group}
        nvgpu.mbarrier.init %g[%i], %n, predicate = %p : {group}
        %early = nvgpu.mbarrier.arrive.nocomplete %g[%i], %n : {group} -> !nvgpu.mbarrier.token
        %token = nvgpu.mbarrier.arrive %g[%i] : {group} -> !nvgpu.mbarrier.token
        %done = nvgpu.mbarrier.test.wait %g[%i], %token : {group}, !nvgpu.mbarrier.token
        nvgpu.mbarrier.arrive.expect_tx %g[%i], %n : {group}
        nvgpu.mbarrier.arrive.expect_tx %g[%i], %n, predicate = %done : {group}
        nvgpu.mbarrier.try_wait.parity %g[%i], %p, %n : {group}
        nvgpu.tma.prefetch.descriptor %map : !map
        nvgpu.tma.prefetch.descriptor %map, predicate = %p : !map
        nvgpu.tma.fence.descriptor %map : !map
        nvgpu.tma.async.load %map[%i, %n], %g[%i] to %t multicast_mask = %mask : !map, {group} -> !tile
        nvgpu.tma.async.load %map[%i, %n], %g[%i] to %t, predicate = %p : !map, {group} -> !tile
        nvgpu.tma.async.store %t to %map[%i, %n] : !tile -> !map
        nvgpu.tma.async.store %t to %map[%i, %n], predicate = %p : !tile -> !map
        %r = nvgpu.mbarrier.get %g[%i] : {group} -> i32
    """
    text = TYPES + function("%map: !map, %t: !tile, %i: index, %n: index, %p: i1, %mask: i16", body, "i32")
    ptx = text_of(text, target="sm_90a", version=version)
    guarded = re.findall(r"@%p\d+ (mbarrier\.\w+|prefetch|cp\.async)", ptx)
    assert guarded == ["mbarrier.init", "mbarrier.arrive", "prefetch", "cp.async", "cp.async"]
    assert ".multicast::cluster" in ptx and re.search(r"\.shared \.align 8 \.b8 __mbarrier", ptx)
    assemble(program, tmp_path, ptx)


def test_each_created_group_has_memory_of_its_own():
    body = "%a = nvgpu.mbarrier.create -> !group\n%b = nvgpu.mbarrier.create -> !group"
    text = lowered(TYPES + function("", body) + function("", body, name="g"))
    assert len(set(re.findall(r"(@\w+) = private addrspace\(3\) global \[4 x i64\]", text))) == 4


def test_a_tensor_map_is_encoded_with_the_drivers_numbers():
    body = "%r = nvgpu.tma.create.descriptor %m box[%n, %n] : memref<*xf16> -> !map"
    text = lowered(TYPES + function("%m: memref<*xf16>, %n: index", body, "!map"))
    assert re.search(r"@mgpuTensorMapEncodeTiledMemref\(i64 %\d+, ptr %\d+, i64 6, i64 0, i64 3, i64 2, i64 1, ", text)


def test_a_partial_copy_counts_its_source_in_bytes():
    body = """
        %n = arith.constant 3 : index
        %copy = nvgpu.device_async_copy %from[%i], %to[%i], 8, %n {bypassL1} : memref<?xf16> to memref<64xf16, 3>
        %group = nvgpu.device_async_create_group %copy
        nvgpu.device_async_wait %group {numGroups = 2 : i32}
    """
    text = lowered(function("%from: memref<?xf16>, %to: memref<64xf16, 3>, %i: index", body), version="22")
    assert re.search(r"cp.async.cg.shared.global.16.s\(.*, i32 6\)", text) and "wait.group(i32 2)" in text


def mma(element, accumulator, m, n, k, sparse=False, name="f", extra=""):
    each = max(32 // int(re.search(r"\d+", element)[0]), 1)
    a, b = (f"vector<{count // 32 // each}x{each}x{element}>" for count in (m * k // (1 + sparse), k * n))
    c = f"vector<{m * n // 64}x2x{accumulator}>"
    op = "sp.sync (%a, %b, %c) metadata (%which)" if sparse else "sync (%a, %b, %c)"
    body = f"%r = nvgpu.mma.{op} {{mmaShape = [{m}, {n}, {k}]{extra}}} : ({a}, {b}, {c}) -> {c}"
    return function(f"%a: {a}, %b: {b}, %c: {c}, %which: vector<2xi16>", body, c, name)


def test_every_warp_product_assembles(program, tmp_path):
    narrow = [("i8", "i32", 16), ("ui8", "i32", 16), ("i4", "i32", 32), ("ui4", "i32", 32)]
    kinds = [("f16", "f16", 8), ("f16", "f32", 8), ("bf16", "f32", 8), ("f32", "f32", 4), *narrow]
    fp8 = list(product(("f8E4M3FN", "f8E5M2"), ("f16", "f32")))
    cases = [(x, y, 16, 8, k * times, False) for x, y, k in kinds for times in (1, 2)]
    cases += [(x, y, 16, 8, k * times, True) for x, y, k in kinds for times in (2, 4)]
    cases += [(x, y, 8, 8, k, False) for x, y, k in [*narrow, ("f64", "f64", 4)]]
    cases += [("f64", "f64", 16, 8, k, False) for k in (4, 8, 16)]
    cases += [(x, y, 16, 8, k, False) for x, y in fp8 for k in (16, 32)]
    cases += [(x, "f32", 16, 8, 64, True) for x, _ in fp8]
    text = "".join(mma(*case, f"f{at}", ", tf32Enabled" * (case[0] == "f32")) for at, case in enumerate(cases))
    ptx = text_of(text, target="sm_90a", version="2026-08")
    assert ptx.count("\tmma.s") == len(cases) and ".s32.u8.u8.s32" in ptx
    assemble(program, tmp_path, ptx)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (mma("f32", "f32", 16, 8, 8), "only as TF32"),
        (mma("f16", "f16", 16, 16, 16), "in the shapes m16n8k8, m16n8k16, not m16n16k16"),
        (mma("bf16", "f16", 16, 8, 16), "cannot add products of 'bf16' to 'f16'"),
        (mma("i8", "i32", 16, 8, 64, True, extra=", sparsitySelector = 1 : i32"), "the selector must be 0"),
    ],
)
def test_a_product_that_no_instruction_computes_is_refused(text, reason):
    assert reason in refusal(text)


def warpgroup_mma(element, m, n, k, flags="", accumulator="f32", name="f"):
    a, b = (f"!nvgpu.warpgroup.descriptor<tensor = memref<{shape}x{element}, 3>>" for shape in (f"{m}x{k}", f"{k}x{n}"))
    c = f"!nvgpu.warpgroup.accumulator<fragmented = vector<{m}x{n}x{accumulator}>>"
    body = f"""
        %c = nvgpu.warpgroup.mma.init.accumulator -> {c}
        %r = nvgpu.warpgroup.mma %a, %b, %c {{{flags}}} : {a}, {b}, {c} -> {c}
    """
    return function(f"%a: {a}, %b: {b}", body, c, name)


@pytest.mark.parametrize(
    ("case", "a", "b"),
    [
        (("f16", 128, 128, 64, "transposeB"), [2, 4, 6, 512, 514, 516, 518], [128, 256, 384] * 2),
        (("f16", 64, 8, 128), [2, 4, 6, 512, 514, 516, 518], [2, 4, 6, 64, 66, 68, 70]),
        (("bf16", 128, 8, 32, "transposeA, transposeB"), [128, 256, 384], [128, 128]),
        (("tf32", 128, 8, 16), [2, 512, 514], [2, 2]),
    ],
)
def test_descriptors_step_through_swizzled_panels(case, a, b):
    text = lowered(warpgroup_mma(*case), version="22")
    assert [list(map(int, re.findall(rf"add i64 %{at}, (\d+)", text))) for at in (0, 1)] == [a, b]


def test_warpgroup_products_assemble(program, tmp_path):
    cases = [("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("tf32", "f32"), ("f8E4M3FN", "f32"), ("f8E5M2", "f32")]
    text = "".join(warpgroup_mma(x, 64, 16, 32, "", y, f"f{at}") for at, (x, y) in enumerate(cases))
    ptx = text_of(text, target="sm_90a", version="22")
    assert ptx.count("wgmma.mma_async") == 2 + 2 + 2 + 4 + 1 + 1
    assemble(program, tmp_path, ptx)


def test_a_warpgroup_product_leaves_out_no_part_of_its_inner_dimension():
    assert "multiple of 16" in refusal(warpgroup_mma("f16", 64, 8, 24))


def test_a_matrix_descriptor_holds_address_strides_and_swizzle():
    type_ = "!nvgpu.warpgroup.descriptor<tensor = !tile>"
    body = f"%r = nvgpu.warpgroup.generate.descriptor %t, %map : !tile, !map -> {type_}"
    text = lowered(TYPES + function("%t: !tile, %map: !map", body, type_))
    descriptor = on_host(text, [ctypes.c_uint64] * 3, 0, 0x7_2400)
    assert descriptor == 1 << 62 | (1024 // 16) << 32 | (64 * 128 // 16) << 16 | 0x3240


def test_accumulators_are_stored_where_ptx_places_their_registers():
    """The second warpgroup of a block of 32 x 8 threads stores its registers, each of which holds its own number."""
    type_ = "!nvgpu.warpgroup.accumulator<fragmented = vector<128x16xf32>>"
    body = f"nvgpu.warpgroup.mma.store %d, %m : {type_} to memref<128x16xf32>"
    text = lowered(function(f"%d: {type_}, %m: memref<128x16xf32>", body, name="store"))
    registers = {"tid.x": "%lane", "tid.y": "%warp", "tid.z": "0", "ntid.x": "32", "ntid.y": "8"}
    text = re.sub(r"call .*sreg\.([\w.]+)\(\)", lambda found: f"add i32 0, {registers[found[1]]}", text)
    text = text.replace("@store(", "@store(i32 %lane, i32 %warp, ")
    band = "{" + ", ".join(["float"] * 8) + "}"
    bands = (band + "{" + ", ".join(f"float {first + at}.0" for at in range(8)) + "}" for first in (1, 9))
    text += f"""
        define void @f(ptr %m) {{
          call void @store(i32 13, i32 6, {{{band}, {band}}} {{{", ".join(bands)}}}, ptr %m, ptr %m,
                           i64 0, i64 128, i64 16, i64 16, i64 1)
          ret void
        }}
    """
    matrix = (ctypes.c_float * (128 * 16))()
    on_host(text, [None, ctypes.c_void_p], matrix)
    places = [
        (top + row, column) for top in (0, 64) for left in (2, 10) for row in (35, 43) for column in (left, left + 1)
    ]
    assert {divmod(at, 16): x for at, x in enumerate(matrix) if x} == dict(zip(places, range(1, 17), strict=True))


def conversion(op, source, target, flags="", name="f"):
    return function(f"%x: {source}, %bits: i32", f"%r = nvgpu.{op} %x {flags} : {source} to {target}", target, name)


def test_every_conversion_gives_valid_ir():
    narrow = ["f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"]
    pairs = [*product(["f64", "f32", "f16", "bf16"], narrow), ("f32", "f16"), ("f32", "bf16")]
    cases = [("truncf", x, y, "") for x, y in pairs] + [("extf", y, x, "") for x, y in pairs[:-2]]
    cases += [("truncf", x, "f8E8M0FNU", "{rnd = #nvvm.fp_rnd_mode<rp>}") for x in ("f64", "f32", "f16", "bf16")]
    cases += [("extf", "f8E8M0FNU", y, "") for y in ("bf16", "f32")]
    cases.append(("truncf", "f32", "f16", ", %bits {rnd = #nvvm.fp_rnd_mode<rs>, relu = true}"))
    functions = (
        conversion(op, f"vector<3x1x{x}>", f"vector<3x1x{y}>", flags, f"f{at}")
        for at, (op, x, y, flags) in enumerate(cases)
    )
    text = lowered("".join(functions), version="2026-08")
    assert len(re.findall(r"call .*@llvm\.nvvm\.", text)) == 2 * len(cases) and "ff2f16x2.rs.relu.satfinite" in text


def test_the_first_element_of_a_pair_goes_to_the_low_half():
    text = lowered(conversion("truncf", "f32", "f8E4M3FN"), version="2026-08")
    assert re.search(r"@llvm.nvvm.ff.to.e4m3x2.rn\(float 0\S*, float %0\)", text)


@pytest.mark.parametrize(
    ("flags", "given", "expected"),
    [
        ("", 1e300, struct.unpack("<f", b"\xff\xff\x7f\x7f")[0]),
        ("", -1.5, -1.5),
        ("{sat = #nvvm.sat_mode<none>}", -1e300, -inf),
        ("{relu = true}", -1.5, 0),
    ],
)
def test_a_double_is_saturated_and_rectified_as_asked(flags, given, expected):
    text = lowered(conversion("truncf", "f64", "f32", flags), version="2026-08")
    assert on_host(text, [ctypes.c_float, ctypes.c_double], given) == expected


def test_a_double_just_above_a_tie_is_still_above_it_as_a_float():
    text = lowered(conversion("truncf", "f64", "f8E4M3FN"), version="2026-08")
    text = text.replace("define i8", "define float")
    text = re.sub(
        r"(?s)(%\d+) = fptrunc double (%\d+) to float.*", r"\1 = fptrunc double \2 to float ret float \1 }", text
    )
    signature = [ctypes.c_float, ctypes.c_double]
    assert (on_host(text, signature, 1.0625), on_host(text, signature, 1.0625 + 2**-50)) == (1.0625, 1.0625 + 2**-23)


def test_ldmatrix_and_the_reciprocal_keep_their_options():
    body = """
        %part = nvgpu.ldmatrix %t[%i, %i] {numTiles = 2 : i32, transpose = true} : !tile -> vector<2x2xf16>
        %r = nvgpu.rcp %x {rounding = approx, ftz} : vector<2x3xf32>
    """
    text = lowered(TYPES + function("%t: !tile, %i: index, %x: vector<2x3xf32>", body, "vector<2x3xf32>"), version="22")
    assert "m8n8.x2.trans.b16" in text and text.count("call float @llvm.nvvm.rcp.approx.ftz.f") == 6
