"""The LLVM type that stands for each source type."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from mlir_gpu_grammar.ir import types as t
from mlir_gpu_grammar.ir.attributes import DialectAttr, IntegerAttr
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType, PointerType, StructType, is_llvm_float

from ..ir import LoweringError

# By the name of a dialect's type, such as "gpu.mma_matrix". Each dialect's conversions add their own.
DIALECT_TYPES: dict[str, Callable[[t.DialectType], t.Type]] = {}
_ADDRESS_SPACES = {  # the same on both vendors' chips
    "gpu.address_space": {"global": 1, "workgroup": 3, "constant": 4, "private": 5},
    "amdgpu.address_space": {"fat_raw_buffer": 7, "buffer_rsrc": 8, "fat_structured_buffer": 9},
}


def llvm_type(type_: t.Type) -> t.Type:
    match type_:
        case t.IndexType():
            return t.I64
        case t.IntegerType(width):
            return t.IntegerType(width)
        case t.FloatType() if not is_llvm_float(type_) and type_.width <= 8:
            return t.IntegerType(type_.width)
        case t.ComplexType(element):
            return StructType((llvm_type(element),) * 2)
        case t.FunctionType():
            return POINTER
        case t.VectorType(shape, element):
            if any(at != len(shape) - 1 for at in type_.scalable):
                raise LoweringError(f"LLVM IR has no type for '{type_}'")
            row = t.VectorType(shape[-1:] or (1,), llvm_type(element), True, (0,) * len(type_.scalable))
            return reduce(lambda inner, size: ArrayType(size, inner), reversed(shape[:-1]), row)  # type: ignore[arg-type,return-value]
        case t.MemRefType() if type_.ranked:
            pointer = pointer_of(type_)
            return StructType((pointer, pointer, t.I64, *[ArrayType(type_.rank, t.I64)] * 2 * bool(type_.rank)))
        case t.MemRefType():
            return StructType((t.I64, POINTER))
        case t.DialectType(name) if name in DIALECT_TYPES:
            return DIALECT_TYPES[name](type_)
        case t.DialectType() | t.TensorType() | t.TupleType():
            raise LoweringError(f"LLVM IR has no type for '{type_}'")
    return type_


def pointer_of(memref: t.MemRefType) -> PointerType:
    match memref.memory_space:
        case None:
            return POINTER
        case IntegerAttr(value=number):
            return PointerType(number)
        case DialectAttr(name) as space if space.value in _ADDRESS_SPACES.get(name, ()):
            return PointerType(_ADDRESS_SPACES[name][space.value])
    raise LoweringError(f"the memory space {memref.memory_space} is no LLVM address space")
