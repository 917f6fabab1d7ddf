import re

import pytest

from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import check, errors_in

# In an op, `$name` is a value's type.
VALUES = {
    "x": "index",
    "i": "i32",
    "l": "i64",
    "wide": "i128",
    "f": "f32",
    "d": "f64",
    "h2": "vector<2xf16>",
    "h4": "vector<4xf16>",
    "h8": "vector<8xf16>",
    "h16": "vector<16xf16>",
    "f4": "vector<4xf32>",
    "f8": "vector<8xf32>",
    "d4": "vector<4xf64>",
    "b4": "vector<4xi8>",
    "s2": "vector<2xi16>",
    "i4": "vector<4xi32>",
    "fp8": "vector<64xf8E5M2>",
    "fp4": "vector<8xf4E2M1FN>",
    "e8": "vector<4xf8E8M0FNU>",
    "e4": "vector<4xf8E4M3FN>",
    "plain": "memref<8xf16>",
    "global": "memref<8xf16, 1>",
    "lds": "memref<8xf16, #gpu.address_space<workgroup>>",
    "gaps": "memref<8xf16, strided<[2]>, 3>",
    "shifted": "memref<8xf16, strided<[1], offset: ?>>",
    "fat": "memref<8xf16, #amdgpu.address_space<fat_raw_buffer>>",
    "base": "!amdgpu.tdm_base<f16>",
    "barrier": "memref<!amdgpu.ds_barrier_state, 3>",
    "stray": "memref<!amdgpu.ds_barrier_state, 1>",
}
SPARSE = "%r = amdgpu.sparse_mfma 16x16x32 %h4 * %h8 + %f4 sparse({}) {}: $h4, $h8, $f4"
DESCRIPTOR = (
    "%r = amdgpu.make_dma_descriptor %base globalSize [%x, 4] globalStride {} : $base -> !amdgpu.tdm_descriptor"
)
SCALED = (
    "%r = amdgpu.scaled_wmma 16x16x128 (%{0} * %fp8) * (%e8 * %fp8) + %f8 "
    "a_first_scale_lane = 0 b_first_scale_lane = 16 : ${0}, $fp8, $e8, $fp8, $f8"
)

VALID = [
    ("22", "%r = amdgpu.mfma 16x16x16 %h4 * %h4 + %f4 blgp = none : $h4, $h4, $f4"),
    ("22", "%r = amdgpu.fat_raw_buffer_cast %shifted resetOffset : $shifted to $fat"),
    ("22", "%r = amdgpu.make_dma_base %plain[%x], %lds[%x] : $plain, $lds -> $base"),
    ("22", DESCRIPTOR.format("[4, 1] sharedSize [2, %x]")),
    ("22", "amdgpu.sched_barrier allow = <valu|salu>"),
    ("2026-08", "amdgpu.sched_barrier allow = valu|ldsdma"),
    ("2026-08", "amdgpu.gather_to_lds async %fat[%x], %lds[%x] : f32, $fat, $lds"),
    ("2026-08", "%r = amdgpu.transpose_load %lds[%x] : $lds -> $h8"),
    ("2026-08", "amdgpu.global_prefetch %global[%l] NT_HT SE speculative : $global"),
    ("2026-08", "amdgpu.ds_barrier_init %barrier[], %i : $barrier, i32"),
    ("2026-08", "%r = amdgpu.dot %b4 * %b4 + %i {clamp, unsignedA} : $b4, $b4, i32"),
    ("2026-08", "%r = amdgpu.sparse_wmma 16x16x32 %h8 * %h16 + %f8 sparse(%b4 : $b4) : $h8, $h16, $f8"),
    ("2026-11", "%r = amdgpu.mfma blocks(16) 4x4x1 %f * %f + %f4 abid(1) blgp(bcast_first_32) cbsz(1) : $f, $f, $f4"),
    ("2026-11", "%r = amdgpu.raw_buffer_load boundsCheck(true) %plain[%i] sgprOffset(%i) : $plain, i32 -> f16"),
    ("2026-11", "%r = amdgpu.dpp %i %i row_shl(1 : i32) bank_mask(2) bound_ctrl(true) : i32"),
    ("2026-11", SCALED.format("e8")),
]

INVALID = [
    ("22", "%r = amdgpu.mfma 16x16 %f * %f + %f4 blgp = none : $f, $f, $f4", "expected 3 dimensions in MNK"),
    ("22", "%r = amdgpu.mfma 16x16x4 %f * %h4 + %f4 blgp = none : $f, $h4, $f4", "types to match exactly"),
    ("22", "%r = amdgpu.mfma 16x16x8 %f * %f + %f4 blgp = none : $f, $f, $f4", "expected 2 source values"),
    ("22", "%r = amdgpu.mfma 16x16x4 %d * %d + %d4 blgp = bcast_first_32 : $d, $d, $d4", "permuting lanes of B"),
    ("2026-11", "%r = amdgpu.mfma 16x16x4 %f * %f + %f4 abid(2) cbsz(1) : $f, $f, $f4", "below 2 ** cbsz"),
    ("2026-11", "%r = amdgpu.mfma 16x16x4 %f * %f + %f4 negateC : $f, $f, $f4", "negation flags only available"),
    ("22", SPARSE.format("%s2 : $s2", ""), "expected vector<4xi8> sparse indices for 16-bit source data"),
    ("2026-08", SPARSE.format("%b4 : $b4", "{abid = 4 : i32} "), "ABID must be in [0, 3] for this variant"),
    ("22", "%r = amdgpu.wmma 16x16x16 %h4 * %h8 + %f4 : $h4, $h8, $f4", "source vectors have different lengths"),
    ("22", "%r = amdgpu.wmma 16x16x16 %h4 * %h4 + %i4 : $h4, $h4, $i4", "expected int sources with int destination"),
    ("2026-11", SCALED.format("e4"), "invalid combination of matrix and scale types: sourceA='f8E5M2'"),
    ("2026-08", "%r = amdgpu.sparse_wmma 16x16x32 %h8 * %h8 + %f8 sparse(%b4 : $b4) : $h8, $h8, $f8", "double"),
    ("2026-08", "%r = amdgpu.dot %h2 * %h2 + %i : $h2, $h2, i32", "expected f32 or f16 accumulator for f16 sources"),
    ("2026-11", "%r = amdgpu.dot %s2 * %s2 + %i unsignedB : $s2, $s2, i32", "mixed-sign dot is not supported"),
    ("22", "%r = amdgpu.raw_buffer_load %lds[%i] : $lds, i32 -> f16", "Buffer ops must operate on a memref in global"),
    ("22", "%r = amdgpu.raw_buffer_load %plain[] : $plain -> f16", "Expected 1 indices to memref"),
    ("2026-08", "%r = amdgpu.raw_buffer_load %plain[] : $plain -> f16", "expected 1 buffer indices, got 0"),
    ("22", "%r = amdgpu.fat_raw_buffer_cast %shifted : $shifted to $fat", "expected result type to be"),
    ("22", "amdgpu.gather_to_lds %plain[%x], %gaps[%x] : f32, $plain, $gaps", "inner most dim must be contiguous"),
    ("22", "amdgpu.gather_to_lds %plain[%x], %lds[%x] : f64, $plain, $lds", "type size must be 8, 16, 32, 96"),
    ("2026-08", "amdgpu.global_load_async_to_lds %plain[%x], %lds[%x] : f32, $plain, $lds", "must be global"),
    ("22", "%r = amdgpu.transpose_load %lds[%x] : $lds -> $h8", "expected num of elements: 4"),
    ("2026-08", "amdgpu.global_prefetch %global[%l] RT_NT SE : $global", "only in the speculative mode"),
    ("2026-08", "%r = amdgpu.make_dma_base %plain[%x], %lds[%x] : $plain, $lds -> $base", "global address space"),
    ("22", DESCRIPTOR.format("[4, %x] sharedSize [2, 2]"), "strides for the innermost dimension must be 1."),
    ("22", DESCRIPTOR.format("[4, 1] sharedSize [2]"), "tensor must have same rank as tile."),
    ("22", '%r = "other.op"() : () -> !amdgpu.tdm_gather_base<f32, i8>', "index type must be i16 or i32"),
    ("2026-08", "amdgpu.ds_async_barrier_arrive %stray[] : $stray", "barrier must be in workgroup (LDS) memory"),
    ("22", "%r = amdgpu.dpp %wide %wide row_mirror : $wide", "larger than 64 bits are not supported"),
    ("22", "%r = amdgpu.dpp %i %i quad_perm([0, 1, 2, 4]) : i32", "must be in the range [0, 3]"),
    ("22", "%r = amdgpu.dpp %i %i row_ror : i32", "Attribute 'row_ror' value not specified"),
    ("22", "%r = amdgpu.permlane_swap %i 8 : i32", "row_length attribute must either be 16 or 32."),
    ("22", "%r = amdgpu.packed_trunc_2xfp8 %f, %f into %e4[word 0] : f32 to vector<4xf8E5M2> into $e4", "existing"),
    (
        "22",
        "%r = amdgpu.scaled_ext_packed_matrix %fp4 scale(%e8) blockSize(32) firstScaleLane(0) firstScaleByte(1) "
        ": $fp4, $e8 -> $h8",
        "blockSize of 32 can only have firstScaleByte be 0 or 2",
    ),
]


def with_types(op):
    return re.sub(r"\$(\w+)", lambda name: VALUES[name[1]], op)


def function_with(op):
    arguments = ", ".join(f"%{name}: {type_}" for name, type_ in VALUES.items() if re.search(rf"%{name}\b", op))
    return f"func.func @f({arguments}) {{\n  {with_types(op)}\n  return\n}}\n"


@pytest.mark.parametrize(("version", "op"), VALID)
def test_an_op_prints_as_written_from_either_form(version, op):
    assert errors_in(function_with(op), version) == []
    generic = print_document(Document(function_with(op), version), generic=True)
    assert f" {with_types(op)}\n" in print_document(Document(generic, version))


@pytest.mark.parametrize(("version", "op", "message"), INVALID)
def test_an_invalid_op_gets_one_error(version, op, message):
    (error,) = errors_in(function_with(op), version)
    assert message in error


def test_the_memref_in_the_wrong_space_is_marked():
    check("""
        func.func @f(%src: memref<f32, 1>, %dst: memref<f32, 5>) {
          amdgpu.gather_to_lds %src[], %dst[] : f32, memref<f32, 1>, memref<f32, 5>
          //                           ^^^^ operand: destination memory address space must be Workgroup
          return
        }
    """)
