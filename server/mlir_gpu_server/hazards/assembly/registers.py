"""Constraint letters, and which types their registers hold."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import FloatType, IntegerType, Type, VectorType

PTX_BITS = {"b": 1, "h": 16, "r": 32, "l": 64, "q": 128, "f": 32, "d": 64, "c": 16, "N": 64}
_PTX_SHORT_POINTERS = (3, 4, 5, 6, 7)  # these address spaces are windows that 32 bits can index
_AMD_BITS = (16, *range(32, 385, 32), 512, 1024)
_AMD_RANGE = re.compile(r"\{[vsa]\[([0-9]{1,4}):([0-9]{1,4})\]\}")


def fields(type_: Type) -> Sequence[Type]:
    return type_.fields if isinstance(type_, StructType) else [type_]


def bits_of(type_: Type) -> int | None:
    """Of a number or a vector of numbers."""
    lanes, element = (type_.element_count, type_.element) if isinstance(type_, VectorType) else (1, type_)
    return lanes * element.width if isinstance(element, IntegerType | FloatType) else None


def ptx_letter(type_: Type) -> str:
    """The constraint that suits it in `llvm.inline_asm`, if any does."""
    if isinstance(type_, PointerType):
        return "r" if type_.address_space == 3 else "l"
    bits = bits_of(type_)
    letters = "fdh" if isinstance(type_, FloatType) else "bhrlq"
    return next((letter for letter in letters if PTX_BITS[letter] == (16 if bits == 8 else bits)), "")


def ptx_misfit(letter: str, type_: Type) -> str:
    """Why the register cannot stand for a value of this type. Small integers are often widened on purpose."""
    held, bits = PTX_BITS[letter], bits_of(type_)
    if isinstance(type_, StructType | ArrayType):
        return f"only the first element of '{type_}' reaches the assembly"
    if isinstance(type_, PointerType):
        bits = 32 if type_.address_space in _PTX_SHORT_POINTERS else 64
    elif bits and bits < held and (bits >= 32 or letter in "fd"):
        return f"'{type_}' fills only {bits} of the register's {held} bits"
    return f"a {held}-bit register drops the rest of the {bits} bits of '{type_}'" if bits and bits > held else ""


def amd_misfit(constraint: str, type_: Type) -> str:
    """As `ptx_misfit`, with the mend."""
    if (bits := bits_of(type_)) is None:
        return ""
    if named := _AMD_RANGE.fullmatch(constraint):
        held = 32 * (int(named[2]) - int(named[1]) + 1)
        if held != bits and held > 32:
            return f"these registers hold {held} bits and '{type_}' has {bits}; name a range of that size"
    elif constraint in ("v", "s", "a", "r", "^VA"):
        if bits not in _AMD_BITS:
            return f"no AMDGPU register class has the {bits} bits of '{type_}'; extend it or split it into i32 values"
        if isinstance(type_, VectorType) and bits_of(type_.element) == 8:
            return f"LLVM gives '{type_}' no AMDGPU register; bitcast it to i{bits}"
    return ""
