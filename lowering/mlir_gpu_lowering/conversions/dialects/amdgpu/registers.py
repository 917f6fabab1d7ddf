"""AMD's instructions take packed values as the 32-bit words of their registers."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.types import I32, IntegerType, Type, VectorType

from ....ir import LoweringError, Value
from ...converter import Converter
from ...words import bitcast

WORD = 32


def bit_count(converter: Converter, type_: Type) -> int:
    target = converter.llvm_type(type_)
    if not element_width(target):
        raise LoweringError(f"it takes numbers and one-dimensional vectors of them, not '{type_}'")
    return element_width(target) * length(target)


def words_for(bits: int) -> Type:
    return I32 if bits <= WORD else VectorType((-(-bits // WORD),), I32)


def recast(converter: Converter, value: Value, type_: Type) -> Value:
    """The same bits as another type: cut off at the top, or filled up there with zeros."""
    have, want = bit_count(converter, value.type), bit_count(converter, type_)
    if have != want:
        resize = "llvm.zext" if have < want else "llvm.trunc"
        value = converter.op(resize, recast(converter, value, IntegerType(have)), type=IntegerType(want))
    return bitcast(converter, value, converter.llvm_type(type_))


def as_words(converter: Converter, value: Value) -> Value:
    return converter.viewed_as(recast(converter, value, type_ := words_for(bit_count(converter, value.type))), type_)
