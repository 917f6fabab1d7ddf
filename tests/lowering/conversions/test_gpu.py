"""The device side of the gpu dialect. What lanes compute together is checked by running it on a simulated block."""

import ctypes
import re
from itertools import product
from math import prod
from pathlib import Path

import pytest

from lowered import lowered, problems_of
from lowering.conversions.simulated_block import run
from lowering.test_backend import assemble, text_of

MATMUL = (Path(__file__).parents[3] / "examples" / "tiled_matmul.mlir").read_text()
SUBGROUPS = [("sm_75", 32), ("gfx942", 64), ("gfx1100", 32)]
VERSIONS = ["22", "2026-08", "2026-11"]


def in_module(text, chip):
    return f'gpu.module @m [#{"nvvm" if chip.startswith("sm_") else "rocdl"}.target<chip = "{chip}">] {{\n{text}\n}}'


def kernel(body, arguments="", chip="sm_80", rest="kernel"):
    return in_module(f"gpu.func @k({arguments}) {rest} {{\n{body}\ngpu.return\n}}", chip)


def reason(text, version="22"):
    ((_, message),) = problems_of(text, version)
    return message


def results(body, chip, lanes, size=None):
    """What each thread makes `%r`, an i32, from its linear id `%t`."""
    size = size or (lanes, 1, 1)
    before = f"""
        %x = gpu.thread_id x
        %y = gpu.thread_id y
        %z = gpu.thread_id z
        %id = affine.apply affine_map<(x, y, z) -> (x + y * {size[0]} + z * {size[0] * size[1]})>(%x, %y, %z)
        %t = arith.index_cast %id : index to i32
    """
    text = kernel(f"{before}{body}\nmemref.store %r, %out[%id] : memref<?xi32>", "%out: memref<?xi32>", chip)
    out = (ctypes.c_int32 * prod(size))()
    run(lowered(text, version="22"), "k", [*[ctypes.addressof(out)] * 2, 0, len(out), 1], size, lanes)
    return list(out)


@pytest.mark.parametrize(("chip", "emit", "barrier"), [("sm_80", "ptx", "bar.sync"), ("gfx942", "amdgcn", "s_barrier")])
def test_the_matmul_example_assembles(program, tmp_path, chip, emit, barrier):
    text = text_of(MATMUL, emit, chip)
    assert barrier in text and re.search(r"ld\.shared|ds_read", text)
    assemble(program, tmp_path, text)


def test_the_matmul_example_multiplies():
    m, n, k = 5, 18, 19
    a, b = [at % 7 - 3 for at in range(m * k)], [at % 5 - 1 for at in range(k * n)]
    buffers = [(ctypes.c_float * len(values))(*values) for values in (a, b, [0] * (m * n))]
    arguments = []
    for buffer, (rows, columns) in zip(buffers, [(m, k), (k, n), (m, n)], strict=True):
        arguments += [*[ctypes.addressof(buffer)] * 2, 0, rows, columns, columns, 1]
    run(lowered(MATMUL), "tiled_matmul", arguments, (16, 16, 1), 32, [(0, 0, 0), (1, 0, 0)])
    expected = [sum(a[i * k + at] * b[at * n + j] for at in range(k)) for i, j in product(range(m), range(n))]
    assert list(buffers[2]) == expected


@pytest.mark.parametrize(("chip", "lanes"), SUBGROUPS[:2])
@pytest.mark.parametrize(
    ("mode", "source"), [("xor", lambda t: t ^ 5), ("up", lambda t: t - 5), ("down", lambda t: t + 5), ("idx", lambda _: 5)]
)  # fmt: skip
def test_shuffles_say_which_sources_are_within_the_width(chip, lanes, mode, source):
    body = f"""
        %offset = arith.constant 5 : i32
        %width = arith.constant 11 : i32
        %none = arith.constant -1 : i32
        %moved, %valid = gpu.shuffle {mode} %t, %offset, %width : i32
        %r = arith.select %valid, %moved, %none : i32
    """
    assert results(body, chip, lanes, (11, 1, 1)) == [source(t) if 0 <= source(t) < 11 else -1 for t in range(11)]


@pytest.mark.parametrize(("chip", "lanes"), SUBGROUPS[:2])
@pytest.mark.parametrize(("type_", "there", "back"), [("f64", "sitofp", "fptosi"), ("i8", "trunci", "extsi")])
def test_rotate_moves_values_of_other_widths(chip, lanes, type_, there, back):
    body = f"""
        %v = arith.{there} %t : i32 to {type_}
        %moved, %valid = gpu.rotate %v, 3, 8 : {type_}
        %r = arith.{back} %moved : {type_} to i32
    """
    assert results(body, chip, lanes, (8, 1, 1)) == [3, 4, 5, 6, 7, 0, 1, 2]


@pytest.mark.parametrize(("chip", "lanes"), SUBGROUPS)
def test_subgroup_collectives(chip, lanes):
    every = range(lanes)
    assert results("%r = gpu.subgroup_reduce add %t : (i32) -> i32", chip, lanes) == [sum(every)] * lanes
    clustered = "%r = gpu.subgroup_reduce maxsi %t cluster(size = 4, stride = 2) : (i32) -> i32"
    assert results(clustered, chip, lanes) == [t | 6 for t in every]
    broadcast = "%l = arith.constant 9 : i32\n%r = gpu.subgroup_broadcast %t, specific_lane %l : i32"
    assert results(broadcast, chip, lanes) == [9] * lanes


@pytest.mark.parametrize(("chip", "lanes"), SUBGROUPS)
def test_subgroups_are_filled_in_linear_order(chip, lanes):
    body = """
        %mine = gpu.subgroup_id : index
        %all = gpu.num_subgroups : index
        %both = affine.apply affine_map<(a, b) -> (a * 10 + b)>(%mine, %all)
        %r = arith.index_cast %both : index to i32
    """
    assert results(body, chip, lanes, (5, 7, 2)) == [t // lanes * 10 + -(-70 // lanes) for t in range(70)]


@pytest.mark.parametrize(("chip", "lanes"), SUBGROUPS[:2])
@pytest.mark.parametrize("size", [(1, 1, 1), (3, 5, 3), (32, 2, 1), (103, 1, 1)])
def test_all_reduce_over_whole_and_partial_subgroups(chip, lanes, size):
    body = """
        %sum = gpu.all_reduce add %t uniform {} : (i32) -> i32
        %mine = arith.addi %sum, %t : i32
        %r = gpu.all_reduce %mine {
        ^start(%p: i32, %q: i32):
          %more = arith.cmpi sgt, %p, %q : i32
          cf.cond_br %more, ^left, ^right
        ^left:
          gpu.yield %p : i32
        ^right:
          gpu.yield %q : i32
        } : (i32) -> i32
    """
    count = prod(size)
    assert results(body, chip, lanes, size) == [sum(range(count)) + count - 1] * count


@pytest.mark.parametrize(("chip", "lanes"), SUBGROUPS[:2])
def test_lane_zero_sees_and_hands_out_whole_vectors(chip, lanes):
    body = """
        %four = arith.constant 4 : index
        %lane = arith.remui %id, %four : index
        %mine = vector.broadcast %t : i32 to vector<1x2xi32>
        %back = gpu.warp_execute_on_lane_0(%lane)[4] args(%mine : vector<1x2xi32>) -> (vector<2x1xi32>) {
        ^bb0(%whole: vector<2x4xi32>):
          %turned = vector.transpose %whole, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
          gpu.yield %turned : vector<4x2xi32>
        }
        %r = vector.extract %back[1, 0] : i32 from vector<2x1xi32>
    """
    assert results(body, chip, lanes, (8, 1, 1)) == [0, 2, 1, 3, 4, 6, 5, 7]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(
    ("chip", "parts"),
    [
        ("sm_90", ["ptx_kernel", '"nvvm.maxntid"="8,4,2"', '"nvvm.cluster_dim"="2,1,1"', "range(i32 0, 4)"]),
        ("gfx942", ["amdgpu_kernel", '"amdgpu-flat-work-group-size"="64,64"', "range(i32 0, 4)", "addrspace(5)"]),
    ],
)
def test_kernels_carry_their_sizes_and_buffers(chip, parts, version):
    rest = """workgroup(%w: memref<2x3xf32, strided<[4, 1]>, 3> {llvm.align = 32 : i64})
        private(%p: memref<5xi8, #gpu.address_space<private>>)
        kernel attributes {known_block_size = array<i32: 8, 4, 2>, known_cluster_size = array<i32: 2, 1, 1>}"""
    body = "%y = gpu.thread_id y\n%g = gpu.grid_dim x upper_bound 9\n%i = gpu.global_id z"
    text = lowered(kernel(body, "%m: memref<f32> {llvm.readonly, llvm.noalias}", chip, rest), version=version)
    parts = [*parts, "addrspace(3) global [7 x float] undef, align 32", "alloca i8, i64 5", " 1, 10)"]
    assert [part for part in parts if part not in text] == []
    assert "(ptr readonly %0, ptr readonly %1, i64 %2)" in text


def test_dynamic_shared_memory_is_sized_at_launch():
    type_ = "memref<?xi8, #gpu.address_space<workgroup>>"
    body = f"%s = gpu.dynamic_shared_memory : {type_}\nmemref.store %v, %s[%i] : {type_}"
    assert ".extern .shared .align 16" in text_of(kernel(body, "%v: i8, %i: index"))


def test_printf_promotes_its_arguments_and_allocates_once():
    body = 'scf.for %i = %n to %n step %n {\ngpu.printf "é %d %f %ld\\n", %b, %h, %i : i8, f16, index\n}'
    text = lowered(kernel(body, "%n: index, %b: i8, %h: f16"), version="22")
    assert '[14 x i8] c"\\C3\\A9 %d %f %ld\\0A\\00"' in text and "sext i8" in text
    assert text.index("alloca { i32, double, i64 }") < text.index("br label") < text.index("call i32 @vprintf")


def test_printf_on_amd_marks_the_last_of_its_calls():
    body = f'gpu.printf "x"{", %v" * 9} : {", ".join(["f32"] * 9)}'
    calls = re.findall(r"call i64 @__ockl_printf_(\w+)\(.*(\d)\)", lowered(kernel(body, "%v: f32", "gfx942")))
    assert calls == [("begin", "0"), ("append_string_n", "0"), ("append_args", "0"), ("append_args", "1")]


@pytest.mark.parametrize(
    ("body", "chip", "expected"),
    [
        ("gpu.barrier scope <subgroup>", "sm_90", ["bar.warp.sync"]),
        ("gpu.barrier scope <cluster>", "sm_90", ["cluster.arrive", "cluster.wait"]),
        ("gpu.barrier", "gfx942", ['"workgroup") release', "s.barrier()", '"workgroup") acquire']),
        ("gpu.barrier memfence [#gpu.address_space<workgroup>]", "gfx1201", ["!mmra", "signal(i32 -1)", '"local"']),
        ("gpu.barrier scope <cluster>", "gfx1250", ['"cluster") release', "wait(i16 -3)"]),
        ("%b = gpu.initialize_named_barrier %n : i32 -> !gpu.named_barrier\ngpu.barrier named(%b : !gpu.named_barrier)", "sm_90", ["(i32 1, i32 128)"]),
        ("%r = gpu.ballot %p : i64", "sm_90", ["vote.ballot.sync(i32 -1", "zext"]),
        ("%r = gpu.ballot %p : i64", "gfx942", ["ballot.i64"]),
        ("%r = gpu.subgroup_reduce minui %n : (i32) -> i32", "sm_80", ["redux.sync.umin"]),
        ("%r = gpu.subgroup_reduce add %n : (i32) -> i32", "gfx950", ["ds.swizzle", "permlane16", "permlane32"]),
        ("%r = gpu.subgroup_broadcast %m, first_active_lane : memref<?xf32>", "sm_90", ["activemask", "cttz", "shfl.sync.idx"]),
        ("%r = gpu.subgroup_id : index", "gfx1201", ["wave.id"]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("version", VERSIONS[1:])
def test_instructions_by_chip(body, chip, expected, version):
    text = lowered(kernel(f"%n = arith.constant 4 : i32\n{body}", "%p: i1, %m: memref<?xf32>", chip), version=version)
    assert re.search(".*".join(map(re.escape, expected)), text, re.DOTALL)


@pytest.mark.parametrize(("version", "space"), [("2026-08", 3), ("2026-11", 15)])
def test_named_barriers_on_amd(version, space):
    body = """
        %n = arith.constant 4 : i32
        %b = gpu.initialize_named_barrier %n : i32 -> !gpu.named_barrier
        gpu.barrier named(%b : !gpu.named_barrier)
    """
    text = lowered(kernel(body, chip="gfx1250"), "mlir", version)
    assert re.findall(r"rocdl\.s\.barrier\.(\w+)", text) == ["init", "join", "signal", "wait"]
    assert f"!llvm.ptr<{space}>" in text


@pytest.mark.parametrize(("chip", "emit"), [("sm_80", "ptx"), ("gfx942", "amdgcn"), ("gfx1201", "amdgcn")])
def test_collectives_printing_and_private_buffers_assemble(program, tmp_path, chip, emit):
    private = "memref<4xf64, #gpu.address_space<private>>"
    body = f"""
        %lane = gpu.lane_id
        memref.store %v, %p[%lane] : {private}
        %a = memref.load %p[%i] : {private}
        %b = gpu.subgroup_reduce mul %a : (f64) -> f64
        %c = gpu.subgroup_broadcast %b, first_active_lane : f64
        %d = gpu.all_reduce add %c {{}} : (f64) -> f64
        gpu.printf "%f\\n", %d : f64
    """
    text = text_of(kernel(body, "%v: f64, %i: index", chip, f"private(%p: {private}) kernel"), emit)
    assert "printf" in text
    assemble(program, tmp_path, text)


@pytest.mark.parametrize(
    ("shape", "element", "sum_", "instruction"),
    [
        ((16, 16, 16), "f16", "f16", "m16n16k16.f16.f16"),
        ((32, 8, 16), "si8", "i32", "m32n8k16.s32.s8.s8.s32"),
        ((16, 16, 8), "f32", "f32", "m16n16k8.f32.tf32.tf32.f32"),
        ((8, 8, 4), "f64", "f64", "m8n8k4.f64.f64.f64.f64"),
    ],
)
def test_subgroup_matrices_assemble(program, tmp_path, shape, element, sum_, instruction):
    m, n, k = shape
    sides = [(m, k, element, "A"), (k, n, element, "B"), (m, n, sum_, "C")]
    a, b, c = ('!gpu.mma_matrix<{}x{}x{}, "{}Op">'.format(*each) for each in sides)
    source, target = f"memref<32x32x{element.replace('si', 'i')}>", f"memref<32x32x{sum_}>"
    start = f"gpu.subgroup_mma_constant_matrix %v : {c}"
    if sum_ == "f64":  # which has no constant matrices
        start = f"gpu.subgroup_mma_load_matrix %out[%i, %i] {{leadDimension = 32 : index}} : {target} -> {c}"
    body = f"""
        %a = gpu.subgroup_mma_load_matrix %in[%i, %i] {{leadDimension = 32 : index}} : {source} -> {a}
        %b = gpu.subgroup_mma_load_matrix %in[%i, %i] {{leadDimension = 32 : index, transpose}} : {source} -> {b}
        %c = {start}
        %d = gpu.subgroup_mma_compute %a, %b, %c {{b_transpose}} : {a}, {b} -> {c}
        %e = gpu.subgroup_mma_elementwise {"divs" if sum_ == "i32" else "maxf"} %d, %c : ({c}, {c}) -> {c}
        %w = gpu.subgroup_mma_extract_thread_local %d[%i] : {c} -> {sum_}
        %f = gpu.subgroup_mma_insert_thread_local %w, %e[%i] : {sum_}, {c} -> {c}
        gpu.subgroup_mma_store_matrix %f, %out[%i, %i] {{leadDimension = 32 : index}} : {c}, {target}
    """
    text = text_of(kernel(body, f"%in: {source}, %out: {target}, %i: index, %v: {sum_}"), version="22")
    assert f"wmma.mma.sync.aligned.row.col.{instruction}" in text
    assemble(program, tmp_path, text)


@pytest.mark.parametrize(
    ("body", "chip", "expected"),
    [
        ("%r = gpu.subgroup_reduce add %v cluster(size = 32, stride = 2) : (f32) -> f32", "sm_80", "spans 64 lanes"),
        ("scf.if %p {\n%r = gpu.all_reduce add %v {} : (f32) -> f32\n}", "sm_80", "needs 'uniform'"),
        ('%r = gpu.subgroup_mma_constant_matrix %v : !gpu.mma_matrix<4x4xf32, "COp">', "sm_80", "no matrix like"),
        ("%r = gpu.ballot %p : i16", "sm_80", "an i32 or an i64"),
        ("gpu.barrier scope <cluster>", "gfx942", "needs gfx1250"),
    ],
)
def test_what_has_no_exact_lowering_says_why(body, chip, expected):
    assert expected in reason(kernel(body, "%v: f32, %p: i1", chip), "2026-08")
