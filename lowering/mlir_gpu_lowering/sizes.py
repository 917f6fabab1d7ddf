"""Refuses values that would take minutes or gigabytes to take apart. A global's initializer stays whole."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.llvm_types import ArrayType, StructType
from mlir_gpu_grammar.ir.types import IntegerType, Type, VectorType

from .ir import Op, TooLargeError

_GLOBAL = "llvm.mlir.global"


class _Size(NamedTuple):
    scalars: int
    widest_integer: int


def require_convertible(types: Sequence[Type], op: Operation | None) -> None:
    for type_ in types:
        if _size(type_).scalars > limits.ELEMENTS and not (op and op.parent and op.parent.name == _GLOBAL):
            raise TooLargeError(limits.TOO_MANY_ELEMENTS, op)


def require_compilable(root: Op) -> None:
    """LLVM's back ends give each scalar a register, and each pair of words in a product an instruction."""
    for op in root.walk() if root.name != _GLOBAL else ():
        arguments = (value for region in op.regions for block in region.blocks for value in block.arguments)
        for value in (*op.results, *arguments) if op.regions else op.results:
            scalars, widest_integer = _size(value.source_type)
            if scalars > limits.COMPILED_ELEMENTS or widest_integer > limits.COMPILED_BITS:
                raise TooLargeError(limits.TOO_LARGE_TO_COMPILE, op.origin)


@lru_cache(256)
def _size(type_: Type) -> _Size:
    if isinstance(type_, ArrayType | VectorType):
        scalars, widest_integer = _size(type_.element)
        return _Size(scalars * (type_.size if isinstance(type_, ArrayType) else type_.element_count), widest_integer)
    if isinstance(type_, StructType) and type_.fields:
        counts, widths = zip(*map(_size, type_.fields), strict=True)
        return _Size(sum(counts), max(widths))
    return _Size(1, type_.width if isinstance(type_, IntegerType) else 0)
