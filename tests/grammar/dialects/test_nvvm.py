"""NVVM's syntax and rules in each version, apart from the matrix ops."""

import pytest

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.syntax.op_format import custom_text
from mlir_gpu_grammar.syntax.op_printer import OpPrinter
from snippets import errors_in, in_function

ARGUMENTS = (
    "%generic: !llvm.ptr, %global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %cluster: !llvm.ptr<7>, %p: i1, %s: i16, "
    "%i: i32, %l: i64, %h: f16, %b: bf16, %f: f32, %d: f64, %hh: vector<2xf16>, %bb: vector<2xbf16>, %cc: vector<2xi8>"
)
LOAD = "nvvm.cp.async.bulk.tensor.shared.cluster.global"
STORE = "nvvm.cp.async.bulk.tensor.global.shared.cta"
OVERRIDE = STORE + ".override %generic, %shared, %global, {} : !llvm.ptr, <3>, <1>"


@pytest.mark.parametrize(
    ("version", "op"),
    [
        ("22", "%r = nvvm.barrier #nvvm.reduction<popc> %i -> i32"),
        ("2026-08", "nvvm.barrier number_of_threads = %i {aligned = false}"),
        ("2026-08", "%r = nvvm.barrier.reduction #nvvm.reduction<and> %i id = %i -> i32"),
        ("2026-08", "%r = nvvm.fma %hh, %hh, %hh {relu = true, rnd = #nvvm.fp_rnd_mode<rn>} : vector<2xf16>"),
        ("2026-08", "%r = nvvm.convert.f6x2.to.bf16x2 %cc, %s {relu = true} : vector<2xi8>(f6E2M3FN) -> vector<2xbf16>"),
        ("2026-08", "nvvm.tensormap.replace field = box_dim[2], new_value = %i in %global : !llvm.ptr<1>, i32"),
        ("2026-11", "nvvm.tensormap.replace field = fill_mode, new_value = #nvvm.tensormap_fill_mode<zero> in %shared : !llvm.ptr<3>"),
        ("2026-11", "nvvm.barrier id = %i aligned = false"),
        ("2026-11", "nvvm.cluster.arrive aligned"),
        ("2026-11", "nvvm.mbarrier.init %shared, %i layout = 1, predicate = %p : !llvm.ptr<3>, i32, i1"),
        ("2026-11", "%r = nvvm.mbarrier.arrive %shared scope = cluster relaxed = true : !llvm.ptr<3> -> i64"),
        ("2026-11", "nvvm.fence.proxy <async.shared>, space = <cta>"),
        ("2026-11", "nvvm.store.async.global %global, %i scope = sys mmio = true : <1>, i32"),
        ("2026-11", "nvvm.st.bulk %shared, size = %i : !llvm.ptr<3>, i32"),
        ("2026-11", "nvvm.prefetch level = L2, evict_priority = evict_last, %global : !llvm.ptr<1>"),
        ("2026-11", "%r = nvvm.mulf %f, %f rnd = <rz> sat = <sat> ftz = true : f32"),
        ("2026-11", "%r = nvvm.addf %h, %h ftz = true : f16"),
        ("2026-11", "%r = nvvm.convert.f32x2.to.f8x2 %f, %f rnd = <rz> sat = <satfinite> pzo = true : i16(f8E5M2)"),
        ("2026-11", "%r = nvvm.shfl.sync up %i, %f, %i, %i return_value_and_is_valid : f32 -> !llvm.struct<(f32, i1)>"),
        ("2026-11", LOAD + " %cluster, %generic, %shared, box[%i, %i, %i] im2col[%s] mode = im2col group = cta_2 : !llvm.ptr<7>, !llvm.ptr"),
        ("2026-11", OVERRIDE.format("box[%i, %i] tensor_size[%s, %s] lower_stride[%i] upper_stride[%s]")),
    ],
)  # fmt: skip
def test_an_op_prints_as_it_is_written(version, op):
    document = Document(in_function(op, ARGUMENTS), version)
    assert list(document.diagnostics()) == []
    _, parsed, _ = document.sections[0].body.walk()
    operands = [parsed.names[use.slot] for use in parsed.shape.uses]
    assert parsed.name + custom_text(OpPrinter(parsed.shape, catalog(version), operands)) == op.removeprefix("%r = ")


@pytest.mark.parametrize(
    ("version", "op", "culprit", "message"),
    [
        ("22", "nvvm.barrier number_of_threads = %i", "%i", "barrier id is missing"),
        ("22", "nvvm.mbarrier.arrive %cluster : !llvm.ptr<7> -> i64", "%cluster", "cannot return any value"),
        ("22", "nvvm.cp.async.shared.global %shared, %global, 8, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>", "8", "only support for 16 bytes"),
        ("22", LOAD + " %shared, %generic, %shared, box[%i] : !llvm.ptr<3>, !llvm.ptr", "%shared", "requires address-space 7"),
        ("22", "nvvm.prefetch level = L2 uniform, %generic : !llvm.ptr", "L2", "the only supported uniform cache level is L1"),
        ("22", "nvvm.convert.f32x2.to.f6x2 %f, %f : i16 (f16)", "f16", "Only 'f6E2M3FN' and 'f6E3M2FN' types are supported"),
        ("22", "nvvm.convert.bf16x2.to.f8x2 %bb : vector<2xbf16> -> i16 (f8E5M2)", "f8E5M2", "Only 'f8E8M0FNU' type is supported"),
        ("22", "nvvm.redux.sync fmin %i, %i : i32 -> i32", "fmin", "'fmin' redux kind unsupported with 'i32'"),
        ("22", "nvvm.vote.sync ballot %i, %p -> i1", "ballot", "'ballot' returns an i32"),
        ("22", "nvvm.shfl.sync up %i, %f, %i, %i : f32 -> i32", "nvvm.shfl.sync", "to be of type 'f32' but got 'i32'"),
        ("22", "nvvm.prmt <rc8> %i, %i, %i : i32", "%i", "mode 'rc8' does not accept 'hi' operand"),
        ("22", "nvvm.setmaxregister increase 16", "16", "between 24 to 256"),
        ("22", "nvvm.pmevent id = 16", "16", "must be between 0 and 15"),
        ("22", "nvvm.read.ptx.sreg.tid.x range <i32, 8, 8> : i32", "<i32, 8, 8>", "aren't min (0) or max (4294967295)"),
        ("2026-08", "nvvm.read.ptx.sreg.clock64 : i32", "nvvm.read.ptx.sreg.clock64", "must be 64-bit signless integer"),
        ("2026-08", "nvvm.redux.sync fmin %i, %i : i32 -> i32", "fmin", "'fmin' reduction kind unsupported"),
        ("2026-08", "nvvm.addf %h, %h {ftz = true} : f16", "ftz = true", "FTZ with no saturation is not supported"),
        ("2026-08", "nvvm.match.sync all %i, %i : i32 -> !llvm.struct<packed (i32, i1)>", "nvvm.match.sync", "inferred type(s)"),
        ("2026-08", "nvvm.tensormap.replace field = rank[1], new_value = %i in %global : !llvm.ptr<1>, i32", "1", "ordinal is not supported for rank"),
        ("2026-11", "nvvm.cluster.wait {aligned}", "aligned", "cannot be parsed from attr-dict"),
        ("2026-11", "nvvm.fence.sync_restrict <sc>", "<sc>", "whose value is one of {acquire, release}"),
        ("2026-11", "nvvm.mbarrier.expect_tx %shared, %i scope = gpu : !llvm.ptr<3>, i32", "gpu", "either CTA or Cluster"),
        ("2026-11", "nvvm.subf %b, %b rnd = <rz> : bf16", "<rz>", "for bf16 and vector<2xbf16> subtractions"),
        ("2026-11", "nvvm.fma %f, %f, %f, rnd = <rn> oob = true : f32", "true", "only supported for f16 and bf16"),
        ("2026-11", "nvvm.divf %d, %d full = true : f64", "true", "forms are f32-only"),
        ("2026-11", "nvvm.ex2 %hh ftz = true : vector<2xf16>", "true", "FTZ is not supported for vector<2xf16>"),
        ("2026-11", "nvvm.convert.f32x2.to.f16x2 %f, %f rnd = <rs> : vector<2xf16>", "<rs>", "random_bits is required"),
        ("2026-11", "nvvm.convert.f8x2.to.bf16x2 %cc scale_factor = %s : vector<2xi8>(f8E8M0FNU) -> vector<2xbf16>", "%s", "scaleFactor not supported"),
        ("2026-11", STORE + " %generic, %shared, box[%i, %i] mode = im2col : !llvm.ptr, <3>", "%i, %i", "at least 3-dimensional"),
        ("2026-11", OVERRIDE.format("box[%i, %i] tensor_size[%s]"), "%s", "coordinates size to be equal to tensor size"),
    ],
)  # fmt: skip
def test_each_rule_marks_its_culprit(version, op, culprit, message):
    document = Document(in_function(op, ARGUMENTS), version)
    (error,) = document.diagnostics()
    start, end = error.range
    assert document.buffer.lines[start.line][start.column : end.column] == culprit
    assert message in error.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("func.func private @f() attributes {nvvm.kernel}", "attached to unexpected op"),
        ("llvm.func @f() attributes {nvvm.maxntid = array<i32: 1, 2, 3, 4>}", "integer array with maximum 3 index"),
        ('llvm.func @f() attributes {nvvm.maxnreg = "64"}', "must be integer constant"),
        ("llvm.func @f() attributes {nvvm.blocksareclusters}", "must be used along with 'nvvm.reqntid'"),
        ("llvm.func @f(!llvm.ptr {nvvm.grid_constant})", "only on kernel arguments"),
        ("llvm.func @f(!llvm.ptr {nvvm.grid_constant}) attributes {nvvm.kernel}", "also have attribute 'llvm.byval'"),
        ("gpu.module @m [#nvvm.target<O = 4>] {}", "between 0 and 3"),
        ('gpu.module @m [#nvvm.target<chip = "">] {}', "The target chip cannot be empty"),
        ('gpu.module @m [#nvvm.target<chip = "sm_13">] {}', "Minimum NVVM target SM version is sm_20"),
        ('gpu.module @m [#nvvm.target<chip = "hopper">] {}', 'invalid NVVM target chip "hopper"'),
    ],
)
def test_attributes_of_kernels_and_targets(text, message):
    (found,) = errors_in(text, "2026-11")
    assert message in found


REPLACE = "nvvm.tensormap.replace field = rank, new_value = %i in %global : !llvm.ptr<1>, i32"
INVALIDATE = "nvvm.mbarrier.inval %shared : !llvm.ptr<3>"


@pytest.mark.parametrize(
    ("version", "op", "target", "refused_on"),
    [
        ("22", "nvvm.cluster.wait", "", "sm_50"),
        ("2026-08", "nvvm.cluster.wait", "", "sm_75"),
        ("2026-08", "nvvm.cluster.wait", '<chip = "sm_120">', None),
        ("2026-08", "nvvm.cluster.wait", '<chip = "sm_80", verifyTarget = false>', None),
        ("2026-08", REPLACE, '<chip = "sm_90a">', None),
        ("2026-08", REPLACE, '<chip = "sm_103f">', None),
        ("2026-08", REPLACE, '<chip = "sm_100">', "sm_100"),
        ("2026-08", INVALIDATE, '<chip = "sm_70">', None),
        ("2026-11", INVALIDATE, '<chip = "sm_70">', "sm_70"),
    ],
)
def test_an_op_must_exist_on_its_modules_chip(version, op, target, refused_on):
    text = f"gpu.module @m [#nvvm.target{target}] {{\n{in_function(op, ARGUMENTS)}}}"
    expected = [f"'{op.split()[0]}' op is not supported on {refused_on}"] if refused_on else []
    assert errors_in(text, version) == expected
