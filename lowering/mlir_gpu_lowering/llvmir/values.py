"""LLVM values: the results of instructions, and constants in the spelling that LLVM prints."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import joined, quoted, to_bytes
from mlir_gpu_grammar.ir.llvm_types import PPC_FP128, ArrayType, ByteType, PointerType, StructType
from mlir_gpu_grammar.ir.types import (
    F32,
    F64,
    I1,
    I8,
    I32,
    I64,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    Type,
    VectorType,
    element_of,
)

from ..ir import LimitError, TooLargeError, require_few_elements
from .types import identifier, members, spell

if TYPE_CHECKING:
    from .context import ModuleContext


class Val:
    """`text` refers to it; `str()` gives that with its type, as an operand is written."""

    __slots__ = ("text", "type", "typed")

    def __init__(self, type_: Type, text: str) -> None:
        self.type = type_
        self.text = text
        self.typed = f"{spell(type_)} {text}"

    def __str__(self) -> str:
        return self.typed


class Constant(Val):
    """Known before the program runs. One of this very class is an expression that cannot be looked into."""

    __slots__ = ()


class Number(Constant):
    __slots__ = ("value",)

    def __init__(self, type_: Type, value: int) -> None:
        """`value` is a float's bits, or any number whose low bits are the integer's."""
        if isinstance(type_, FloatType):
            self.value = value & (1 << type_.width) - 1
            text = _float_text(type_, self.value)
        else:
            self.value = a.wrapped(IntegerType(type_.width) if isinstance(type_, ByteType) else type_, value)
            if self.value.bit_length() > limits.INTEGER_BITS:
                raise TooLargeError(limits.INTEGER_TOO_LONG)
            text = a.scalar_text(type_, self.value)
        super().__init__(type_, text)


class Undefined(Constant):
    """`undef` or `poison`."""

    __slots__ = ()


class Aggregate(Constant):
    __slots__ = ("elements",)

    def __init__(self, type_: Type, elements: Sequence[Constant]) -> None:
        self.type, self.elements = type_, elements

    def __getattr__(self, name: str) -> str:
        """Spells it on first use: filling a struct field by field folds to hundreds that are never written."""
        if name not in Val.__slots__:
            raise AttributeError(name)
        super().__init__(self.type, _aggregate_text(self.type, self.elements))
        return self.text if name == "text" else self.typed


class Promises(NamedTuple):
    """What a `getelementptr` says of its result."""

    flags: frozenset[str]  # `inbounds` comes with `nusw`
    bounds: tuple[int, int] | None = None

    def __str__(self) -> str:
        written = sorted(self.flags - {"nusw"} if "inbounds" in self.flags else self.flags)
        return "".join(f"{flag} " for flag in written) + (f"inrange{self.bounds} " if self.bounds else "")


class Address(Constant):
    """A global's address, plus a number of bytes."""

    __slots__ = ("base", "offset", "promises")

    def __init__(self, base: Constant, offset: Number, promises: Promises) -> None:
        super().__init__(base.type, f"getelementptr {promises}(i8, {base}, {offset})")
        self.base, self.offset, self.promises = base, offset.value, promises


class Expression(Constant):
    """An operation that only the linker can work out."""

    __slots__ = ("opcode", "operands")

    def __init__(self, type_: Type, opcode: str, *operands: Constant) -> None:
        target = f" to {spell(type_)}" * (len(operands) == 1)
        super().__init__(type_, f"{opcode} ({joined(operands)}{target})")
        self.opcode, self.operands = opcode, operands


class Global(Constant):
    """A symbol's address, with what folding may assume of it."""

    __slots__ = ("alignment", "never_null", "size", "unique")

    def __init__(self, type_: Type, text: str, size: int, alignment: int, never_null: bool, unique: bool) -> None:
        super().__init__(type_, text)
        self.size, self.alignment, self.never_null, self.unique = size, alignment, never_null, unique


class ScalableSplat(Constant):
    __slots__ = ("lane",)

    def __init__(self, type_: VectorType, lane: Constant) -> None:
        empty = poison(type_)
        spread = f"{spell(type_)} insertelement ({empty}, {lane}, i64 0), {empty}, {zero(type_.with_element(I32))}"
        super().__init__(type_, f"splat ({lane})" if isinstance(lane, Number) else f"shufflevector ({spread})")
        self.lane = lane


class NullVector(Constant):
    """As LLVM prints it from 2026-08."""

    __slots__ = ()

    def __init__(self, type_: VectorType) -> None:
        super().__init__(type_, f"splat ({zero(type_.element)})")


def unsigned(number: Number) -> int:
    return number.value & ((1 << number.type.width) - 1)  # type: ignore[attr-defined, no-any-return]


def signed(number: Number) -> int:
    return -number.value if number.type is I1 else number.value


def i1(value: object) -> Number:
    return Number(I1, bool(value))


def i32(value: int) -> Number:
    return Number(I32, value)


def i64(value: int) -> Number:
    return Number(I64, value)


def poison(type_: Type) -> Undefined:
    return Undefined(type_, "poison")


def zero(type_: Type) -> Constant:
    if isinstance(type_, IntegerType | FloatType | ByteType):
        return Number(type_, 0)
    if type_ is PPC_FP128:
        return Constant(type_, "0xM" + "0" * 32)
    return Constant(type_, "null" if isinstance(type_, PointerType) else "zeroinitializer")


def is_zero(value: Val) -> bool:
    if isinstance(value, Number):
        return not value.value
    if isinstance(value, Aggregate):
        return False
    return value.text in ("null", "zeroinitializer") or isinstance(value, NullVector)


def aggregate(type_: Type, elements: Sequence[Constant]) -> Constant:
    distinct = set(elements)  # a wide struct repeats a few objects
    if all(map(is_zero, distinct)):
        return zero(type_)
    if all(isinstance(element, Undefined) for element in distinct) and len({each.text for each in distinct}) == 1:
        return Undefined(type_, elements[0].text)
    return Aggregate(type_, elements)


def _aggregate_text(type_: Type, elements: Sequence[Constant]) -> str:
    texts = {element.text for element in elements}
    if isinstance(type_, StructType):
        text = f"<{{ {joined(elements)} }}>" if type_.packed else f"{{ {joined(elements)} }}"
    elif isinstance(type_, VectorType):
        text = (
            f"splat ({elements[0]})" if len(texts) == 1 and isinstance(elements[0], Number) else f"<{joined(elements)}>"
        )
    elif elements[0].type is I8 and all(isinstance(element, Number) for element in elements):
        data = bytes(element.value & 0xFF for element in elements if isinstance(element, Number))
        text = "c" + quoted(data.decode(errors="surrogateescape"))
    else:
        text = f"[{joined(elements)}]"
    return text


def splat(type_: Type, lane: Constant) -> Constant:
    """A vector with this in every lane, or for a scalar type the lane itself."""
    if not isinstance(type_, VectorType):
        return lane
    if not type_.scalable:
        require_few_elements(type_.element_count)
        return aggregate(type_, [lane] * type_.element_count)
    if isinstance(lane, Undefined):
        return Undefined(type_, lane.text)
    return zero(type_) if is_zero(lane) else ScalableSplat(type_, lane)


def lane_of(value: Val) -> Constant | None:
    """Of a vector whose lanes are all the same."""
    if not isinstance(value.type, VectorType):
        return None
    if isinstance(value, Aggregate):
        return value.elements[0] if len({lane.text for lane in value.elements}) == 1 else None
    if isinstance(value, Undefined):
        return Undefined(value.type.element, value.text)
    return value.lane if isinstance(value, ScalableSplat) else zero(value.type.element) if is_zero(value) else None


def elements_of(value: Val) -> Sequence[Constant] | None:
    """None for a scalar, or an aggregate that is not known element by element."""
    if isinstance(value, Aggregate):
        return value.elements
    if not (isinstance(value, Undefined) or is_zero(value)) or getattr(value.type, "scalable", False):
        return None
    require_few_elements(_member_count(value.type))
    types = members(value.type)
    parts = {
        type_: Undefined(type_, value.text) if isinstance(value, Undefined) else zero(type_) for type_ in set(types)
    }
    return [parts[type_] for type_ in types] or None


def from_attribute(type_: Type, attribute: a.Attribute, module: ModuleContext | None = None) -> Constant:
    """Resources and symbols need the `module`."""
    match attribute:
        case a.IntegerAttr() if isinstance(type_, IntegerType):
            return Number(type_, attribute.value)
        case a.FloatAttr() if _holds(type_, attribute.type):
            return Number(type_, attribute.bits)
        case a.StringAttr() if type_ is ArrayType(len(to_bytes(attribute.value)), I8):
            return _from_elements(type_, tuple(to_bytes(attribute.value)))
        case a.ElementsAttr() if isinstance(type_, ArrayType | VectorType):
            values = _values_of(attribute, module)
            fits = len(values) == 1 or _scalar_count(type_) == len(values)
            if fits and _holds(_scalar_of(type_), element_of(attribute.type.element)):
                return _from_elements(type_, values)
        case a.ArrayAttr() if isinstance(type_, ArrayType | StructType) and len(attribute.value) == len(members(type_)):
            pairs = zip(members(type_), attribute.value, strict=True)
            return aggregate(type_, [from_attribute(member, each, module) for member, each in pairs])
        case a.SymbolRefAttr() if module and isinstance(type_, PointerType):
            module.symbol(attribute.value)
            return Constant(type_, identifier("@", attribute.value))
        case a.DialectAttr("llvm.zero"):
            return zero(type_)
        case a.DialectAttr("llvm.undef" | "llvm.poison"):
            return Undefined(type_, attribute.name.removeprefix("llvm."))
    raise LimitError(f"no constant of type '{type_}' can be made from its value")


def _holds(type_: Type, written: Type) -> bool:
    """An integer takes any other, and the bits of a float as wide as itself."""
    if isinstance(written, ComplexType):
        parts = type_.fields if isinstance(type_, StructType) else ()
        return len(parts) == 2 and all(_holds(part, written.element) for part in parts)
    if isinstance(written, FloatType):
        return type_ is written or type_ is IntegerType(written.width)
    return isinstance(type_, IntegerType) and isinstance(written, IntegerType | IndexType)


def _values_of(attribute: a.ElementsAttr, module: ModuleContext | None) -> Sequence[Any]:
    """One value stands for all."""
    if isinstance(attribute, a.DenseElementsAttr):
        return attribute.value
    type_ = attribute.type
    if isinstance(attribute, a.SparseElementsAttr):
        require_few_elements(type_.element_count)
        values: list[Any] = [(0, 0) if isinstance(type_.element, ComplexType) else 0] * type_.element_count
        strides, indices = [math.prod(type_.shape[at + 1 :]) for at in range(type_.rank)], attribute.indices.elements
        for number, value in reversed(list(enumerate(attribute.values.elements))):
            values[sum(indices[number * type_.rank + at] * stride for at, stride in enumerate(strides))] = value
        return values
    assert isinstance(attribute, a.DenseResourceAttr)
    if module is None or (data := module.blobs.get(attribute.handle)) is None:
        raise LimitError(f"the file has no data for the resource '{attribute.handle}'")
    size = getattr(type_.element, "width", 64) // 8
    if size not in (1, 2, 4, 8) or len(data) != size * type_.element_count:
        raise LimitError(f"the resource '{attribute.handle}' has {len(data)} bytes, which do not make a '{type_}'")
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def _from_elements(type_: Type, values: Sequence[Any]) -> Constant:
    if isinstance(type_, StructType):  # a complex number
        return aggregate(type_, list(map(Number, type_.fields, values[0])))
    if not isinstance(type_, ArrayType | VectorType):
        return Number(type_, values[0])
    if not any(values):
        return zero(type_)
    if len(values) == 1:
        require_few_elements(_scalar_count(type_))
        same = _from_elements(type_.element, values)
        return splat(type_, same) if isinstance(type_, VectorType) else aggregate(type_, [same] * type_.size)
    if getattr(type_, "scalable", False):
        raise LimitError("a scalable vector can only repeat one value")
    step = _scalar_count(type_.element)
    rows = list(values) if step == 1 else [tuple(values[at : at + step]) for at in range(0, len(values), step)]
    made = {row: _from_elements(type_.element, [row] if step == 1 else row) for row in set(rows)}  # bytes repeat
    return aggregate(type_, list(map(made.__getitem__, rows)))


def _member_count(type_: Type) -> int:
    return type_.size if isinstance(type_, ArrayType) else _scalar_count(type_)


def _scalar_count(type_: Type) -> int:
    if isinstance(type_, ArrayType):
        return type_.size * _scalar_count(type_.element)
    return type_.element_count if isinstance(type_, VectorType) else 1


def _scalar_of(type_: Type) -> Type:
    return _scalar_of(type_.element) if isinstance(type_, ArrayType | VectorType) else type_


def _float_text(type_: FloatType, bits: int) -> str:
    if type_ not in (F32, F64):
        digits = f"{bits:0{type_.width // 4}X}"
        prefix = {"f16": "H", "bf16": "R", "f80": "K", "f128": "L"}.get(type_.name, "")
        return f"0x{prefix}{digits[16:] + digits[:16] if prefix == 'L' else digits}"
    number = type_.format.decode(bits)
    if math.isfinite(number) and float(short := f"{number:.5e}".replace("e", "0e")) == number:
        return short
    if type_ is F32:  # LLVM writes a float as the double of the same value, or of the same NaN payload
        widened = (bits >> 31 << 63) | (0x7FF << 52) | ((bits & 0x7FFFFF) << 29)
        bits = widened if math.isnan(number) else int.from_bytes(struct.pack(">d", number))
    return f"0x{bits:X}"
