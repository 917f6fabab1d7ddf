"""A warpgroup's products of matrices in shared memory, and the accumulators that its 128 threads share.

A matrix lies as the TMA leaves it with the 128-byte swizzle: cut into panels whose lines are 128 bytes long, one panel
after another. The lines run along K, unless the op says that the matrix is transposed.
"""

from __future__ import annotations

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.ir.attributes import IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import F16, F32, I32, I64, INDEX, DialectType, ShapedType, Type, VectorType

from ....ir import LoweringError, Op, TooLargeError, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor
from ...types import DIALECT_TYPES
from .registers import nvvm_keyword

_THREADS = 128
_ROWS = 64  # of the accumulator, in one instruction
_DEPTH_BYTES = 32  # along K, in one instruction
_LINE_BYTES = 128
_UNIT_BITS = 4  # a descriptor counts in units of 16 bytes
_FIELD_MASK = (1 << 14) - 1
_FACTORS = {"f16": ("f16", 2), "bf16": ("bf16", 2), "tf32": ("tf32", 4), "f8E4M3FN": ("e4m3", 1), "f8E5M2": ("e5m2", 1)}
_REGISTERS: dict[Type, tuple[Type, int]] = {F32: (F32, 1), I32: (I32, 1), F16: (VectorType((2,), F16), 2)}


def _matrix(type_: Type) -> ShapedType:
    """The one that a descriptor, a tensor map or an accumulator stands for."""
    assert isinstance(type_, DialectType)
    matrix: ShapedType = type_["fragmented"] or type_["tensor"]
    return matrix


def _accumulator_type(accumulator: DialectType) -> StructType:
    """For every 64 rows, the registers that one thread has of them."""
    matrix = _matrix(accumulator)
    if matrix.element not in _REGISTERS or matrix.rank != 2 or matrix.shape[0] % _ROWS or matrix.shape[1] % 8:
        raise LoweringError(f"'{matrix}' is no matrix of f16, f32 or i32 that divides into tiles of {_ROWS} x 8")
    register, packed = _REGISTERS[matrix.element]
    if max(matrix.element_count, *matrix.shape) > limits.ELEMENTS:
        raise TooLargeError(limits.TOO_MANY_ELEMENTS)
    band = StructType((register,) * (_ROWS * matrix.shape[1] // _THREADS // packed))
    return StructType((band,) * (matrix.shape[0] // _ROWS))


DIALECT_TYPES["nvgpu.warpgroup.accumulator"] = _accumulator_type
DIALECT_TYPES["nvgpu.warpgroup.descriptor"] = lambda _: I64


def _with(converter: Converter, name: str, value: Value, number: int) -> Value:
    return converter.op(f"llvm.{name}", value, converter.constant(value.type, number))


@converts("nvgpu.warpgroup.generate.descriptor")
def _descriptor(converter: Converter, op: Op) -> Value:
    """https://docs.nvidia.com/cuda/parallel-thread-execution/#asynchronous-warpgroup-level-matrix-shared-memory-layout"""
    address = converter.op("llvm.ptrtoint", Descriptor(converter, op.operand("tensor")).address(), type=I64)
    start = _with(converter, "and", _with(converter, "lshr", address, _UNIT_BITS), _FIELD_MASK)
    panel = _matrix(op.form.type("tensorMap")).shape[0] * _LINE_BYTES >> _UNIT_BITS
    eight_lines, swizzle_128b = 8 * _LINE_BYTES >> _UNIT_BITS, 1
    return _with(converter, "or", start, swizzle_128b << 62 | eight_lines << 32 | panel << 16)


@converts("nvgpu.warpgroup.mma.init.accumulator")
def _zero_accumulator(converter: Converter, op: Op) -> Value:
    return converter.op("llvm.mlir.zero", type=op.results[0].source_type)


def _moved(converter: Converter, descriptor: Value, lines: int, line: int, byte: int) -> Value:
    """To a byte of a line, in a matrix that has so many lines."""
    panel, within = divmod(byte, _LINE_BYTES)
    offset = (panel * lines + line) * _LINE_BYTES + within
    return _with(converter, "add", descriptor, offset >> _UNIT_BITS) if offset else descriptor


@converts("nvgpu.warpgroup.mma")
def _warpgroup_mma(converter: Converter, op: Op) -> Value:
    a, b, c = (_matrix(op.form.type(name)) for name in ("descriptorA", "descriptorB", "matrixC"))
    (type_a, size), (type_b, _) = _FACTORS[a.element.text], _FACTORS[b.element.text]
    (m, k), n, depth = a.shape, b.shape[1], _DEPTH_BYTES // size
    transposed = {letter: op.form.has(f"transpose{letter}") for letter in "AB"}
    if k <= 0 or k % depth:
        raise LoweringError(f"the inner dimension must be a static multiple of {depth} for '{a.element}'")
    if any(transposed.values()) and type_a not in ("f16", "bf16"):
        raise LoweringError(f"wgmma transposes 'f16' and 'bf16' only, not '{a.element}'")
    if type_a == "bf16" and c.element is not F32:
        raise LoweringError(f"wgmma cannot add products of 'bf16' to '{c.element}'")

    def tile(letter: str, extent: int, outer: int, inner: int) -> Value:
        place = (k, inner, outer * size) if transposed[letter] else (extent, outer, inner * size)
        return _moved(converter, op.operand(f"descriptor{letter}"), *place)

    attributes = {
        "shape": converter.attribute(f"#nvvm.shape<m = {_ROWS}, n = {n}, k = {depth}>"),
        "typeA": nvvm_keyword(converter, "wgmma_type", type_a),
        "typeB": nvvm_keyword(converter, "wgmma_type", type_b),
        "typeD": nvvm_keyword(converter, "wgmma_type", c.element.text),
        "scaleD": nvvm_keyword(converter, "wgmma_scale_out", "one"),
        **dict.fromkeys(("scaleA", "scaleB"), nvvm_keyword(converter, "wgmma_scale_in", "one")),
        "layoutA": nvvm_keyword(converter, "mma_layout", "col" if transposed["A"] else "row"),
        "layoutB": nvvm_keyword(converter, "mma_layout", "row" if transposed["B"] else "col"),
    }
    accumulator = op.operand("matrixC")
    converter.create("nvvm.wgmma.fence.aligned", {})
    for at in range(m // _ROWS):
        band = converter.extract(accumulator, at)
        for inner in range(0, k, depth):
            tiles = {"descriptorA": [tile("A", m, at * _ROWS, inner)], "descriptorB": [tile("B", n, 0, inner)]}
            (band,) = converter.create(
                "nvvm.wgmma.mma_async", {"inouts": [band], **tiles}, [band.type], (), **attributes
            ).results
        accumulator = converter.insert(accumulator, band, at)
    converter.create("nvvm.wgmma.commit.group.sync.aligned", {})
    converter.create("nvvm.wgmma.wait.group.sync.aligned", {}, group=IntegerAttr(I64, op.form.value("waitGroup")))
    return accumulator


def _thread_in_warpgroup(converter: Converter) -> Value:
    thread = converter.op("nvvm.read.ptx.sreg.tid.z", type=I32)
    for axis in "yx":
        size, at = (converter.op(f"nvvm.read.ptx.sreg.{register}.{axis}", type=I32) for register in ("ntid", "tid"))
        thread = converter.op("llvm.add", converter.op("llvm.mul", thread, size), at)
    return converter.op("llvm.zext", _with(converter, "urem", thread, _THREADS), type=INDEX)


@converts("nvgpu.warpgroup.mma.store")
def _store(converter: Converter, op: Op) -> None:
    """Each warp has 16 of every 64 rows. In each 8 x 8 tile of them, a thread has two neighbours in one row."""
    target = Descriptor(converter, op.operand("dstMemref"))
    if target.type.rank != 2 or target.type.element is not F32:
        raise LoweringError(f"'{target.type}' is no matrix of 'f32'")
    thread = _thread_in_warpgroup(converter)
    warp, lane = _with(converter, "udiv", thread, 32), _with(converter, "urem", thread, 32)
    top = converter.op("llvm.add", _with(converter, "mul", warp, 16), _with(converter, "udiv", lane, 4))
    left = _with(converter, "mul", _with(converter, "urem", lane, 4), 2)
    m, n = target.type.shape
    columns = [_with(converter, "add", left, tile + beside) for tile in range(0, n, 8) for beside in (0, 1)]
    for band in range(m // _ROWS):
        for half in (0, 1):
            row = _with(converter, "add", top, band * _ROWS + half * 8)
            for at, column in enumerate(columns):
                value = converter.extract(op.operand("matrixD"), band, at // 2 * 4 + half * 2 + at % 2)
                converter.create("llvm.store", {"value": [value], "addr": [target.address([row, column])]})
