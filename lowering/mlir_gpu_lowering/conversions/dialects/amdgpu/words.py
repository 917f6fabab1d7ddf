"""AMD's instructions take packed values as the 32-bit words of their registers."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.dialects.amdgpu.elements import element_width, length
from mlir_gpu_grammar.ir.types import I32, IntegerType, Type, VectorType

from ....ir import LoweringError, Value
from ...converter import Converter
from ...unrolling import by_element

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
    return value if value.type is converter.llvm_type(type_) else converter.op("llvm.bitcast", value, type=type_)


def as_words(converter: Converter, value: Value) -> Value:
    return converter.viewed_as(recast(converter, value, type_ := words_for(bit_count(converter, value.type))), type_)


def by_word(converter: Converter, values: list[Value], make: Callable[..., Value]) -> Value:
    """Calls `make(*words)` for each word of some values of one type, and gives a value of that type."""
    packed = [as_words(converter, value) for value in values]
    made = by_element(converter, packed[0].type, packed, lambda _type, *words: make(*words))
    return recast(converter, made, values[0].source_type)
