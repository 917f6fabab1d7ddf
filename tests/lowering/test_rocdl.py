import re

import pytest

from lowered import instructions, lowered, problems_of
from lowering.instances.rocdl import NEVER_LOWERED, instances
from mlir_gpu_grammar.catalog import VERSIONS, catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.llvmir.facts import signature_of
from mlir_gpu_lowering.preview import lower
from oracle import assert_lowers_as_mlir_does
from snippets import in_function

ARGUMENTS = (
    "%p: !llvm.ptr<1>, %lds: !llvm.ptr<3>, %rsrc: !llvm.ptr<8>, %i: i32, %s: i16, %x: f32, %h: vector<16xf16>, "
    "%c: vector<8xf32>, %g4: vector<4xi32>, %g8: vector<8xi32>, %bar: !llvm.ptr<15>"
)
# The functions that MLIR 22 lowers in a way that their text does not suggest.
QUIRKS = """
llvm.func @__ockl_get_num_groups(i32) -> i64
llvm.func @quirks(%p: !llvm.ptr<1>, %x: f32) {
  %wide = rocdl.workitem.id.x range <i32, 0, 64> : i64
  %narrow = rocdl.grid.dim.y range <i8, 1, -128> : i32
  %any = rocdl.workgroup.id.z range <i32, -1, -1> : i32
  %pair = rocdl.cvt.pkrtz %x, %x : f32
  %last = llvm.load %p {rocdl.last_use, rocdl.unknown} : !llvm.ptr<1> -> f32
  %old = llvm.atomicrmw fadd %p, %x monotonic
      {rocdl.no_remote_memory, rocdl.no_fine_grained_memory, rocdl.ignore_denormal_mode} : !llvm.ptr<1>, f32
  rocdl.barrier {rocdl.no_remote_memory}
  llvm.return
}
"""


def module_of(version, names):
    return "\n".join(function for name in names for function in instances(version)[name])


def changed_since_22(version):
    intrinsics = {name: catalog(version).op(name).intrinsic for name in instances(version)}
    return [
        name
        for name, each in intrinsics.items()
        if each and signature_of(each.name, version) != signature_of(each.name)
    ]


def unverified(text, version):
    (module,), problems = lower(Document(text, version), "llvm")
    assert not problems
    return module.text


@pytest.mark.parametrize("version", VERSIONS)
def test_every_op_lowers(version):
    ops = {name for name in catalog(version).op_names() if name.startswith("rocdl.")}
    assert {name for name, functions in instances(version).items() if functions} == ops - NEVER_LOWERED
    changed = changed_since_22(version)
    text = lowered(module_of(version, sorted(instances(version).keys() - changed)), version=version)
    text += unverified(module_of(version, changed), version)  # LLVM 22 would reject these
    assert text.count("\ndefine ") == sum(map(len, instances(version).values()))


def test_every_op_lowers_as_in_mlir_22(program):
    assert_lowers_as_mlir_does(program, module_of("22", instances("22")) + QUIRKS)


@pytest.mark.parametrize(
    ("version", "op", "expected"),
    [
        (
            "2026-08",
            "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, gfx942<sc0|sc1|volatile> : f32",
            "@llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %2, i32 %3, i32 %3, i32 -2147483631)",
        ),
        (
            "2026-08",
            "%r = rocdl.ptr.s.buffer.load %rsrc, %i, gfx12<scope_dev> : f32",
            "@llvm.amdgcn.ptr.s.buffer.load.f32(ptr addrspace(8) %2, i32 %3, i32 16), !invariant.load !",
        ),
        (
            "2026-08",
            "%r = rocdl.wmma.f32.16x16x32.f16 %h, %h, %c, modC = neg_abs {reuseB = true} "
            ": (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>",
            ".v8f32.v16f16(<16 x half> %6, <16 x half> %6, i16 3, <8 x float> %7, i1 false, i1 true)",
        ),
        ("2026-08", "rocdl.sched.group.barrier valu|ds_read, 2, 0", "sched.group.barrier(i32 258, i32 2, i32 0)"),
        ("2026-08", "rocdl.wait.asyncmark 2", "@llvm.amdgcn.wait.asyncmark(i16 2)"),
        ("2026-11", "rocdl.wait.asyncmark 2", "@llvm.amdgcn.wait.asyncmark(i16 2, i32 0)"),
        ("2026-11", "rocdl.asyncmark stages = tensor|buffer_global_load", "@llvm.amdgcn.asyncmark(i32 33)"),
        ("2026-11", "rocdl.s.barrier.join %bar : !llvm.ptr<15>", "@llvm.amdgcn.s.barrier.join(ptr addrspace(15) %10)"),
        (
            "2026-11",
            "%r = rocdl.make.buffer.rsrc %p, %s, %i, %i : !llvm.ptr<1>, i32 to !llvm.ptr<8>",
            "@llvm.amdgcn.make.buffer.rsrc.p8.p1.i32(ptr addrspace(1) %0, i16 %4, i32 %3, i32 %3)",
        ),
    ],
)
def test_later_versions_call_their_own_intrinsics(version, op, expected):
    assert expected in unverified(in_function(op, ARGUMENTS), version)


@pytest.mark.parametrize(("version", "owner"), [("2026-08", "amdgpu"), ("2026-11", "atomic")])
def test_the_denormal_hint_has_its_versions_name(version, owner):
    op = "%r = llvm.atomicrmw fadd %p, %x monotonic {rocdl.ignore_denormal_mode} : !llvm.ptr<1>, f32"
    (line,) = instructions(op, ARGUMENTS, version)
    assert f", !{owner}.ignore.denormal.mode !" in line


@pytest.mark.parametrize(
    ("version", "ops", "reason"),
    [
        ("2026-08", "%r = rocdl.exp %x f32 -> f32", "use rocdl.exp2"),
        ("2026-08", "%r = rocdl.exp2 %x f32 -> f16", "llvm.amdgcn.exp2 takes (half) and gives (any float)"),
        (
            "2026-11",
            "%r = rocdl.ds_swizzle %i, %i : (i32, i32) -> i32",
            "argument 2 of llvm.amdgcn.ds.swizzle must be a",
        ),
        ("22", "%r = rocdl.cvt.scale.pk8.f32.fp4 %i, %i[16] : vector<8xf32>", "must be from 0 to 15, not 16"),
        ("22", "%r = rocdl.workitem.id.x range <i64, 0, 64> : i32", "its range is of i64, but the call gives i32"),
        ("22", "%r = rocdl.grid.dim.x range <i32, 3, 3> : i64", "its range has equal bounds"),
        (
            "22",
            "%r = rocdl.workgroup.dim.x : i32\n%n = llvm.add %r, %i : i32",
            "uses as i32 the result of @__ockl_get_local_size, which gives i64",
        ),
        ("22", "rocdl.s.barrier {rocdl.waves_per_eu = 2}", "rocdl.waves_per_eu is only supported on `llvm.func`"),
        ("2026-08", "rocdl.global.load.lds %p, %lds, 8, 0, 0", "its size must be one of 1, 2, 4, 12, 16, not 8"),
        ("2026-11", "rocdl.global.prefetch %p, 15 : !llvm.ptr<1>", "does not allow the cache policy 15"),
        (
            "22",
            "%r = rocdl.wmma.scale.f32.16x16x128.f8f6f4 %g8, %g8, %c, %i, %i {fmtA = 4 : i32, fmtB = 2 : i32} "
            ": (vector<8xi32>, vector<8xi32>, vector<8xf32>, i32, i32) -> vector<8xf32>",
            "B must be vector<12xi32> or vector<16xi32>, not vector<8xi32>",
        ),
    ],
)
def test_what_llvm_would_reject_is_reported_on_the_op(version, ops, reason):
    ((line, message),) = problems_of(in_function(ops, ARGUMENTS), version)
    assert line == 1 + ops.count("\n")
    assert reason in message


def test_a_library_function_of_another_type_is_reported():
    text = "llvm.func @__ockl_get_local_size(i32) -> i32\n" + in_function("%r = rocdl.workgroup.dim.x : i64")
    ((line, message),) = problems_of(text, "22")
    assert line == 2
    assert "as 'i64 (i32)'" in message


def test_newer_intrinsics_compile_through_their_equivalents():
    kernel = f"""llvm.func @f({ARGUMENTS.partition(", %bar")[0]}) attributes {{rocdl.kernel}} {{
      %zero = llvm.mlir.zero : vector<4xi32>
      rocdl.tensor.load.to.lds %g4, %g8, %zero, %zero, %g8, gfx12<nt> : vector<4xi32>, vector<8xi32>
      rocdl.tensor.store.from.lds %g4, %g8, %zero, %g4, %g8, 0 : vector<4xi32>, vector<8xi32>
      %flags = llvm.mlir.constant(0 : i32) : i32
      %buffer = rocdl.make.buffer.rsrc %p, %s, %i, %flags : !llvm.ptr<1>, i32 to !llvm.ptr<8>
      %sums = rocdl.ptr.s.buffer.load %buffer, %i, 0 : vector<8xf32>
      %r = rocdl.wmma.f32.16x16x32.f16 %h, %h, %sums, modC = neg <reuseB = true>
          : (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>
      llvm.store %r, %p : vector<8xf32>, !llvm.ptr<1>
      llvm.return
    }}"""
    (module,), problems = lower(Document(kernel, "2026-11"), "amdgcn", options=Options(target="gfx1250"))
    assert not problems
    text = re.sub(r"\b([sv])\[\d+:\d+\]", r"\1", module.text)
    assert "tensor_load_to_lds s, s th:TH_LOAD_NT" in text
    assert "tensor_store_from_lds s, s, s, s" in text
    assert "s_buffer_load_b256 s, s," in text
    assert "v_wmma_f32_16x16x32_f16 v, v, v, v matrix_b_reuse neg_lo:[0,0,1]" in text


def test_a_wait_that_the_compiler_must_count_is_not_guessed():
    document = Document(in_function("rocdl.wait.asyncmark 1"), "2026-08")
    (problem,) = lower(document, "amdgcn", options=Options(target="gfx942")).problems
    assert "cannot be shown" in problem.message
