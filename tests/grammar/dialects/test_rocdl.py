import pytest

from mlir_gpu_grammar.catalog import VERSIONS, catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import check, errors_in, in_function

ARGUMENTS = (
    "%i: i32, %f: f32, %d: f64, %h: vector<4xf16>, %h8: vector<8xf16>, %c: vector<4xf32>, %v: vector<4xi32>, "
    "%global: !llvm.ptr<1>, %lds: !llvm.ptr<3>, %rsrc: !llvm.ptr<8>, %short: i16"
)
MFMA = "(vector<4xf16>, vector<4xf16>, vector<4xf32>) -> vector<4xf32>"
WMMA = "(i32, i32, f32) -> f32"
POINTERS = "!llvm.ptr<1>, !llvm.ptr<3>"

VALID = [
    ("22", "%r = rocdl.raw.buffer.load %v, %i, %i, %i : f32"),
    ("22", "rocdl.raw.buffer.atomic.fadd %f, %v, %i, %i, %i : f32"),
    ("2026-08", "%r = rocdl.raw.buffer.atomic.fadd %f, %v, %i, %i, gfx12_atomic<nv> : f32"),
    ("2026-08", "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, gfx942<sc0|nt> {tbaa = []} : f32"),
    ("2026-08", "rocdl.raw.ptr.buffer.store %f, %rsrc, %i, %i, 4294967295 : f32"),
    ("2026-08", f"rocdl.load.async.to.lds %global, %lds, 4, 0, pre_gfx12<glc> : {POINTERS}"),
    ("2026-08", f"rocdl.global.store.async.from.lds.b64 %global, %lds, 0, gfx12<nt> : {POINTERS}"),
    ("2026-08", f"%r = rocdl.mfma.f32.16x16x16f16 %h, %h, %c, 1, 0, rotate_16_right : {MFMA}"),
    ("2026-08", "%r = rocdl.mfma.f64.4x4x4f64 %d, %d, %d, 0, 0, neg_a|neg_c : (f64, f64, f64) -> f64"),
    ("2026-08", f"%r = rocdl.wmma.f32.16x16x64.fp8_bf8 %i, %i, %f, modC = abs {{reuseA = true}} : {WMMA}"),
    ("2026-08", "%r = rocdl.sudot4 %i, %i, %i {clamp = true} : (i32, i32, i32) -> i32"),
    ("2026-08", "rocdl.sched.group.barrier valu|ds_read, 1, 0"),
    ("2026-11", "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, gfx12<lu> <tbaa = []> : f32"),
    ("2026-11", f"%r = rocdl.mfma.f32.16x16x16f16 %h, %h, %c, 0, 0, none : {MFMA}"),
    ("2026-11", f"%r = rocdl.wmma.f32.16x16x64.fp8_bf8 %i, %i, %f, modC = neg <reuseB = true> : {WMMA}"),
    ("2026-11", "%r = rocdl.make.buffer.rsrc %global, %short, %i, %i : <1>, i32 to <8>"),
    ("2026-11", "rocdl.wait.asyncmark 1 stages = tensor|buffer_global_load"),
    ("2026-11", "rocdl.asyncmark"),
]

INVALID = [
    ("22", "%r = rocdl.raw.buffer.load %c, %i, %i, %i : f32", "expects different type"),
    ("22", "rocdl.s.barrier {rocdl.kernel}", "'\"rocdl.kernel\"' attribute attached to unexpected op"),
    ("2026-08", "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, %i : f32", "expected cache policy family"),
    ("2026-08", "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, 4294967296 : f32", "integer value too large"),
    ("2026-08", "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, gfx12<glc> : f32", "none, nt, ht, lu, nt_rt"),
    ("2026-08", "%r = rocdl.raw.buffer.atomic.smax %i, %v, %i, %i, gfx12<nt> : i32", "atomic AMDGPU buffer cache"),
    ("2026-08", "rocdl.global.prefetch %global, gfx942<nt> : !llvm.ptr<1>", "gfx12 non-atomic AMDGPU cache policy"),
    ("2026-08", f"%r = rocdl.mfma.f32.32x32x8f16 %h, %h, %c, 0, 0, none : {MFMA}", "operand #2 must be fixed-length"),
    ("2026-11", "%r = rocdl.raw.ptr.buffer.load %rsrc, %i, %i, -1 : f32", "integer value too large"),
    ("2026-11", "%r = rocdl.sdot4 %i, %i, %i {clamp = true} : (i32, i32, i32) -> i32", "inherent attribute 'clamp'"),
    ("2026-11", "rocdl.s.barrier.join %lds : !llvm.ptr<3>", "must be LLVM pointer in address space 15"),
    ("2026-11", "rocdl.s.barrier {rocdl.xnack = true}", '"rocdl.xnack" is only supported on modules'),
]


@pytest.mark.parametrize(("version", "op"), VALID)
def test_an_op_prints_as_written_from_either_form(version, op):
    text = in_function(op, ARGUMENTS)
    assert errors_in(text, version) == []
    generic = print_document(Document(text, version), generic=True)
    assert f" {op}\n" in print_document(Document(generic, version))


@pytest.mark.parametrize(("version", "op", "message"), INVALID)
def test_an_invalid_op_gets_one_error(version, op, message):
    (error,) = errors_in(in_function(op, ARGUMENTS), version)
    assert message in error


def test_a_target_feature_is_a_boolean():
    check(
        """
        module attributes {rocdl.sramecc = true, rocdl.xnack = 1} {}
        //                                       ^^^^^^^^^^^^^^^ attribute: "rocdl.xnack" must be a boolean
        """,
        "2026-11",
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_each_intrinsic_is_named_after_its_op(version):
    """An overlay that starts from another op's entry must not keep that op's intrinsic."""
    ops = catalog(version)
    for name in ops.op_names():
        if name.startswith("rocdl.") and (intrinsic := ops.op(name).intrinsic):
            assert intrinsic.name.replace("_", ".") == name.replace("rocdl.", "llvm.amdgcn.").replace("_", ".")
