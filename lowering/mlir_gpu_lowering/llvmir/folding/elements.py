"""Folds reads and writes of the elements of aggregates and vectors."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.types import I32, VectorType

from ..types import members
from ..values import (
    Constant,
    Expression,
    Number,
    Undefined,
    aggregate,
    elements_of,
    is_zero,
    lane_of,
    poison,
    splat,
    unsigned,
)


def extraction(container: Constant, position: Sequence[int]) -> Constant | None:
    for index in position:
        if not (elements := elements_of(container)):
            return None
        container = elements[index] if 0 <= index < len(elements) else poison(elements[0].type)
    return container


def insertion(container: Constant, value: Constant, position: Sequence[int]) -> Constant | None:
    if not position:
        return value
    if not (elements := list(elements_of(container) or ())):
        return None
    if not 0 <= position[0] < len(elements):
        return poison(container.type)
    if not (inner := insertion(elements[position[0]], value, position[1:])):
        return None
    elements[position[0]] = inner
    return aggregate(container.type, elements)


def lane_extraction(vector: Constant, index: Constant) -> Constant:
    assert isinstance(vector.type, VectorType)
    element = vector.type.element
    if isinstance(index, Undefined) or isinstance(vector, Undefined):
        return Undefined(element, "poison" if isinstance(index, Undefined) else vector.text)
    if isinstance(index, Number):
        if folded := extraction(vector, [unsigned(index)]):
            return folded
        if unsigned(index) < vector.type.element_count and (lane := lane_of(vector)):
            return lane
        if isinstance(vector, Expression) and vector.opcode == "insertelement":
            before, value, place = vector.operands
            if isinstance(place, Number):
                return value if unsigned(place) == unsigned(index) else lane_extraction(before, index)
    return Expression(element, "extractelement", vector, index)


def lane_insertion(vector: Constant, value: Constant, index: Constant) -> Constant:
    if isinstance(index, Undefined):
        return poison(vector.type)
    if is_zero(vector) and is_zero(value):
        return vector
    folded = isinstance(index, Number) and insertion(vector, value, [unsigned(index)])
    return folded or Expression(vector.type, "insertelement", vector, value, index)


def shuffle(type_: VectorType, first: Constant, second: Constant, mask: Sequence[int], unchosen: str) -> Constant:
    if max(mask) < 0:
        return poison(type_)
    if type_.scalable:  # the mask can only repeat the first lane
        return splat(type_, lane_extraction(first, Number(I32, 0)))
    count = len(members(first.type))
    lanes = [
        Undefined(type_.element, unchosen)
        if index < 0
        else lane_extraction((first, second)[index // count], Number(I32, index % count))
        for index in mask
    ]
    return aggregate(type_, lanes)
