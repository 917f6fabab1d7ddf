"""Conversions that are written for a scalar or a row, and hold for vectors of any rank and floats of any width."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from mlir_gpu_grammar.ir.attributes import Attribute
from mlir_gpu_grammar.ir.types import F32, Type, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...unrolling import by_row, like
from .flags import translated
from .small_floats import is_small, narrowed, widened

# Takes the converter, the op, the type of the result and the operands.
RowConversion = Callable[..., Value]


def elementwise(*names: str) -> Callable[[RowConversion], RowConversion]:
    def register(function: RowConversion) -> RowConversion:
        @converts(*names)
        def convert(converter: Converter, op: Op) -> Value:
            return by_row(converter, op.results[0].source_type, op.operands, partial(in_f32, function, converter, op))

        return function

    return register


def in_f32(function: RowConversion, converter: Converter, op: Op, type_: Type, *operands: Value) -> Value:
    """Floats that LLVM has no type for are computed in f32."""
    wide = [widened(converter, each) if is_small(each.source_type) else each for each in operands]
    if not is_small(type_):
        return function(converter, op, type_, *wide)
    if op.form.value("roundingmode") not in (None, "to_nearest_even"):
        raise LoweringError(f"mlir-gpu rounds to '{element_of(type_)}' only with 'to_nearest_even'")
    return narrowed(converter, function(converter, op, like(type_, F32), *wide), type_)


def as_op(
    target: str, converter: Converter, op: Op, type_: Type, *operands: Value, **attributes: Attribute | None
) -> Value:
    """An llvm op with the flags of `op`."""
    name, flags = translated(converter, op, target)
    return converter.op(name, *operands, type=type_, **flags, **attributes)
