"""Rules for casts, and for the ops on aggregates and vectors."""

from __future__ import annotations

from ...hooks import rule
from ...ir.llvm_types import PPC_FP128, ByteType, PointerType, StructType
from ...ir.types import Type, VectorType, element_of
from ...problems import Code
from ...syntax.shape import Shape
from .directives import type_at

_MAX_VECTOR_BITS = 2**17


def _vector(op: Shape, name: str) -> VectorType:
    type_ = op.type(name)
    assert isinstance(type_, VectorType)
    return type_


def _element_width(type_: Type) -> int:
    """Pointers count for nothing, as in MLIR."""
    element = element_of(type_)
    return 128 if element is PPC_FP128 else getattr(element, "width", 0)


@rule("llvm.zext", "llvm.sext")
def _extension_widens(op: Shape) -> None:
    source, target = op.type("arg"), op.type("res")
    if isinstance(source, VectorType) != isinstance(target, VectorType):
        kinds = ("a vector", "an integer") if isinstance(source, VectorType) else ("an integer", "a vector")
        message = "input type is {} but output type is {}".format(*kinds)
    elif isinstance(source, VectorType) and source.with_element(element_of(target)) is not target:
        message = "input and output vectors are of incompatible shape"
    elif _element_width(target) <= _element_width(source):
        message = "integer width of the output type is smaller or equal to the integer width of the input type"
    else:
        return
    raise op.plain_error(message, Code.TYPE_MISMATCH, "arg")


@rule("llvm.bitcast")
def _bitcast_keeps_pointers(op: Shape) -> None:
    source, target = op.type("arg"), op.type("res")
    elements = element_of(source), element_of(target)
    pointers = sum(isinstance(element, PointerType) for element in elements)
    if not pointers or any(isinstance(element, ByteType) for element in elements):
        return
    if pointers == 1:
        message = "can only cast pointers from and to pointers"
    elif isinstance(target, VectorType) and not isinstance(source, VectorType):
        message = "cannot cast pointer to vector of pointers"
    elif isinstance(source, VectorType) and not isinstance(target, VectorType):
        message = "cannot cast vector of pointers to pointer"
    elif elements[0] is not elements[1]:
        message = "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead"
    else:
        return
    raise op.error(message, Code.TYPE_MISMATCH, "arg")


@rule("llvm.extractvalue", "llvm.insertvalue")
def _element_at_position(op: Shape) -> None:
    container = op.type("container")
    if isinstance(element := type_at(container, op.value("position")), str):
        raise op.error(element, Code.ATTRIBUTE, "position")
    if op.name == "llvm.insertvalue":
        if (value := op.type("value")) is not element:
            raise op.error(f"Type mismatch: cannot insert '{value}' into '{container}'", Code.TYPE_MISMATCH, "value")
    elif (result := op.type("res")) is not element:
        raise op.error(
            f"Type mismatch: extracting from '{container}' should produce '{element}' but this op returns '{result}'",
            Code.TYPE_MISMATCH,
        )


@rule("llvm.shufflevector")
def _scalable_shuffle_is_splat(op: Shape) -> None:
    if _vector(op, "v1").scalable and any(op.value("mask")):
        raise op.error("expected a splat operation for scalable vectors", Code.ATTRIBUTE, "mask")


@rule("llvm.intr.vector.insert", "llvm.intr.vector.extract")
def _vector_sizes(op: Shape) -> None:
    for name in ("srcvec", "res"):
        if _vector(op, name).element_count * _element_width(op.type(name)) > _MAX_VECTOR_BITS:
            raise op.error("failed to verify that vectors are not bigger than 2^17 bits.", Code.TYPE_MISMATCH, name)


@rule("llvm.intr.vector.interleave2")
def _interleaving_keeps_scalability(op: Shape) -> None:
    result = op.type("res")
    if not isinstance(result, VectorType) or result.scalable != _vector(op, "vec1").scalable:
        raise op.error("failed to verify that result has twice as many elements as 'vec1'", Code.TYPE_MISMATCH)


@rule("llvm.intr.masked.gather", "llvm.intr.masked.scatter")
def _one_pointer_for_each_lane(op: Shape) -> None:
    data, number = ("res", 1) if op.name.endswith("gather") else ("value", 2)
    expected = _vector(op, data).with_element(_vector(op, "ptrs").element)
    if op.type("ptrs") is not expected:
        raise op.error(f"expected operand #{number} type to be '{expected}'", Code.OPERAND, "ptrs")


@rule("llvm.intr.sincos", "llvm.intr.modf")
def _pair_of_results(op: Shape) -> None:
    result = op.type("res")
    if not isinstance(result, StructType) or result.fields != (op.type("val"),) * 2:
        raise op.error(
            f"expected result type to be {'a' if op.since('2026-11') else 'an'} homogeneous struct with two elements "
            f"matching the operand type, but got '{result}'",
            Code.RESULT,
        )
