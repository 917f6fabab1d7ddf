"""The ops that take elements or rows out of vectors, put them in, and make vectors of scalars."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.attributes import DenseElementsAttr, IntegerAttr, wrapped
from mlir_gpu_grammar.ir.llvm_types import ArrayType
from mlir_gpu_grammar.ir.types import DYNAMIC, I64, Type, VectorType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from .lanes import Index, Shuffler, from_scalars, indices, splat, vector_type

Position = Sequence[int | Value]


def _position(converter: Converter, op: Op, vector: Value) -> Position | None:
    """With the indices that are constants as numbers. None if one is out of bounds, which makes the result poison."""
    dynamic = iter(op.named("dynamic_position"))
    position: list[int | Value] = []
    for index, size in zip(op.form.value("static_position"), vector_type(vector).shape, strict=False):
        at = next(dynamic) if index == DYNAMIC else index
        if isinstance(at, Value) and isinstance(known := converter.constant_of(at), IntegerAttr):
            at = known.value
        if isinstance(at, int) and not 0 <= at < size:
            return None
        position.append(at)
    return position if vector_type(vector).rank else [0]


def _lane_number(converter: Converter, at: int | Value) -> Value:
    return converter.constant(I64, at) if isinstance(at, int) else at


def _select_if(converter: Converter, index: Value, number: int, then: Value, otherwise: Value) -> Value:
    """LLVM indexes arrays by constants only, so a dynamic index chooses among all the candidates."""
    chosen = converter.compare("eq", index, converter.constant(I64, number))
    return converter.op("llvm.select", chosen, then, otherwise, type=then.type)


def _extracted(converter: Converter, container: Value, position: Position) -> Value:
    for at in position:
        type_ = container.type
        if isinstance(type_, VectorType):
            container = converter.op("llvm.extractelement", container, _lane_number(converter, at), type=type_.element)
        elif isinstance(at, int):
            container = converter.extract(container, at)
        else:
            assert isinstance(type_, ArrayType)
            container, *others = (converter.extract(container, *index) for index in indices([type_.size]))
            for number, other in enumerate(others, 1):
                container = _select_if(converter, at, number, other, container)
    return container


def _inserted(converter: Converter, container: Value, value: Value, position: Position) -> Value:
    if not position:
        return value
    at, *rest = position
    if isinstance(container.type, VectorType):
        return converter.op("llvm.insertelement", container, value, _lane_number(converter, at))
    if isinstance(at, int):
        part = _inserted(converter, converter.extract(container, at), value, rest) if rest else value
        return converter.insert(container, part, at)
    assert isinstance(container.type, ArrayType)
    for (number,) in indices([container.type.size]):
        old = converter.extract(container, number)
        part = _select_if(converter, at, number, _inserted(converter, old, value, rest), old)
        container = converter.insert(container, part, number)
    return container


@converts("vector.extract")
def _extract(converter: Converter, op: Op) -> Value:
    source, result = op.operand("source"), op.results[0]
    if (position := _position(converter, op, source)) is None:
        return converter.poison(result.type)
    part = _extracted(converter, source, position)
    if part.type is result.type:
        return part
    # MLIR 22 lets a vector of one element stand for that element, and the reverse.
    return (
        splat(converter, result.type, part) if isinstance(result.type, VectorType) else _extracted(converter, part, [0])
    )


@converts("vector.insert")
def _insert(converter: Converter, op: Op) -> Value:
    value, target = op.operand("valueToStore"), op.operand("dest")
    if (position := _position(converter, op, target)) is None:
        return converter.poison(target.type)
    part, whole = value.source_type, vector_type(target)
    shape, element = (part.shape, part.element) if isinstance(part, VectorType) else ((), part)
    if shape != whole.shape[len(position) :] or element is not whole.element:
        raise LoweringError(f"'{value.source_type}' is not the shape of a part of '{target.source_type}'")
    return _inserted(converter, target, value, position)


@converts("vector.broadcast")
def _broadcast(converter: Converter, op: Op) -> Value:
    source, type_ = op.operands[0], vector_type(op.results[0])
    if not isinstance(source.source_type, VectorType):
        return splat(converter, type_, source)
    shape = vector_type(source).shape

    def source_index(index: Index) -> Index:
        return tuple(at % size for at, size in zip(index[len(index) - len(shape) :], shape, strict=True))

    return Shuffler(converter).vector(type_, lambda index: (source, source_index(index)))


@converts("vector.from_elements")
def _from_elements(converter: Converter, op: Op) -> Value:
    type_ = vector_type(op.results[0])
    return from_scalars(converter, type_, dict(zip(indices(type_.shape), op.operands, strict=True)).__getitem__)


@converts("vector.to_elements")
def _to_elements(converter: Converter, op: Op) -> list[Value]:
    shuffler, source = Shuffler(converter), op.operands[0]
    return [shuffler.scalar(source, index) for index in indices(vector_type(source).shape)]


def constant_vector(converter: Converter, type_: VectorType, numbers: Sequence[int]) -> Value:
    """Of integers, given in row-major order."""
    element: Type = converter.llvm_type(type_.element)
    elements = tuple(wrapped(element, number) for number in numbers)
    value = DenseElementsAttr(
        VectorType(type_.shape or (1,), element), elements if len(set(elements)) > 1 else elements[:1]
    )
    return converter.op("llvm.mlir.constant", type=type_, value=value)


@converts("vector.step")
def _step(converter: Converter, op: Op) -> Value:
    type_ = vector_type(op.results[0])
    return constant_vector(converter, type_, [at for (at,) in indices(type_.shape)])


@converts("vector.vscale", "vector.scalable.extract", "vector.scalable.insert")
def _scalable(_converter: Converter, _op: Op) -> None:
    raise LoweringError("no GPU has scalable vectors")
