"""Lanes exchange 32 bits at a time, so other values travel in pieces."""

from __future__ import annotations

from collections.abc import Callable

from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import I32, FloatType, IntegerType, Type, VectorType, element_of

from ..ir import LoweringError, Value
from ..llvmir.layout import DataLayout
from .converter import Converter
from .types import fields_of

_POINTER_BITS = {7: 160, 8: 128, 9: 192}  # AMD's buffer pointers; no other is wider than 64 bits


def by_word(converter: Converter, value: Value, move: Callable[[Value], Value]) -> Value:
    """Splits a value of any type into `i32`s, and puts together what `move` makes of each."""
    type_ = value.type
    if isinstance(type_, StructType | ArrayType):
        result = converter.poison(type_)
        for position, _ in fields_of(type_):
            result = converter.insert(result, by_word(converter, converter.extract(value, *position), move), *position)
        return result
    if isinstance(element := element_of(type_), PointerType):
        number: Type = IntegerType(_POINTER_BITS.get(element.address_space, 64))
        number = type_.with_element(number) if isinstance(type_, VectorType) else number
        moved = by_word(converter, converter.op("llvm.ptrtoint", value, type=number), move)
        return converter.op("llvm.inttoptr", moved, type=type_)
    if not isinstance(element, IntegerType | FloatType) or (isinstance(type_, VectorType) and type_.scalable):
        raise LoweringError(f"a '{value.source_type}' cannot be moved between lanes")
    bits = DataLayout().bits(type_)
    count = -(-bits // 32)
    exact, padded, words = IntegerType(bits), IntegerType(32 * count), VectorType((count,), I32) if count > 1 else I32
    if exact is not padded:
        value = converter.op("llvm.zext", bitcast(converter, value, exact), type=padded)
    value = bitcast(converter, value, words)
    result = move(value) if count == 1 else converter.poison(words)
    for at in range(count) if count > 1 else ():
        index = converter.constant(I32, at)
        word = move(converter.op("llvm.extractelement", value, index, type=I32))
        result = converter.op("llvm.insertelement", result, word, index)
    if exact is not padded:
        result = converter.op("llvm.trunc", bitcast(converter, result, padded), type=exact)
    return bitcast(converter, result, type_)


def bitcast(converter: Converter, value: Value, type_: Type) -> Value:
    return value if value.type is type_ else converter.op("llvm.bitcast", value, type=type_)
