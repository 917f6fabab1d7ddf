"""The NVVM ops other than the matrix families."""

import re

import pytest
from llvmlite import binding as llvm

from lowered import instructions, problems_of
from lowering.instances.nvvm import instances, op_names
from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.preview import lower
from oracle import assert_lowers_as_mlir_does
from snippets import in_function

ARGUMENTS = (
    "%p: !llvm.ptr, %global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %remote: !llvm.ptr<7>, "
    "%n: i32, %x: f32, %pair: vector<2xf32>, %h: f16, %on: i1"
)


def all_instances(version):
    return "".join(function for functions in instances(version).values() for function in functions)


def lowered_module(text, version):
    (module,), problems = lower(Document(text, version), "llvm")
    assert not problems
    return module.text


def calls(op, version):
    """The instructions in short: without results' names, the intrinsics' prefix, or the types of values."""
    lines = (
        line.strip() for line in lowered_module(in_function(op, ARGUMENTS), version).split("\n") if line[:2] == "  "
    )
    noise = r"^%\d+ = |call [^@]*@llvm\.nvvm\.|(ptr( addrspace\(\d+\))?|<2 x \w+>|\w+) (?=%)"
    return [re.sub(noise, "", line) for line in lines][:-1]


@pytest.mark.parametrize("version", VERSIONS)
def test_every_op_lowers_to_valid_ir(version):
    assert [name for name in op_names(version) if not instances(version).get(name)] == []
    text = lowered_module(all_instances(version), version)
    assert text.count("\ndefine ") == sum(map(len, instances(version).values()))
    # llvmlite has LLVM 22, whose signatures 2026-11 has changed.
    llvm.parse_assembly(text.replace("@llvm.nvvm.", "@") if version == "2026-11" else text).verify()


def test_every_op_lowers_as_in_mlir_22(program):
    assert_lowers_as_mlir_does(program, all_instances("22"))


REDUCE = "nvvm.cp.async.bulk.tensor.reduce %p, %shared, box[%n] {redKind = #nvvm.tma_redux_kind<max>} : !llvm.ptr, !llvm.ptr<3>"
TENSOR_LOAD = "nvvm.cp.async.bulk.tensor.shared.cluster.global %remote, %p, %shared, box[%n] : !llvm.ptr<7>, !llvm.ptr"
TO_FP6 = "%r = nvvm.convert.f32x2.to.f6x2 %x, %x : i16 (f6E2M3FN)"


@pytest.mark.parametrize(
    ("op", "version", "expected"),
    [
        ("nvvm.barrier.arrive number_of_threads = %n", "22", ['call void asm sideeffect "bar.arrive 0, $0;", "r"(%4)']),
        ("nvvm.barrier.arrive number_of_threads = %n", "2026-08", ["barrier.cta.arrive.aligned.count(i32 0, %4)"]),
        ("nvvm.mbarrier.init %shared, %n : !llvm.ptr<3>, i32", "2026-08", ["mbarrier.init.shared(%2, %4)"]),
        ("nvvm.mbarrier.init %shared, %n : !llvm.ptr<3>, i32", "2026-11", ["mbarrier.init.p3(%2, %4, i32 0)"]),
        ("nvvm.mbarrier.arrive_drop %shared : !llvm.ptr<3>", "2026-08", ["mbarrier.arrive.drop.scope.cta.space.cta(%2, i32 1)"]),
        ("nvvm.mbarrier.arrive_drop %shared : !llvm.ptr<3>", "2026-11", ["mbarrier.arrive.drop.shared(%2)"]),
        ("nvvm.mbarrier.arrive %remote : !llvm.ptr<7>", "2026-08", ["mbarrier.arrive.scope.cta.space.cluster(%3, i32 1)"]),
        ("nvvm.mbarrier.arrive %remote : !llvm.ptr<7>", "2026-11", ["mbarrier.arrive.scope.cta.space.cluster(%3, i32 1, i32 0, i1 false)"]),
        (REDUCE, "22", ["cp.async.bulk.tensor.reduce.max.tile.1d(%2, %0, %4, i64 0, i1 false)"]),
        (REDUCE, "2026-08", ["cp.async.bulk.tensor.reduce.tile.1d(%2, %0, %4, i64 0, i32 2, i1 false)"]),
        (TENSOR_LOAD, "2026-08", ["cp.async.bulk.tensor.g2s.tile.1d(%3, %2, %0, %4, i16 0, i64 0, i1 false, i1 false, i32 0)"]),
        (TENSOR_LOAD, "2026-11", ["cp.async.bulk.tensor.g2s.tile.1d.i16(%3, %2, %0, %4, i16 0, i64 0, i1 false, i1 false, i32 0, i32 0)"]),
        (TO_FP6, "2026-08", ["ff.to.e2m3x2.rn.satfinite(%5, %5)"]),
        (TO_FP6, "2026-11", ["ff.to.e2m3x2.rn.satfinite(%5, %5, i1 false)"]),
        ("%r = nvvm.addf %h, %h : f16", "2026-08", ["fadd %7, %7"]),
        ("%r = nvvm.addf %h, %h : f16", "2026-11", ["fadd.f16(%7, %7, i32 1)"]),
        ("%r = nvvm.subf %x, %x : f32", "2026-08", ["fneg %5", "add.rn.f(%5, %10)"]),
        ("%r = nvvm.addf %pair, %pair : vector<2xf32>", "2026-11", ["fadd.v2f32(%6, %6, i32 1)"]),
    ],
)  # fmt: skip
def test_each_version_calls_its_own_intrinsic(op, version, expected):
    assert calls(op, version) == expected


def test_a_pair_without_an_intrinsic_is_computed_lane_by_lane():
    lane = ["extractelement", "extractelement", "add.rn.f", "insertelement"]
    found = calls("%r = nvvm.addf %pair, %pair : vector<2xf32>", "2026-08")
    assert [re.match(r"[\w.]+", line)[0] for line in found] == lane * 2


def test_the_instructions_around_an_intrinsic_fold_constants():
    body = "%one = llvm.mlir.constant(1.0 : f32) : f32\n%r = nvvm.subf %x, %one : f32"
    assert calls(body, "2026-08") == ["add.rn.f(%5, float -1.000000e+00)"]


def test_a_predicated_mbarrier_keeps_its_layout():
    op = '"nvvm.mbarrier.init"(%shared, %n, %on) <{layout = 1 : i32}> : (!llvm.ptr<3>, i32, i1) -> ()'
    assert '"@$2 mbarrier.init.layout::v1.shared.b64 [$0], $1;", "r,r,b"' in instructions(op, ARGUMENTS, "2026-11")[0]


def test_an_immediate_that_is_not_constant_is_a_problem():
    ((_, message),) = problems_of(in_function("nvvm.fence.proxy.acquire #nvvm.mem_scope<cta> %p, %n", ARGUMENTS), "22")
    assert "must be a constant" in message


def test_a_tensor_map_outside_the_generic_space_is_a_problem():
    op = REDUCE.replace("%p,", "%global,").replace("!llvm.ptr,", "!llvm.ptr<1>,")
    ((_, message),) = problems_of(in_function(op, ARGUMENTS), "2026-08")
    assert "only by a generic pointer" in message


def test_discardable_integers_reach_inline_ptx_as_in_mlir_22(program):
    body = """
        nvvm.mbarrier.init %shared, %n, predicate = %on {stage = 3, last = true} : !llvm.ptr<3>, i32, i1
        nvvm.mbarrier.arrive.expect_tx %shared, %n, predicate = %on {stage = 3} : !llvm.ptr<3>, i32, i1
    """
    assert_lowers_as_mlir_does(program, in_function(body, ARGUMENTS))
