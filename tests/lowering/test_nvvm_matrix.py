"""The NVVM matrix ops: mma, wmma, wgmma, matrix moves, tcgen05 and structured sparsity."""

import re

import pytest
from llvmlite import binding as llvm

from lowered import problems_of
from lowering.instances.nvvm_matrix import SCALES, SELECTION, SHARED, TENSOR, fragments, function, instances
from mlir_gpu_grammar.catalog import VERSIONS, catalog
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_lowering.preview import lower
from oracle import assert_lowers_as_mlir_does

FAMILIES = re.compile(r"nvvm\.(mma|wmma|wgmma|ldmatrix|stmatrix|movmatrix|tcgen05|sparse)\b")
PRODUCT = {"matrixD": TENSOR, "matrixA": "i64", "matrixB": "i64", "idesc": "i32", "enableInputD": "i1"}
PRODUCT |= {"kind": "f16", "ctaGroup": "cta_2"}
PRODUCT_ARGUMENTS = "ptr addrspace(6) %1, i64 %2, i64 %3, i32 %4, i1 %5"
LAYOUTS = {"layoutA": "row", "layoutB": "col"}
REDUCTION = {"addr": TENSOR, "data": "vector<2xf32>", "redVal": "f32", "op": "max", "shape": "shape_32x32b"}
BYTE_SCALES = SCALES | {"kind": "mxf8f6f4", "scaleVecSize": "x1", "blockScaleFormat": "ue8m0"}


def module_of(version):
    return "".join(text for functions in instances(version).values() for text in functions)


def llvm_text(text, version):
    (module,), problems = lower(Document(text, version), "llvm")
    assert not problems
    return module.text


@pytest.mark.parametrize("version", VERSIONS)
def test_every_op_lowers_to_valid_ir(version):
    assert instances(version).keys() == set(filter(FAMILIES.match, catalog(version).op_names()))
    text = llvm_text(module_of(version), version)
    if version != "22":  # llvmlite would hold these to their signatures in LLVM 22
        text = text.replace("@llvm.nvvm.tcgen05.", "@tcgen05.")
    llvm.parse_assembly(text, llvm.create_context()).verify()


def test_every_variant_lowers_as_in_mlir_22(program):
    assert_lowers_as_mlir_does(program, module_of("22"))


@pytest.mark.parametrize(
    ("version", "name", "fields", "expected"),
    [
        ("2026-08", "tcgen05.alloc", {"addr": SHARED, "nCols": "i32"}, "alloc.shared.cg1(ptr addrspace(3) %1, i32 %2)"),
        ("2026-11", "tcgen05.alloc", {"addr": SHARED, "nCols": "i32", "isExclusive": True}, "alloc.cg1.p3(ptr addrspace(3) %1, i32 %2, i1 true)"),
        ("2026-08", "tcgen05.commit", {"addr": SHARED, "multicastMask": "i16"}, "commit.mc.cg1.p3.i16(ptr addrspace(3) %1, i16 %2)"),
        ("2026-11", "tcgen05.commit", {"addr": SHARED, "smem_a_read": True}, "commit.smem.a.read.cg1.p3(ptr addrspace(3) %1)"),
        ("2026-08", "tcgen05.ld", {"tmemAddr": TENSOR, "shape": "shape_32x32b", "res": "vector<1xi32>"}, "call <1 x i32> @llvm.nvvm.tcgen05.ld.32x32b.x1("),
        ("2026-08", "tcgen05.ld.red", REDUCTION | {"nan": True}, "ld.red.32x32b.x2.f32(ptr addrspace(6) %1, i32 1, i1 false, i1 true)"),
        ("2026-08", "tcgen05.mma", PRODUCT | {"collectorOp": "fill"}, f"mma.shared({PRODUCT_ARGUMENTS}, i32 0, i32 2, i32 2)"),
        ("2026-11", "tcgen05.mma", PRODUCT | {"kind": "ti16", "collectorOpB": "use"}, f"mma.shared({PRODUCT_ARGUMENTS}, i32 4, i32 2, i32 0, i32 3)"),
        ("2026-11", "tcgen05.mma.decompress_b", PRODUCT | {"decompressBMetadata": TENSOR, "collectorOpA": "lastuse"}, f"mma.shared.f8f6f4.decompress_b({PRODUCT_ARGUMENTS}, ptr addrspace(6) %6, i32 2, i32 1, i32 0)"),
        ("2026-08", "mma.sync", fragments((16, 8, 32), "e4m3", "f16") | LAYOUTS | {"multiplicandBPtxType": "e5m2"}, "mma.m16n8k32.row.col.f16.e4m3.e5m2.f16("),
        ("2026-08", "mma.sp.sync", fragments((16, 8, 64), "e2m1", "f32", sparse=True) | SELECTION | {"multiplicandBPtxType": "e4m3", "orderedMetadata": True}, "row.col.kind.f8f6f4.f32.e2m1.e4m3.f32("),
        ("2026-11", "sparse.compress", {"spDesc": "i32", "data": "vector<8xi8>", "idxSize": 2, "metadata": "vector<1xi32>", "compressed_data": "vector<4xi8>"}, "spcompress.i32.v4i8.v8i8(<8 x i8> %2, i32 %1, i32 2, i32 4)"),
    ],
)  # fmt: skip
def test_later_versions_call_their_own_intrinsics(version, name, fields, expected):
    assert expected in llvm_text(function(version, name, fields), version)


@pytest.mark.parametrize(
    ("name", "fields", "reason"),
    [
        ("mma.sync", fragments((16, 8, 8), "f16", "f32") | LAYOUTS | {"multiplicandBPtxType": "f32"}, "no instruction multiplies f16 by f32"),
        ("mma.sync", fragments((16, 8, 8), "bf16", "f32") | LAYOUTS | {"multiplicandBPtxType": "bf16", "intOverflowBehavior": "satfinite"}, "no instruction has this combination"),
        ("mma.block_scale", fragments((16, 8, 32), "e4m3", "f32") | BYTE_SCALES, "without the attribute 'multiplicandBPtxType'"),
        ("mma.block_scale", fragments((16, 8, 32), "e4m3", "f16") | BYTE_SCALES | {"multiplicandBPtxType": "e4m3"}, "no instruction has this combination"),
        ("mma.sp.sync", fragments((16, 8, 32), "f16", "f32", sparse=True) | SELECTION | {"multiplicandBPtxType": "f16", "sparsitySelector": "2 : i32"}, "must be from 0 to 1, not 2"),
        ("tcgen05.mma", PRODUCT | {"scaleInputD": "i64"}, "must be a constant from 0 to 15"),
        ("tcgen05.mma", PRODUCT | {"scaleInputD": "1 : i64", "kind": "i8"}, "only the kinds f16 and tf32"),
        ("tcgen05.st", {"tmemAddr": TENSOR, "val": "vector<2xi32>", "offset": "1 : i64", "shape": "shape_32x32b"}, "only the shape 16x32bx2"),
        ("tcgen05.ld", {"tmemAddr": TENSOR, "res": "vector<[2]xi32>", "shape": "shape_32x32b"}, "of one dimension"),
        ("tcgen05.ld.red", REDUCTION | {"shape": "shape_16x64b"}, "only the shapes 32x32b and 16x32bx2"),
        ("tcgen05.ld.red", REDUCTION | {"shape": "shape_16x32bx2"}, "needs a constant offset"),
    ],
)  # fmt: skip
def test_a_valid_op_without_an_instruction_is_reported(name, fields, reason):
    ((_, message),) = problems_of(function("2026-08", name, fields), "2026-08")
    assert reason in message
