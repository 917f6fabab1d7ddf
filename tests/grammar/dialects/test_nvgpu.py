import pytest

from mlir_gpu_grammar.catalog import VERSIONS
from snippets import errors_in


def generic(name, operands, result="", properties=""):
    """A function around one op in generic form, which all versions share."""
    arguments = ", ".join(f"%a{at}: {type_}" for at, type_ in enumerate(operands))
    uses = ", ".join(f"%a{at}" for at in range(len(operands)))
    op = f'"nvgpu.{name}"({uses}) {properties and f"<{{{properties}}}>"} : ({", ".join(operands)}) -> ({result})'
    return f"func.func @f({arguments}) {{\n  {op}\n  return\n}}"


def copy(source="memref<8xf32>", destination="memref<8xf32, 3>", elements=4, flags=""):
    properties = f"{flags}dstElements = {elements} : index, operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>"
    operands = [destination, "index", source, "index"]
    return generic("device_async_copy", operands, "!nvgpu.device.async.token", properties)


def ldmatrix(result, source="memref<8xf16, 3>", transpose="false"):
    return generic("ldmatrix", [source, "index"], f"vector<{result}>", f"numTiles = 4 : i32, transpose = {transpose}")


def mma(a="4x2xf16", b="2x2xf16", c="2x2xf32", shape="16, 8, 16", flags="", sparse=False):
    operands = [f"vector<{each}>" for each in (a, b, c, "2xi16")[: 3 + sparse]]
    return generic("mma.sp.sync" if sparse else "mma.sync", operands, operands[2], f"mmaShape = [{shape}]{flags}")


def tma_store(box="8x32xf32, 3", buffer=None, swizzle="none", coordinates=2):
    options = f"swizzle = {swizzle}, l2promo = none, oob = zero, interleave = none"
    operands = [f"memref<{buffer or box}>", f"!nvgpu.tensormap.descriptor<tensor = memref<{box}>, {options}>"]
    sizes = f"operandSegmentSizes = array<i32: 1, 1, {coordinates}, 0>"
    return generic("tma.async.store", operands + ["index"] * coordinates, "", sizes)


def accumulator(shape):
    return f"!nvgpu.warpgroup.accumulator<fragmented = vector<{shape}>>"


def wgmma(a="64x16xf16", b="16x8xf16", c="64x8xf32", flags=""):
    descriptors = [f"!nvgpu.warpgroup.descriptor<tensor = memref<{each}, 3>>" for each in (a, b)]
    return generic("warpgroup.mma", [*descriptors, accumulator(c)], accumulator(c), flags)


def convert(name, source, result, rounding="rn", random_bits=False):
    return generic(name, [source] + ["i32"] * random_bits, result, f"rnd = #nvvm.fp_rnd_mode<{rounding}>")


def custom(op):
    return f"func.func @f(%v: vector<4xf32>, %t: !nvgpu.device.async.token) {{\n  {op}\n  return\n}}"


VALID = [
    copy(flags="bypassL1, "),
    copy(destination="memref<8xf32, #gpu.address_space<workgroup>>", elements=1),
    ldmatrix("4x2xf16", transpose="true"),
    mma(),
    mma("1x1xf64", "1x1xf64", "1x2xf64", "8, 8, 4"),
    mma("2x2xf16", sparse=True),
    tma_store(swizzle="swizzle_128b"),
    wgmma(),
    generic("warpgroup.mma.store", [accumulator("64x8xf32"), "memref<64x8xf32>"]),
]

INVALID = [
    (copy(source="memref<8xf32, strided<[2]>>"), "source memref most minor dim must have unit stride"),
    (copy(destination="memref<8xf32>"), "destination memref must have a memory space attribute of IntegerAttr(3)"),
    (copy(source="memref<8x8xf32>"), "expected 2 source indices, got 1"),
    (copy(elements=3), "Requested copy elements is 3 with width 32. But copy elements could be one of 1, 2, 4."),
    (copy(elements=2, flags="bypassL1, "), "Unset bypassL1, or set destination element to 4"),
    (ldmatrix("4x1xf32", "memref<8xf32, 3>", "true"), "transpose works only at 16b granularity"),
    (ldmatrix("4x1xf16"), "expected vector register shape[1] = 2"),
    (ldmatrix("2x2xf16"), "expected vector register shape[0] and numTiles to match"),
    (mma(shape="16, 8"), "mmaShape must have exactly 3 elements"),
    (mma("4x2xi16", "2x2xi16"), "expected input data type"),
    (mma(b="4x2xf16"), "expected 128 warp-wide matrix B elements"),
    (mma(a="2x4xf16"), "expected matrix A to be shaped (4 x 2)"),
    (mma(flags=", tf32Enabled"), "expected tf32 tensor cores only for F32 operands"),
    (mma(flags=", sparsitySelector = 2 : i32", sparse=True), "sparsity selector should be 0 or 1"),
    (tma_store("8x32xf32"), "the tensor map descriptor has incorrect address space"),
    (tma_store("8x512xf32, 3"), "must have dimensions between 1 and 256 but it is 512"),
    (tma_store(swizzle="swizzle_32b"), "must have last dimension of 32 bytes but it is 128 bytes"),
    (tma_store(buffer="4x32xf32, 3"), "memref and tensor map shapes mismatch"),
    (tma_store("8x3xf32, 3"), "must be a multiple of 16"),
    (tma_store(coordinates=1), "number of coordinates do not match"),
    (wgmma(flags="transposeA"), "supports non-transpose A"),
    (wgmma(a="64x8xf16"), "2nd dim matrix-A (8)!= 1st dim matrix-B (16 )"),
    (wgmma(a="64x16xbf16"), "'f32' += 'bf16' * 'f16', it is not supported."),
    (wgmma(b="16x4xf16", c="64x4xf32"), "n is set to 4, it is not supported"),
    (generic("warpgroup.mma.store", [accumulator("64x8xf32"), "memref<64x4xf32>"]), "does not have same size"),
    (generic("warpgroup.mma.init.accumulator", [], accumulator("32x8xf32")), "does not fit into warp-group level"),
    (convert("truncf", "f16", "f32"), "result type 'f32' must be narrower than operand type 'f16'"),
    (convert("truncf", "f32", "vector<1xf16>"), "must both be scalars or both be vectors"),
    (convert("truncf", "f32", "f8E8M0FNU"), "expects RZ or RP rounding mode when result type is e8m0"),
    (convert("truncf", "f32", "f16", "rs"), "random_bits operand is required with RS rounding"),
    (convert("truncf", "f32", "f16", random_bits=True), "random_bits can only be used with RS rounding mode"),
    (convert("truncf", "f32", "bf16", "rp"), "expects RN or RZ rounding mode for f32 to f16/bf16"),
    (convert("extf", "f8E8M0FNU", "f16"), "expects bf16 or f32 output type when input type is e8m0."),
    (convert("extf", "f16", "f32", "rz"), "expects RN rounding mode, but got #nvvm.fp_rnd_mode<rz>"),
]

BY_VERSION = [  # each with the versions that accept it
    (custom("%0 = nvgpu.rcp %v {rounding = approx, ftz} : vector<4xf32>"), VERSIONS[:1]),
    (custom("%0 = nvgpu.rcp %v {approx = true, ftz = true} : vector<4xf32>"), VERSIONS[1:2]),
    (custom("%0 = nvgpu.rcp %v <approx = true, ftz = true> : vector<4xf32>"), VERSIONS[2:]),
    (custom("%0 = nvgpu.truncf %v <rnd = rz, sat = none> : vector<4xf32> to vector<4xf16>"), VERSIONS[2:]),
    (custom("nvgpu.device_async_wait %t {numGroups = 1 : i32}"), VERSIONS[:2]),
    (custom("nvgpu.device_async_wait %t numGroups = 1"), VERSIONS[2:]),
    (convert("truncf", "f32", "f16", "rs", random_bits=True), VERSIONS[1:]),
    (mma("4x4xf8E5M2", "2x4xf8E5M2", shape="16, 8, 32"), VERSIONS[1:]),
]


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("text", VALID)
def test_valid(text, version):
    assert errors_in(text, version) == []


@pytest.mark.parametrize(("text", "message"), INVALID, ids=[message for _, message in INVALID])
def test_invalid(text, message):
    (found,) = errors_in(text, "2026-08")
    assert message in found


@pytest.mark.parametrize(("text", "versions"), BY_VERSION)
def test_versions_that_accept(text, versions):
    assert tuple(version for version in VERSIONS if not errors_in(text, version)) == versions
