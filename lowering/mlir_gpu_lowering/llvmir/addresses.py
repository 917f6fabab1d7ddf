"""What LLVM works out about constant addresses before the program is linked."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import IntegerType, Type, VectorType, element_of

from .layout import DataLayout
from .types import spell
from .values import Address, Constant, Expression, Global, Number, Undefined, is_zero, signed, unsigned


def base_and_offset(pointer: Constant) -> tuple[Constant, int]:
    return (pointer.base, pointer.offset) if isinstance(pointer, Address) else (pointer, 0)


def operand_of(opcode: str, value: Constant) -> Constant | None:
    """The first, if it is such an expression."""
    return value.operands[0] if isinstance(value, Expression) and value.opcode == opcode else None


def byte_offset(layout: DataLayout, element: Type, indices: Sequence[int]) -> int:
    offset = indices[0] * layout.size(element) if indices else 0
    for index in indices[1:]:
        if isinstance(element, StructType):
            offset, element = offset + layout.offsets(element)[index], element.fields[index]
        elif isinstance(element, ArrayType | VectorType):
            offset, element = offset + index * layout.size(element.element), element.element
    return offset


def element_address(
    layout: DataLayout, type_: Type, element: Type, base: Constant, indices: Sequence[Constant], flags: str
) -> Constant:
    """`flags` is what stands before the parenthesis."""
    if isinstance(base, Undefined):
        return Undefined(type_, base.text)
    ranged = "inrange" in flags
    if not ranged and type_ is base.type and all(is_zero(each) or isinstance(each, Undefined) for each in indices):
        return base
    numbers = [signed(index) for index in indices if isinstance(index, Number)]
    if len(numbers) < len(indices) or not isinstance(type_, PointerType) or _scales(element):
        return Constant(type_, f"getelementptr {flags}({spell(element)}, {joined([base, *indices])})")
    offset, kept = byte_offset(layout, element, numbers), set(flags.partition("inrange")[0].split())
    bounds = flags[flags.index("inrange") :] if ranged else ""
    if isinstance(base, Address) and "inrange" not in base.flags:
        kept = _implied(kept) & _implied(set(base.flags.split()))
        kept -= set() if "inbounds" in kept else {"nusw"}
        offset, base = offset + base.offset, base.base
    index = Number(IntegerType(layout.index_bits(type_)), offset)
    number = operand_of("inttoptr", base)
    if (is_zero(base) or isinstance(number, Number)) and layout.index_bits(type_) == layout.bits(type_):
        start = unsigned(number) if isinstance(number, Number) else 0
        total = Number(IntegerType(layout.bits(type_)), start + index.value)
        return Expression(type_, "inttoptr", total) if total.value else Constant(type_, "null")
    if isinstance(base, Global) and base.size and 0 <= index.value <= base.size:
        kept.add("inbounds")
    if "nusw" in _implied(kept) and index.value >= 0:
        kept.add("nuw")
    kept -= {"nusw"} if "inbounds" in kept else set()
    return Address(base, index, "".join(f"{flag} " for flag in sorted(kept)) + bounds) if offset or ranged else base


def _implied(flags: set[str]) -> set[str]:
    return flags | {"nusw"} if "inbounds" in flags else flags


def _scales(type_: Type) -> bool:
    return _scales(type_.element) if isinstance(type_, ArrayType) else bool(getattr(type_, "scalable", False))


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
    inside = all("inbounds" in each.flags for each in (left, right) if isinstance(each, Address))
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
