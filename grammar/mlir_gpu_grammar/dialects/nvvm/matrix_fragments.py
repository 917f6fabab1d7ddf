"""How a warp's matrices are spread over registers: each thread's share of one is its fragment."""

from __future__ import annotations

from typing import NamedTuple

from ...ir.llvm_types import StructType
from ...ir.types import F16, F32, F64, I32, IntegerType, Type, VectorType
from ...syntax.form import OpForm

F16X2 = VectorType((2,), F16)
SMALL_INTEGERS = ("s4", "u4", "s8", "u8")
SMALL_FLOATS = ("e4m3", "e5m2", "e3m2", "e2m3", "e2m1")

# The attribute that names each multiplicand's PTX element type on the `nvvm.mma.*` ops.
PTX_TYPE_ATTRIBUTES = {"operandA": "multiplicandAPtxType", "operandB": "multiplicandBPtxType"}

# Each `wmma` geometry (m, n, k), with its multiplicands' element types and the accumulators that each can have.
_WMMA_K16 = {"f16": ("f16", "f32"), "s8": ("s32",), "u8": ("s32",)}
WMMA_VARIANTS: dict[tuple[int, ...], dict[str, tuple[str, ...]]] = {
    (16, 16, 16): _WMMA_K16,
    (32, 8, 16): _WMMA_K16,
    (8, 32, 16): _WMMA_K16,
    (16, 16, 8): {"tf32": ("f32",)},
    (8, 8, 4): {"f64": ("f64",)},
}


class Fragment(NamedTuple):
    size: int
    register: Type

    @property
    def registers(self) -> list[Type]:
        return [self.register] * self.size

    @property
    def struct(self) -> StructType:
        return StructType(tuple(self.registers))


def inferred_ptx_type(type_: Type, accumulator: bool = False) -> str | None:
    """The PTX element type that a register, or a struct of them, implies. A multiplicand's `i32` could hold many."""
    if isinstance(type_, StructType):
        return inferred_ptx_type(type_.fields[0], accumulator) if type_.fields else None
    if isinstance(type_, IntegerType):
        return "s32" if accumulator else None
    return {F64: "f64", F16: "f16", F16X2: "f16", F32: "f32" if accumulator else "tf32"}.get(type_)


def multiplicand_ptx_type(op: OpForm, operand: str) -> str | None:
    """Of an `nvvm.mma.*` op's `operandA` or `operandB`."""
    written: str | None = op.value(PTX_TYPE_ATTRIBUTES[operand])
    return written or inferred_ptx_type(op.type(operand))


def geometry(op: OpForm) -> tuple[int, ...]:
    """(m, n, k), or (m, n) for an op that only moves a matrix."""
    if op.name.startswith("nvvm.wmma."):
        return tuple(op.value(size) for size in "mnk")
    return tuple(size for _, size in op.value("shape").parameters)


def wmma_fragment(shape: tuple[int, ...], matrix: str, element: str) -> Fragment | None:
    """`matrix` is `a`, `b`, or `c` for the accumulator. None if PTX has no such fragment."""
    variants = WMMA_VARIANTS.get(shape, {})
    if matrix == "c":
        accumulators = {"f16": Fragment(4, F16X2), "f32": Fragment(8, F32), "s32": Fragment(8, I32)}
        exists = any(element in allowed for allowed in variants.values())
        return accumulators.get(element, Fragment(2, F64)) if exists else None
    bytes_ = Fragment(shape[matrix == "b"] // 8, I32)
    multiplicands = {"f16": Fragment(8, F16X2), "tf32": Fragment(4, I32), "f64": Fragment(1, F64)}
    return multiplicands.get(element, bytes_) if element in variants else None


def ldmatrix_fragment(op: OpForm) -> Fragment:
    return Fragment(op.value("num") * (2 if geometry(op) == (16, 16) else 1), I32)


def wgmma_accumulator_size(op: OpForm) -> int:
    """In registers, each of which holds two `f16`."""
    return geometry(op)[1] // (4 if op.value("typeD") == "f16" else 2)


def vector_length(op: OpForm, name: str) -> int:
    """1 for an operand or result that is a scalar."""
    type_ = op.type(name)
    return type_.element_count if isinstance(type_, VectorType) else 1
