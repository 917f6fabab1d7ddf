"""The syntax and rules of NVVM's matrix ops."""

import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.printing.files import print_document
from snippets import check, errors_in, in_function

H2, TMEM = "vector<2xf16>", "!llvm.ptr<6>"


def struct(element, size):
    return f"!llvm.struct<({', '.join([element] * size)})>"


ARGUMENTS = (
    f"%b: i1, %s: i16, %i: i32, %l: i64, %f: f32, %d: f64, %h: {H2}, %p: !llvm.ptr<3>, %t: {TMEM}, "
    f"%v: vector<4xi32>, %bytes: vector<8xi8>, %acc: {struct('f32', 4)}"
)
F32X4 = struct("f32", 4)

# Up to 2026-08, attributes are in the dictionary.
DENSE = (
    "%r = nvvm.mma.sync A[%h, %h]  B[%h]  C[%f, %f, %f, %f]  {layoutA = #nvvm.mma_layout<row>, "
    f"layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>}} : ({H2}, {H2}, f32) -> {F32X4}"
)
SPARSE = (
    "%r = nvvm.mma.sp.sync A[%i, %i] B[%i, %i] C[%f, %f, %f, %f] sparseMetadata[%i] selector[%i] "
    "{multiplicandAPtxType = #nvvm.mma_type<bf16>, multiplicandBPtxType = #nvvm.mma_type<bf16>, "
    f"shape = #nvvm.shape<m = 16, n = 8, k = 16>}} : (i32, i32, f32) -> {F32X4}"
)
TENSOR_LOAD = "%r = nvvm.tcgen05.ld %t {shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : vector<1xi32>"
REDUCING_LOAD = (
    "%r:2 = nvvm.tcgen05.ld.red min %t {abs, shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : vector<2xf32>, f32"
)
WGMMA = (
    "%r = nvvm.wgmma.mma_async %l, %l, %acc, <m = 64, n = 8, k = 16>, D[<f32>, <one>], A[<f16>, <neg>, <col>], "
    f"B[<f16>, <one>, <col>] : {F32X4} -> {F32X4}"
)

# From 2026-11, they have keywords.
KEYED = (
    "%r = nvvm.mma.sync A[%i]  B[%i]  C[%i, %i]  shape = <m = 8, n = 8, k = 16>, int_overflow = wrapped, "
    "layout_a = row, layout_b = col, multiplicand_a_ptx_type = s8, multiplicand_b_ptx_type = s8 {note} "
    f": (i32, i32, i32) -> {struct('i32', 2)}"
)
SCALED = (
    "%r = nvvm.mma.sp.block_scale A[%i] B[%i] C[%f] sparseMetadata[%i] selector[%i] scaleA[%i, %s, %s] "
    "scaleB[%i, %s, %s] shape = <m = 16, n = 8, k = 128>, multiplicand_a_ptx_type = e2m1, "
    "multiplicand_b_ptx_type = e2m1, ordered_metadata, scale_vec_size = x2, block_scale_format = ue8m0, kind = mxf4 "
    f": (i32, i32, f32) -> {F32X4}"
)
WMMA_LOAD = (
    "%r = nvvm.wmma.load %p, %i, m = 32, n = 8, k = 16, layout = <row>, element_type = <s8>, fragment = a "
    f": (!llvm.ptr<3>) -> {struct('i32', 4)}"
)
WMMA_STORE = (
    "nvvm.wmma.store %p, %i, %d, %d m = 8, n = 8, k = 4, layout = <row>, element_type = <f64> : !llvm.ptr<3>, f64, f64"
)
WMMA = (
    "%r = nvvm.wmma.mma %d, %d, %d, %d m = 8, n = 8, k = 4, layout_a = <row>, layout_b = <col>, "
    f"element_type_a = <f64>, element_type_b = <f64> : (f64, f64, f64, f64) -> {struct('f64', 2)}"
)
LDMATRIX = (
    "%r = nvvm.ldmatrix %p, num = 1, layout = <col>, shape = <m = 16, n = 16>, element_type = <b8> "
    f": (!llvm.ptr<3>) -> {struct('i32', 2)}"
)
STMATRIX = "nvvm.stmatrix %p, %i layout = <col>, shape = <m = 16, n = 8>, element_type = <b8> : !llvm.ptr<3>, i32"
MOVMATRIX = "%r = nvvm.movmatrix %i, shape = <m = 8, n = 8>, element_type = <b16> : i32"
ALLOC = "nvvm.tcgen05.alloc %p, %i, group = <cta_2> exclusive = true : !llvm.ptr<3>, i32"
COPY = "nvvm.tcgen05.cp %t, %l, shape = shape_32x128b group = <cta_2> multicast = warpx4"
TENSOR_STORE = "nvvm.tcgen05.st %t, %v unpack shape = shape_16x256b : vector<4xi32>"
TENSOR_MMA = (
    "nvvm.tcgen05.mma %t, %t, %l, %i, %b mask = %v, kind = ti16, cta_group = <cta_1> collector_a = lastuse a_shift "
    f": ({TMEM}, {TMEM}, i64, i32, i1, vector<4xi32>)"
)
TENSOR_SCALED = (
    "nvvm.tcgen05.mma.block_scale %t, %l, %l, %i, %b, %t, %t, kind = mxf4nvf4, cta_group = <cta_1> "
    f"block_scale = block16 : ({TMEM}, i64, i64, i32, i1, {TMEM}, {TMEM})"
)
DECOMPRESSING = (
    "nvvm.tcgen05.mma.decompress_b %t, %l, %l, %i, %b, %t, mask = %v cta_group = <cta_1> collector_b = use "
    f": ({TMEM}, i64, i64, i32, i1, {TMEM}, vector<4xi32>)"
)
COMPRESS = "%r:2 = nvvm.sparse.compress %i, %bytes idx_size = 2 : i32, vector<8xi8> -> i32, vector<4xi8>"
DECOMPRESS = "%r = nvvm.sparse.decompress %i, %bytes idx_size = 4 num_tgt = 8 : i32, vector<8xi8> -> vector<32xi8>"

# Each valid op has its version, and mistakes: some of its text, what replaces that, and part of the message.
OPS = {
    DENSE: (
        "22",
        ("k = 8", "k = 4", "unimplemented variant for MMA shape <16, 8, 4>"),
        ("B[%h]", "B[%h, %h]", f"B operands; expected one of 1x{H2} but got {H2}, {H2}"),
        (F32X4, struct(H2, 2), "ctype does not match dtype"),
        (F32X4, struct("f32", 2), "Could not match allowed types for the result"),
        ("<row>", "<col>", "for shape <16, 8, 8> with element types f16 and f16. Only m8n8k4"),
        (", f32) ->", ") ->", "expected one type for each operand segment but got 2 types"),
    ),
    SPARSE: (
        "22",
        ("multiplicandAPtxType = #nvvm.mma_type<bf16>, ", "", "not provided explicitly and cannot be inferred"),
        ("<bf16>", "<b1>", "invalid shape or multiplicand type: b1"),
        ("k = 16", "k = 32", "A operands; expected one of 4xi32 but got i32, i32"),
        ("selector", "select", "expected 'selector'"),
    ),
    TENSOR_LOAD: (
        "2026-08",
        ("32x32b", "16x32bx2", "shape 16x32bx2 requires offset argument"),
        ("%t", "%t, %l", "offset argument is only supported for shape 16x32bx2"),
        ("32x32b", "16x128b", "invalid result type length 1 for shape shape_16x128b in tcgen05.ld Op"),
    ),
    REDUCING_LOAD: (
        "2026-08",
        ("min", "add", "only min and max"),
        (", f32", ", i32", "type of reduction value and element type"),
        ("f32", "i32", "abs or nan is only applicable for f32"),
    ),
    WGMMA: (
        "2026-11",
        ("D[<f32>", "D[<tf32>", "does not support the given output type tf32"),
        ("D[<f32>", "D[<s32>", "scaleA and scaleB cannot be neg"),
        ("B[<f16>", "B[<bf16>", "f32 += f16 * bf16, it is not supported."),
        ("m = 64", "m = 32", "shape 'm' must be 64"),
        ("k = 16", "k = 8", "shape 'k' must be 16 for input type f16"),
        ("n = 8", "n = 12", "n is set to 12"),
        ("n = 8", "n = 16", "results 8, however output struct has 4 elements"),
        ("<one>]", "<one>, <satfinite>]", "can be only used with s32 accumulator"),
    ),
    KEYED: (
        "2026-11",
        ("int_overflow = wrapped, ", "", "op requires intOverflowBehavior attribute"),
        ("layout_a = row, ", "", "missing required property 'layoutA'"),
        ("layout_a", "layout_b", "duplicate property 'layoutB'"),
        ("layout_a", "kind", "unknown MMA property 'kind'"),
        ("wrapped", "clamped", "unknown enum value 'clamped'"),
        ("note", "b1Op", "inherent property 'b1Op' must be spelled directly"),
    ),
    SCALED: (
        "2026-11",
        ("k = 128", "k = 32", "unsupported Geom for sparse mma with block scaling"),
        ("k = 128", "k = 64", "unsupported Kind, ScaleVecSize and BlockScaleFormat attributes for mma.m16n8k64"),
        ("e2m1", "e4m3", "unsupported MMATypes attribute for mma.m16n8k128"),
        ("x2", "x4", "unsupported ScaleVecSize attribute for mma.m16n8k128.mxf4"),
        ("ue8m0, kind = mxf4", "ue4m3, kind = mxf4nvf4", "attributes for mma.m16n8k128.mxf4nvf4"),
        ("%s, %s]", "%s]", "got 2 operands and 3 types"),
    ),
    WMMA_LOAD: (
        "2026-11",
        ("fragment = a", "fragment = b", "a structure of 1 elements of type 'i32'"),
        ("fragment = a", "fragment = c", "invalid attribute combination"),
    ),
    WMMA_STORE: ("2026-11", ("%d, %d m = 8", "%d, %d m = 16", "invalid attribute combination")),
    WMMA: ("2026-11", ("element_type_b = <f64>", "element_type_b = <f32>", "invalid attribute combination")),
    LDMATRIX: (
        "2026-11",
        ("num = 1", "num = 4", "expected num attribute to be 1 or 2 for 16x16 matrix"),
        ("num = 1", "num = 2", "a structure of 4 elements of type i32"),
        ("<col>", "<row>", "expected layout to be col for 16x16 matrix"),
        ("<b8>", "<b16>", "to be b8, b8x16.b4x16_p64 or b8x16.b6x16_p32 for 16x16 matrix"),
    ),
    STMATRIX: ("2026-11", ("m = 16", "m = 8", "to be B16 for 8x8 matrix"), ("<col>", "<row>", "layout to be col")),
    MOVMATRIX: ("2026-11", ("<b16>", "<b16>, layout = <row>", "expected layout to be col")),
    ALLOC: ("2026-11", (", group = <cta_2> exclusive = true", " {isExclusive = true}", "inherent attribute")),
    COPY: (
        "2026-11",
        ("32x128b", "64x128b", "Shape 64x128b requires multicast warpx2_01_23 or warpx2_02_13"),
        ("32x128b", "4x256b", "Invalid multicast type"),
    ),
    TENSOR_STORE: ("2026-11", ("16x256b", "16x32bx2", "requires offset argument")),
    TENSOR_MMA: (
        "2026-11",
        ("cta_1", "cta_2", "Disable Output Lane of length 4 is incompatible"),
        ("lastuse", "fill", "Cannot use collector buffer operation fill or use with ashift"),
        ("ti16", "mxf4", "whose value is one of {f16, tf32, f8f6f4, i8, ti16}"),
    ),
    TENSOR_SCALED: (
        "2026-11",
        ("block16", "default", "mxf4nvf4 requires block scale attribute"),
        ("mxf4nvf4", "mxf4", "mxf4 kind does not support block16 attribute"),
    ),
    DECOMPRESSING: ("2026-11", ("cta_1", "cta_2", "op Disable Output Lane of length 4")),
    COMPRESS: (
        "2026-11",
        ("<4xi8>", "<4xi16>", "to have the same element type"),
        ("<4xi8>", "<2xi8>", "half as many elements as data"),
        ("-> i32", "-> vector<2xi32>", "expects metadata to occupy 1 32-bit register(s)"),
    ),
    DECOMPRESS: (
        "2026-11",
        ("<32xi8>", "<24xi8>", "where repFactor is a power of two"),
        ("<32xi8>", "<8xi8>", "compressed data has 8 elements for 1 group(s) of 8 elements"),
        ("idx_size = 4", "idx_size = 2", "expects num_tgt to be at most 4 if idx_size is 2"),
    ),
}
MISTAKES = [(op, version, *mistake) for op, (version, *mistakes) in OPS.items() for mistake in mistakes]


def errors(op, version):
    return errors_in(in_function(op, ARGUMENTS), version)


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.partition("nvvm.")[2].split()[0])
def test_an_op_prints_as_written_after_a_trip_through_its_generic_form(op):
    version = OPS[op][0]
    assert errors(op, version) == []
    generic = print_document(Document(in_function(op, ARGUMENTS), version), generic=True)
    assert '"nvvm.' in generic
    assert f"  {op}\n" in print_document(Document(generic, version))


@pytest.mark.parametrize(("op", "version", "right", "wrong", "message"), MISTAKES, ids=[case[-1] for case in MISTAKES])
def test_a_mistake_gives_one_error(op, version, right, wrong, message):
    [error] = errors(op.replace(right, wrong), version)
    assert message in error


@pytest.mark.parametrize(
    ("op", "valid_in"),
    [
        (TENSOR_LOAD, ["2026-08"]),
        (TENSOR_LOAD.replace("vector<1xi32>", "i32"), ["22"]),
        (WGMMA.replace("<f16>", "<bf16>").replace("D[<f32>", "D[<f16>").replace("n = 8", "n = 16"), ["22", "2026-08"]),
        (DENSE, ["22", "2026-08"]),
        (KEYED, ["2026-11"]),
    ],
)
def test_versions_differ(op, valid_in):
    assert [version for version in VERSIONS if not errors(op, version)] == valid_in


def test_an_error_points_at_the_property_at_fault():
    body = """
        nvvm.tcgen05.cp %t, %l, shape = shape_4x256b multicast = warpx4
        //                                                       ^^^^^^ invalid-op: Invalid multicast type
    """
    check(in_function(body, ARGUMENTS), "2026-11")


@pytest.mark.parametrize(("chip", "supported"), [("sm_100a", False), ("sm_103f", True), ("sm_110a", True)])
def test_a_reducing_load_needs_a_late_chip(chip, supported):
    module = f'gpu.module @m [#nvvm.target<chip = "{chip}">] {{\n{in_function(REDUCING_LOAD, ARGUMENTS)}}}'
    assert errors_in(module, "2026-08") == [f"'nvvm.tcgen05.ld.red' op is not supported on {chip}"] * (not supported)


def test_a_fragment_that_the_custom_form_cannot_spell_prints_in_generic_form():
    printed = print_document(Document(in_function(SCALED.replace("B[%i] ", "B[] "), ARGUMENTS), "2026-11"))
    assert '"nvvm.mma.sp.block_scale"' in printed
    assert errors_in(printed, "2026-11") == []
