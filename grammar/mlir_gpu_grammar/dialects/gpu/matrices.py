"""`!gpu.mma_matrix` and the ops on it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ...catalog.predicates import isa
from ...hooks import directive, rule, value_rule
from ...ir.types import DialectType, IntegerType, Type
from ...problems import Code
from ...syntax.cursor import Cursor
from ...syntax.shape import Shape
from .memory import has_unit_last_stride

_DIMENSION = re.compile(r"(\d+)\s*x")
_ROLES = ["AOp", "BOp", "COp"]


@directive("gpu.MatrixShape")
class _MatrixShape:
    @staticmethod
    def parse(cursor: Cursor) -> tuple[tuple[int, ...], Type]:
        shape = []
        while size := cursor.match(_DIMENSION):
            shape.append(int(size[1]))
        if cursor.peek("?"):
            raise cursor.error("expected static shape")
        return tuple(shape), cursor.type()

    @staticmethod
    def print(_printer: None, shape: Sequence[int], element: Type) -> str:
        return "x".join(map(str, (*shape, element)))


@value_rule("!gpu.mma_matrix")
def _matrix_type(matrix: DialectType, cursor: Cursor) -> None:
    element = matrix["elementType"]
    if matrix["operand"] not in _ROLES:
        raise cursor.error("operand expected to be one of AOp, BOp or COp")
    if len(matrix["shape"]) != 2:
        raise cursor.error("MMAMatrixType must have exactly two dimensions")
    any_32_bits = isinstance(element, IntegerType) and element.width == 32
    if not any_32_bits and not isa(element, "si8", "ui8", "f16", "f32", "f64"):
        raise cursor.error("MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64")


def _parameter(op: Shape, operand: str, parameter: str) -> Any:
    matrix = op.type(operand)
    assert isinstance(matrix, DialectType)
    return matrix[parameter]


@rule("gpu.subgroup_mma_load_matrix")
def _load(op: Shape) -> None:
    if not has_unit_last_stride(op.type("srcMemref")):
        raise op.plain_error("expected source memref most minor dim must have unit stride", Code.OPERAND, "srcMemref")


@rule("gpu.subgroup_mma_store_matrix")
def _store(op: Shape) -> None:
    if not has_unit_last_stride(op.type("dstMemref")):
        message = "expected destination memref most minor dim must have unit stride"
        raise op.plain_error(message, Code.OPERAND, "dstMemref")
    if _parameter(op, "src", "operand") != "COp":
        raise op.plain_error("expected the operand matrix being stored to have 'COp' operand type", Code.OPERAND, "src")


@rule("gpu.subgroup_mma_compute")
def _compute(op: Shape) -> None:
    operands = ("opA", "opB", "opC")
    for name, role in zip(operands, _ROLES, strict=True):
        if _parameter(op, name, "operand") != role:
            raise op.plain_error("operands must be in the order AOp, BOp, COp", Code.OPERAND, name)
    (m, k), (rows, n), result = (_parameter(op, name, "shape") for name in operands)
    if rows != k or result != (m, n):
        message = "operand shapes do not satisfy matmul constraints"
        raise op.plain_error(message, Code.TYPE_MISMATCH, "opB" if rows != k else "opC")
