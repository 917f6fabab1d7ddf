"""The integer ops that take several instructions."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I1, IntegerType, Type, element_of

from ....ir import Op, Value
from ...converter import Converter, Values, converts
from ...unrolling import like, several_by_row
from .elementwise import elementwise


@elementwise("arith.ceildivui")
def _unsigned_ceiling(converter: Converter, _op: Op, type_: Type, left: Value, right: Value) -> Value:
    inexact = converter.compare("ne", converter.op("llvm.urem", left, right), converter.constant(type_, 0))
    return converter.op("llvm.add", converter.op("llvm.udiv", left, right), _counted(converter, inexact, type_))


@elementwise("arith.ceildivsi", "arith.floordivsi")
def _signed_rounding(converter: Converter, op: Op, type_: Type, left: Value, right: Value) -> Value:
    """`sdiv` rounds toward zero, which is one off for inexact quotients of one sign."""
    predicate, step = ("sge", "llvm.add") if op.name == "arith.ceildivsi" else ("slt", "llvm.sub")
    zero = converter.constant(type_, 0)
    inexact = converter.compare("ne", converter.op("llvm.srem", left, right), zero)
    off = converter.op("llvm.and", inexact, converter.compare(predicate, converter.op("llvm.xor", left, right), zero))
    return converter.op(step, converter.op("llvm.sdiv", left, right), _counted(converter, off, type_))


def _counted(converter: Converter, condition: Value, type_: Type) -> Value:
    return condition if element_of(type_) is I1 else converter.op("llvm.zext", condition, type=type_)


@converts("arith.addui_extended", "arith.subui_extended")
def _with_carry(converter: Converter, op: Op) -> Values:
    name = f"llvm.intr.{'uadd' if op.name == 'arith.addui_extended' else 'usub'}.with.overflow"

    def make(types: Sequence[Type], left: Value, right: Value) -> Values:
        pair = converter.op(name, left, right, type=StructType(tuple(map(converter.llvm_type, types))))
        return [converter.extract(pair, at) for at in range(2)]

    return several_by_row(converter, op.form.result_types, op.operands, make)


@converts("arith.mulsi_extended", "arith.mului_extended")
def _full_product(converter: Converter, op: Op) -> Values:
    extend = "llvm.sext" if op.name == "arith.mulsi_extended" else "llvm.zext"
    element = converter.llvm_type(element_of(op.results[0].source_type))
    assert isinstance(element, IntegerType)

    def make(types: Sequence[Type], *operands: Value) -> Values:
        wide = like(types[0], IntegerType(2 * element.width))
        product = converter.op("llvm.mul", *(converter.op(extend, each, type=wide) for each in operands))
        high = converter.op("llvm.lshr", product, converter.constant(wide, element.width))
        return [converter.op("llvm.trunc", half, type=types[0]) for half in (product, high)]

    return several_by_row(converter, op.form.result_types, op.operands, make)
