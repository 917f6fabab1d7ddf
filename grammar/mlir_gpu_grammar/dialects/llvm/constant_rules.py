"""Whether the value of an `llvm.mlir.constant` fits its type."""

from __future__ import annotations

from collections.abc import Iterator

from ...catalog.predicates import isa
from ...hooks import rule
from ...ir.attributes import ArrayAttr, Attribute, DenseElementsAttr, ElementsAttr, FloatAttr, IntegerAttr, StringAttr
from ...ir.interned import to_bytes
from ...ir.llvm_types import ArrayType, PointerType, StructType, TargetType, holds_string
from ...ir.types import FloatType, IntegerType, Type, VectorType
from ...problems import Code
from ...syntax.shape import Shape

_FILLERS = ("#llvm.zero", "#llvm.undef")


@rule("llvm.mlir.zero")
def _has_a_zero(op: Shape) -> None:
    if isinstance(type_ := op.type("res"), TargetType) and not type_.is_spirv:
        raise op.error("target extension type does not support zero-initializer", Code.RESULT)


@rule("llvm.mlir.constant")
def _value_fits_type(op: Shape) -> None:
    for fault in _faults(op, op.attributes["value"], op.type("res")):
        raise op.error(fault, Code.TYPE_MISMATCH, "value")


def _faults(op: Shape, value: Attribute, type_: Type) -> Iterator[str]:
    """Only the first counts, so each check may rely on those before it."""
    if isinstance(value, StringAttr):
        if not holds_string(type_, value.value):
            yield f"expected array type of {len(to_bytes(value.value))} i8 elements for the string constant"
    elif isinstance(type_, StructType):
        yield from _struct_faults(value, type_)
    elif isinstance(type_, TargetType):
        yield "does not support target extension type."
    elif isinstance(value, IntegerAttr):
        if not isinstance(type_, IntegerType):
            yield "expected integer type"
        if value.type is not type_ and op.since("2026-11"):
            yield f"attribute and type have different integer types: '{value.type}' vs. '{type_}'"
    elif isinstance(value, FloatAttr):
        yield from _float_faults(value.type, type_)
    elif isinstance(value, ElementsAttr):
        yield from _elements_faults(op, value, type_)
    elif not isinstance(value, ArrayAttr):
        yield "only supports integer, float, string or elements attributes"
    elif isinstance(type_, ArrayType):
        yield from _array_faults(op, value, type_, 0)
    else:
        yield "expected array or struct type for array attribute"


def _struct_faults(value: Attribute, struct: StructType) -> Iterator[str]:
    if not isinstance(value, ArrayAttr):
        yield "expected array attribute for struct type"
        return
    if len(value.value) != len(struct.fields):
        yield f"expected array attribute of size {len(struct.fields)}"
    for index, (element, field) in enumerate(zip(value.value, struct.fields, strict=True)):
        if not isa(field, "signless", "index", "float"):
            yield "expected struct element types to be floating point type or integer type"
        elif not isinstance(element, IntegerAttr | FloatAttr):
            yield "expected element of array attribute to be floating point or integer"
        elif element.type is not field:
            yield f"struct element at index {index} is of wrong type"


def _float_faults(written: FloatType, type_: Type) -> Iterator[str]:
    """An integer of the same width stands for a float that LLVM lacks."""
    if isinstance(type_, FloatType) and type_ is not written:
        yield "attribute and type have different float semantics"
    if isinstance(type_, IntegerType) and type_.width != written.width:
        yield f"expected integer type of width {written.width}"


def _elements_faults(op: Shape, value: ElementsAttr, type_: Type) -> Iterator[str]:
    element, count, scalable, written = type_, 1, False, value.type.element
    while isinstance(element, ArrayType | VectorType):
        count *= element.size if isinstance(element, ArrayType) else element.element_count
        scalable |= isa(element, "scalable vector")
        element = element.element
    if scalable:
        if not isinstance(value, DenseElementsAttr) or len(value.value) != 1:
            yield "scalable vector type requires a splat attribute"
        if not op.since("2026-11"):
            return
    elif element is type_:
        yield "expected vector or array type"
    elif count != value.type.element_count:
        yield f"type and attribute have a different number of elements: {count} vs. {value.type.element_count}"
    if isinstance(written, FloatType):
        yield from _float_faults(written, element)
    elif written is not element and (isa(written, "integer") or (isa(written, "index") and op.since("2026-11"))):
        if not isinstance(element, IntegerType):
            yield "expected integer element type for integer elements attribute"
        if op.since("2026-11"):
            yield f"attribute and type have different integer element types: '{written}' vs. '{element}'"


def _array_faults(op: Shape, value: ArrayAttr, array: ArrayType, dimension: int) -> Iterator[str]:
    inner, size = array.element, len(value.value)
    if size != array.size:
        yield f"array attribute size does not match array type size in dimension {dimension}: {size} vs. {array.size}"
    if isinstance(inner, PointerType) and op.since("2026-08"):
        for index, element in enumerate(value.value):
            if not isa(element, "#flat symbol", "#llvm.poison", *_FILLERS):
                yield f"pointer array element at index {index} must be a flat symbol reference, zero, undef, or poison"
        return
    if not isinstance(inner, ArrayType | StructType):
        yield "for array with an array attribute must have a struct element type"
        return
    for index, element in enumerate(value.value):
        if isa(element, *_FILLERS):
            continue
        if not isinstance(element, ArrayAttr):
            part = f"sub-array in dimension {dimension}" if isinstance(inner, ArrayType) else "struct element"
            yield f"nested attribute for {part} at index {index} must be a zero, or undef, or array attribute"
        elif isinstance(inner, ArrayType):
            yield from _array_faults(op, element, inner, dimension + 1)
        elif len(element.value) != len(inner.fields):
            yield (
                f"nested array attribute size for struct element at index {index} must match struct size: "
                f"{len(element.value)} vs. {len(inner.fields)}"
            )
