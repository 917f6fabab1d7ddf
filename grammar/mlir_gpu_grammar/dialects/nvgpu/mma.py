"""Rules for the matrix multiplications of a warp and of a warpgroup."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import rule
from ...ir.types import BF16, F16, F32, F64, DialectType, IntegerType, ShapedType, Type
from ...problems import Code
from ...syntax.shape import Shape

_WARP_SIZE = 32
_FP8 = ("f8E5M2", "f8E4M3FN")
_WGMMA_M = 64
_WGMMA_N = range(8, 257, 8)
_WGMMA_INTEGER_N = (8, 24, *range(16, 257, 16))
_WGMMA_TYPES = (  # what A and B may each hold, and what the accumulator may then
    (("f16",), ("f16", "f32")),
    (("bf16",), ("f16", "f32")),
    (("tf32",), ("f32",)),
    (_FP8, ("f16", "f32")),
    (("i16",), ("i32",)),
    (("i1",), ("i32",)),
)


def _kind(element: Type) -> str:
    """These rules ignore an integer's signedness."""
    return f"i{element.width}" if isinstance(element, IntegerType) else element.text


def _matrix(op: Shape, name: str) -> ShapedType:
    """The vector or memref itself, or the one that a descriptor or an accumulator stands for."""
    type_ = op.type(name)
    shaped = type_.parameters[0][1] if isinstance(type_, DialectType) else type_
    assert isinstance(shaped, ShapedType)
    return shaped


@rule("nvgpu.mma.sp.sync")
def _sparsity_selector(op: Shape) -> None:
    if op.value("sparsitySelector") not in (0, 1):
        raise op.error("sparsity selector should be 0 or 1", Code.ATTRIBUTE, "sparsitySelector")


def _tile_depth(op: Shape, element: Type) -> int:
    """The K of the 8 x 8 x K tile that the tensor cores multiply at once."""
    if element is F64:
        if op.has("sparseMetadata"):
            raise op.plain_error("f64 is not supported for sparse mode", Code.OPERAND, "matrixA")
        return 4
    fp8 = _FP8 if op.since("2026-08") else ()
    if _kind(element) not in ("i4", "i8", "f16", "bf16", "f32", *fp8):
        listed = "i4,i8,f16,bf16,tf32,f64" + ",f8E4M3FN,f8E5M2" * bool(fp8)
        raise op.plain_error(f"expected input data type ({listed}) supported by {op.name}", Code.OPERAND, "matrixA")
    return 128 // int(getattr(element, "width", 0))


@rule("nvgpu.mma.sync", "nvgpu.mma.sp.sync")
def _warp_mma(op: Shape) -> None:
    if len(op.value("mmaShape")) != 3:
        raise op.error("mmaShape must have exactly 3 elements", Code.ATTRIBUTE, "mmaShape")
    m, n, k = (size.value for size in op.value("mmaShape"))
    matrices = {letter: _matrix(op, f"matrix{letter}") for letter in "ABC"}
    element = matrices["A"].element
    depth = _tile_depth(op, element)
    for letter, matrix in matrices.items():
        if matrix.rank != 2:
            raise op.plain_error(f"matrix{letter} must be 2 dimensional vector", Code.OPERAND, f"matrix{letter}")
    sparsity = {"A": 2 if op.has("sparseMetadata") else 1, "B": 1, "C": 1}
    for letter, count in (("A", m * k), ("B", k * n), ("C", m * n)):
        if matrices[letter].element_count * _WARP_SIZE != count // sparsity[letter]:
            raise op.error(f"expected {count} warp-wide matrix {letter} elements", Code.OPERAND, f"matrix{letter}")
    if op.has("tf32Enabled") and element is not F32:
        raise op.error("expected tf32 tensor cores only for F32 operands", Code.ATTRIBUTE, "tf32Enabled")
    m, n, k = m // 8, n // 8, k // depth
    for letter, tiles, each in (("A", m * k, depth // 4), ("B", k * n, depth // 4), ("C", m * n, 2)):
        if matrices[letter].shape != (tiles // sparsity[letter], each):
            raise op.error(f"expected matrix {letter} to be shaped ({tiles} x {each})", Code.OPERAND, f"matrix{letter}")


def _allows_n(n: int, element: Type) -> bool:
    if isa(element, "bf16", "f16", "f32", "tf32", *_FP8):
        return n in _WGMMA_N
    return _kind(element) in ("i8", "i1") and n in _WGMMA_INTEGER_N


@rule("nvgpu.warpgroup.mma")
def _warpgroup_mma(op: Shape) -> None:
    if op.has("transposeA") and not op.has("transposeB"):
        message = "supports non-transpose A (Row Major) and transpose B (Column Major) for the time being "
        raise op.error(message, Code.ATTRIBUTE, "transposeA")
    a, b, c, d = (_matrix(op, name) for name in ("descriptorA", "descriptorB", "matrixC", "matrixD"))
    if c is not d:
        raise op.error("type of matrix C and matrix D must be the same", Code.TYPE_MISMATCH, "matrixC")
    if {a.rank, b.rank, c.rank} != {2}:
        raise op.error("has matrices A, B, C and D, they must be 2 dimensional", Code.OPERAND)
    for first, second, message, at in (
        (a.shape[1], b.shape[0], "2nd dim matrix-A ({})!= 1st dim matrix-B ({} )", "descriptorB"),
        (a.shape[0], c.shape[0], "1st dim matrix-A ( {} )!= 1st dim matrix-C ( {} )", "matrixC"),
        (b.shape[1], c.shape[1], "2nd dim matrix-B ( {} ) != 2nd dim matrix-C ( {} )", "matrixC"),
    ):
        if first != second:
            raise op.error(message.format(first, second), Code.TYPE_MISMATCH, at)
    product, factors = f"'{c.element}' += '{a.element}' * '{b.element}'", {_kind(a.element), _kind(b.element)}
    if not any(factors.issubset(inputs) and _kind(c.element) in sums for inputs, sums in _WGMMA_TYPES):
        raise op.error(f"{product}, it is not supported.", Code.TYPE_MISMATCH)
    if not _allows_n(b.shape[1], a.element):
        raise op.error(
            f"has input type '{b}' n is set to {b.shape[1]}, it is not supported", Code.OPERAND, "descriptorB"
        )
    if c.element is not F32 and a.element not in (F16, BF16):
        raise op.error(f"hit a limitation: {product}, it is not supported yet", Code.TYPE_MISMATCH)


def _rows_and_columns(op: Shape, name: str) -> tuple[int, ...]:
    """MLIR asserts on a lower rank, so the message is ours."""
    matrix = _matrix(op, name)
    if matrix.rank < 2:
        raise op.error(f"expected a matrix with 2 dimensions, but got '{matrix}'", at=name)
    return matrix.shape[:2]


@rule("nvgpu.warpgroup.mma.store")
def _store_accumulator(op: Shape) -> None:
    result = _matrix(op, "matrixD")
    if result.element is not F32:
        raise op.error("hit a limitation: only f32 results for the time being", Code.OPERAND, "matrixD")
    rows, columns = _rows_and_columns(op, "dstMemref")
    if _rows_and_columns(op, "matrixD") != (rows, columns):
        raise op.error(
            f"results ['{result}'][{result.shape[1]}] values. However, destination memref[{rows}][{columns}]  "
            "does not have same size as results",
            Code.TYPE_MISMATCH,
            "dstMemref",
        )


@rule("nvgpu.warpgroup.mma.init.accumulator")
def _init_accumulator(op: Shape) -> None:
    fragments, (m, n) = _matrix(op, "matrixC"), _rows_and_columns(op, "matrixC")
    if m % _WGMMA_M or not _allows_n(n, fragments.element):
        raise op.error(
            f"has type '{fragments}'. It does not fit into warp-group level (wgmma) matrix multiplication instruction "
            "(or not supported yet)",
            Code.RESULT,
        )
