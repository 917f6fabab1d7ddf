"""The LLVM type that stands for each source type."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from mlir_gpu_grammar.catalog import dialect_of
from mlir_gpu_grammar.ir import types as t
from mlir_gpu_grammar.ir.attributes import DialectAttr, IntegerAttr
from mlir_gpu_grammar.ir.layouts import strides_of
from mlir_gpu_grammar.ir.llvm_types import (
    POINTER,
    VOID,
    ArrayType,
    LLVMFunctionType,
    PointerType,
    StructType,
    is_llvm_float,
)
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LimitError
from .loading import load

# By the name of a dialect's type, such as "gpu.mma_matrix". Each dialect's conversions add their own.
DIALECT_TYPES: dict[str, Callable[[t.DialectType], t.Type]] = {}
_ADDRESS_SPACES = {  # the same on both vendors' chips
    "gpu.address_space": {"global": 1, "workgroup": 3, "constant": 4, "private": 5},
    "amdgpu.address_space": {"fat_raw_buffer": 7, "buffer_rsrc": 8, "fat_structured_buffer": 9},
}


def llvm_type(type_: t.Type) -> t.Type:
    if isinstance(type_, t.DialectType):
        load(dialect_of(type_.name))
    match type_:
        case t.IndexType():
            return t.I64
        case t.IntegerType(width):
            return t.IntegerType(width)
        case t.FloatType() if not is_llvm_float(type_) and type_.width <= 8:
            return t.IntegerType(type_.width)
        case t.FloatType() if not is_llvm_float(type_):
            raise LimitError(f"LLVM IR has no type for '{type_}'")
        case t.ComplexType(element):
            return StructType((llvm_type(element),) * 2)
        case t.FunctionType():
            return POINTER
        case t.VectorType(shape, element):
            if any(at != len(shape) - 1 for at in type_.scalable):
                raise LimitError(f"LLVM IR has no type for '{type_}'")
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
            raise LimitError(f"LLVM IR has no type for '{type_}'")
    return type_


def pointer_of(memref: t.MemRefType) -> PointerType:
    match memref.memory_space:
        case None:
            return POINTER
        case IntegerAttr(value=number):
            return PointerType(number)
        case DialectAttr(name) as space if space.value in _ADDRESS_SPACES.get(name, ()):
            return PointerType(_ADDRESS_SPACES[name][space.value])
    raise LimitError(f"the memory space {memref.memory_space} is no LLVM address space")


def fields_of(type_: t.Type, position: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], t.Type]]:
    """The position and type of each scalar in a memref's descriptor."""
    if isinstance(type_, StructType | ArrayType):
        for at, part in enumerate(type_.fields if isinstance(type_, StructType) else [type_.element] * type_.size):
            yield from fields_of(part, (*position, at))
    else:
        yield position, type_


def uses_bare_pointers(function: OpForm) -> bool:
    return "llvm.bareptr" in function.attributes


def parameter_types(type_: t.Type, bare: bool = False) -> list[t.Type]:
    """What a value of this type is passed as."""
    if not isinstance(type_, t.MemRefType):
        return [llvm_type(type_)]
    return [_bare_pointer(type_)] if bare else [field for _, field in fields_of(llvm_type(type_))]


def _bare_pointer(memref: t.MemRefType) -> PointerType:
    layout = strides_of(memref) if memref.static else None
    if layout is None or t.DYNAMIC in (layout.offset, *layout.strides):
        raise LimitError(f"'{memref}' cannot be passed as a bare pointer, since its shape or layout is not static")
    return pointer_of(memref)


def packed(types: Sequence[t.Type]) -> t.Type:
    return StructType(tuple(types)) if len(types) > 1 else next(iter(types), VOID)


def result_type(types: Sequence[t.Type], bare: bool = False) -> t.Type:
    return packed([parameter_types(each, bare)[0] if bare else llvm_type(each) for each in types])


def signature_of(function: OpForm, plain: bool = False) -> LLVMFunctionType:
    """Of a function of any dialect. With `plain`, as a caller that knows only its type takes it to be."""
    source = function.value("function_type")
    if isinstance(source, LLVMFunctionType):
        return source
    bare, variadic = (not plain and each for each in (uses_bare_pointers(function), function.value("func.varargs")))
    inputs = tuple(part for each in source.inputs for part in parameter_types(each, bare))
    return LLVMFunctionType(result_type(source.results, bare), inputs, bool(variadic))
