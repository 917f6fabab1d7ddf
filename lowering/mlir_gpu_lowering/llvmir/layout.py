"""Sizes and alignments in bytes, by an LLVM data layout string."""

from __future__ import annotations

import re

from mlir_gpu_grammar.ir.llvm_types import (
    POINTER,
    PPC_FP128,
    X86_AMX,
    ArrayType,
    ByteType,
    PointerType,
    StructType,
    TargetType,
)
from mlir_gpu_grammar.ir.types import I1, FloatType, IntegerType, Type, VectorType

from ..ir import LimitError

_DEFAULTS = "i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64-p:64:64"
_SPECIFICATION = re.compile(r"([ifvap])[ue]*(\d*)(?:\(\w*\))?((?::\d+)+)")
_KEYWORD_BITS: dict[Type, int] = {PPC_FP128: 128, X86_AMX: 8192}
_SPIRV_NON_HANDLES = ("spirv.Type", "spirv.Padding", "spirv.IntegralConstant", "spirv.Literal")


class DataLayout:
    def __init__(self, text: str = "") -> None:
        self.text = text
        spaces = dict(re.findall(r"(?:^|-)([PAG])(\d+)", text))
        self.program_space, self.alloca_space, self.global_space = (int(spaces.get(letter, 0)) for letter in "PAG")
        self.big_endian = "E" in text.split("-")
        self._numbers: dict[tuple[str, int], list[int]] = {}
        for part in f"{_DEFAULTS}-{text}".split("-"):
            if found := _SPECIFICATION.fullmatch(part):
                self._numbers[found[1], int(found[2] or 0)] = [int(number) for number in found[3][1:].split(":")]

    def bits(self, type_: Type) -> int:
        type_ = _laid_out_as(type_)
        if isinstance(type_, IntegerType | FloatType):
            return type_.width
        if isinstance(type_, PointerType):
            return self._pointer(type_)[0]
        if isinstance(type_, VectorType):
            return type_.element_count * self.bits(type_.element)
        if isinstance(type_, ArrayType):
            return 8 * type_.size * self.size(type_.element)
        if isinstance(type_, StructType) and not type_.opaque:
            return 8 * self.offsets(type_)[-1]
        if type_ in _KEYWORD_BITS:
            return _KEYWORD_BITS[type_]
        raise LimitError(f"the size of '{type_}' is not known")

    def index_bits(self, pointer: PointerType) -> int:
        numbers = self._pointer(pointer)
        return numbers[3] if len(numbers) > 3 else numbers[0]

    def size(self, type_: Type) -> int:
        """With the padding up to the next element of an array."""
        return _aligned(-(-self.bits(type_) // 8), self.alignment(type_))

    def offsets(self, struct: StructType) -> list[int]:
        """Of each field, and then of the struct's end."""
        offsets, end = [], 0
        for field in struct.fields:
            offsets.append(_aligned(end, 1 if struct.packed else self.alignment(field)))
            end = offsets[-1] + self.size(field)
        return [*offsets, _aligned(end, self.alignment(struct))]

    def alignment(self, type_: Type, preferred: bool = False) -> int:
        if type_ is X86_AMX:
            return 64
        type_ = _laid_out_as(type_)
        if isinstance(type_, ArrayType):
            return self.alignment(type_.element, preferred)
        if isinstance(type_, StructType):
            own = self._numbers["a", 0][-preferred] // 8 * (preferred or not type_.packed)
            return max(1, own, *(self.alignment(field) for field in set(type_.fields) if not type_.packed))
        if isinstance(type_, PointerType):
            return self._pointer(type_)[1:3][-preferred] // 8
        bits = self.bits(type_)
        if isinstance(type_, IntegerType):
            widths = sorted(width for kind, width in self._numbers if kind == "i")
            return self._numbers["i", next((width for width in widths if width >= bits), widths[-1])][-preferred] // 8
        numbers = self._numbers.get(("v" if isinstance(type_, VectorType) else "f", bits))
        return numbers[-preferred] // 8 if numbers else 1 << (-(-bits // 8) - 1).bit_length()

    def _pointer(self, pointer: PointerType) -> list[int]:
        return self._numbers.get(("p", pointer.address_space), self._numbers["p", 0])


def _laid_out_as(type_: Type) -> Type:
    if isinstance(type_, ByteType):
        return IntegerType(type_.width)
    if isinstance(type_, TargetType) and type_.name == "aarch64.svcount":
        return VectorType((16,), I1)
    is_handle = isinstance(type_, TargetType) and type_.is_spirv and type_.name not in _SPIRV_NON_HANDLES
    return POINTER if is_handle else type_


def _aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment
