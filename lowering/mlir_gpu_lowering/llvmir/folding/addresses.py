"""What LLVM works out about constant addresses before the program is linked."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import IntegerType, Type, VectorType, element_of

from ..layout import DataLayout
from ..types import spell
from ..values import (
    Address,
    Constant,
    Expression,
    Global,
    Number,
    Promises,
    Undefined,
    is_zero,
    lane_of,
    signed,
    splat,
    unsigned,
)
from .casts import cast
from .lanes import operand_of, width_of


def element_address(
    layout: DataLayout, type_: Type, element: Type, base: Constant, indices: Sequence[Constant], promises: Promises
) -> Constant:
    """Indices become as wide as an address, and as many, except those that choose a struct's field."""
    pointer = element_of(type_)
    assert isinstance(pointer, PointerType)
    integer = IntegerType(layout.index_bits(pointer))
    wanted = type_.with_element(integer) if isinstance(type_, VectorType) else integer
    widened: list[Constant | None] = []
    container: Type = ArrayType(0, element)
    for index in indices:
        if isinstance(container, StructType):
            field = lane_of(index) or index
            assert isinstance(field, Number)
            widened.append(field)
            container = container.fields[field.value]
        else:
            index = index if isinstance(index.type, VectorType) else splat(_like(wanted, index.type), index)
            narrows = width_of(element_of(index.type)) > integer.width
            widened.append(cast(layout, "trunc" if narrows else "sext", index, wanted))
            container = getattr(container, "element", container)
    usable = list(filter(None, widened)) if all(widened) else indices
    return _simplified(layout, type_, element, base, usable, promises)


def _like(shape: Type, element: Type) -> Type:
    return shape.with_element(element) if isinstance(shape, VectorType) else element


def _simplified(
    layout: DataLayout, type_: Type, element: Type, base: Constant, indices: Sequence[Constant], promises: Promises
) -> Constant:
    if isinstance(base, Undefined):
        return Undefined(type_, base.text)
    flags, bounds = promises
    if not bounds and type_ is base.type and all(is_zero(each) or isinstance(each, Undefined) for each in indices):
        return base
    numbers = [signed(index) for index in indices if isinstance(index, Number)]
    if len(numbers) < len(indices) or not isinstance(type_, PointerType) or _scales(element):
        return Constant(type_, f"getelementptr {promises}({spell(element)}, {joined([base, *indices])})")
    offset = byte_offset(layout, element, numbers)
    if isinstance(base, Address):
        if earlier := base.promises.bounds:
            moved = earlier[0] - offset, earlier[1] - offset
            bounds = (max(bounds[0], moved[0]), min(bounds[1], moved[1])) if bounds else moved
        flags, offset, base = flags & base.promises.flags, offset + base.offset, base.base
    index = Number(IntegerType(layout.index_bits(type_)), offset)
    number = operand_of("inttoptr", base)
    if (is_zero(base) or isinstance(number, Number)) and layout.index_bits(type_) == layout.bits(type_):
        start = unsigned(number) if isinstance(number, Number) else 0
        total = Number(IntegerType(layout.bits(type_)), start + index.value)
        return Expression(type_, "inttoptr", total) if total.value else Constant(type_, "null")
    if isinstance(base, Global) and base.size and 0 <= index.value <= base.size:
        flags |= {"inbounds", "nusw"}
    if "nusw" in flags and index.value >= 0:
        flags |= {"nuw"}
    return Address(base, index, Promises(flags, bounds)) if offset or bounds else base


def byte_offset(layout: DataLayout, element: Type, indices: Sequence[int]) -> int:
    offset = indices[0] * layout.size(element) if indices else 0
    for index in indices[1:]:
        if isinstance(element, StructType):
            offset, element = offset + layout.offsets(element)[index], element.fields[index]
        elif isinstance(element, ArrayType | VectorType):
            offset, element = offset + index * layout.size(element.element), element.element
    return offset


def _scales(type_: Type) -> bool:
    return _scales(type_.element) if isinstance(type_, ArrayType) else bool(getattr(type_, "scalable", False))


def base_and_offset(pointer: Constant) -> tuple[Constant, int]:
    return (pointer.base, pointer.offset) if isinstance(pointer, Address) else (pointer, 0)


def distance(left: Constant, right: Constant) -> int | None:
    """Between two integers that are addresses in one global."""
    first, second = operand_of("ptrtoint", left), operand_of("ptrtoint", right)
    if not first or not second:
        return None
    (base, offset), (other, other_offset) = base_and_offset(first), base_and_offset(second)
    return offset - other_offset if isinstance(base, Global) and base.text == other.text else None


def known_bits(layout: DataLayout, value: Constant) -> tuple[int, int]:
    """Of an integer: a mask of the bits that are known, and their values."""
    if isinstance(value, Number):
        return -1, value.value if value.type is not IntegerType(1) else signed(value)
    if pointer := operand_of("ptrtoint", value):
        base, offset = base_and_offset(pointer)
        low = base.alignment - 1 if isinstance(base, Global) else 0
        return low | -1 << layout.bits(element_of(pointer.type)), offset & low
    if isinstance(value, Expression) and value.opcode in ("add", "sub", "xor"):
        (first_mask, first), (second_mask, second) = (known_bits(layout, each) for each in value.operands)
        mask = first_mask & second_mask
        if value.opcode == "xor":
            return mask, (first ^ second) & mask
        mask &= ~(mask + 1)  # a carry spoils all above the first unknown bit
        return mask, (first + second if value.opcode == "add" else first - second) & mask
    return 0, 0


def order(predicate: str, left: Constant, right: Constant) -> int | None:
    """A number whose comparison with zero, by this predicate, is that of the two addresses."""
    (base, offset), (other, other_offset) = base_and_offset(left), base_and_offset(right)
    equality = predicate in ("eq", "ne")
    inside = all("inbounds" in each.promises.flags for each in (left, right) if isinstance(each, Address))
    if left.text == right.text:
        return 0
    if predicate[0] == "s" or not (inside or (equality and base.text == other.text)):
        return None
    if base.text == other.text:
        return offset - other_offset
    for sign, symbol, null in ((1, base, right), (-1, other, left)):
        if isinstance(symbol, Global) and symbol.never_null and is_zero(null):
            return sign
    distinct = isinstance(left, Global) and isinstance(right, Global) and left.unique and right.unique
    return 1 if equality and distinct else None
