"""What each `#vector.kind` means in LLVM, between two values and across the lanes of one."""

from __future__ import annotations

from math import inf, nan
from typing import NamedTuple

from mlir_gpu_grammar.ir.llvm_types import is_llvm_float
from mlir_gpu_grammar.ir.types import I32, FloatType, IntegerType, Type, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter
from ..arith.flags import flags_for
from .lanes import vector_type


class _Kind(NamedTuple):
    binary: str
    reduction: str
    neutral: float
    predicated: bool = True  # whether it has a `vp.reduce` intrinsic in every version
    ordered: bool = False  # whether its reduction goes lane by lane from a start value


_FLOAT_KINDS = {
    "add": _Kind("fadd", "fadd", 0, ordered=True),
    "mul": _Kind("fmul", "fmul", 1, ordered=True),
    "minnumf": _Kind("intr.minnum", "fmin", nan),
    "maxnumf": _Kind("intr.maxnum", "fmax", nan),
    "minimumf": _Kind("intr.minimum", "fminimum", inf, predicated=False),
    "maximumf": _Kind("intr.maximum", "fmaximum", -inf, predicated=False),
    "minimumnumf": _Kind("intr.minimumnum", "fminimumnum", nan, predicated=False),
    "maximumnumf": _Kind("intr.maximumnum", "fmaximumnum", nan, predicated=False),
}


def _integer_kinds(width: int) -> dict[str, _Kind]:
    return {
        "add": _Kind("add", "add", 0),
        "mul": _Kind("mul", "mul", 1),
        "and": _Kind("and", "and", -1),
        "or": _Kind("or", "or", 0),
        "xor": _Kind("xor", "xor", 0),
        "minui": _Kind("intr.umin", "umin", -1),
        "maxui": _Kind("intr.umax", "umax", 0),
        "minsi": _Kind("intr.smin", "smin", 2 ** (width - 1) - 1),
        "maxsi": _Kind("intr.smax", "smax", -(2 ** (width - 1))),
    }


class Combiner:
    """The arithmetic of one op: its kind and fast-math flags, on the elements of its result. It works on rows."""

    def __init__(self, converter: Converter, op: Op) -> None:
        self._converter = converter
        element = element_of(op.results[0].source_type)
        self.floating = isinstance(element, FloatType)
        if self.floating and not is_llvm_float(element):
            raise LoweringError(f"LLVM IR has no arithmetic on '{element}'")
        self._element = converter.llvm_type(element)
        self._kinds = _integer_kinds(self._element.width) if isinstance(self._element, IntegerType) else _FLOAT_KINDS
        has_kind = op.form.spec and "kind" in op.form.spec.attributes
        self._kind = self._kinds[(has_kind and op.form.value("kind")) or "add"]
        self._flags = flags_for(converter, op, f"llvm.{self._kind.binary}").get("fastmathFlags")

    def combine(self, left: Value, right: Value) -> Value:
        return self._converter.op(f"llvm.{self._kind.binary}", left, right, fastmathFlags=self._flags)

    def multiply(self, left: Value, right: Value) -> Value:
        return self._converter.op(f"llvm.{self._kinds['mul'].binary}", left, right, fastmathFlags=self._flags)

    def accumulate_product(self, left: Value, right: Value, accumulator: Value) -> Value:
        if self._kind.binary == "fadd":
            return self._converter.op("llvm.intr.fmuladd", left, right, accumulator, fastmathFlags=self._flags)
        return self.combine(self.multiply(left, right), accumulator)

    def reduce(self, row: Value, start: Value | None, mask: Value | None) -> Value:
        converter, kind, name = self._converter, self._kind, f"llvm.intr.vector.reduce.{self._kind.reduction}"
        if mask and kind.predicated:
            start, length = start or self._neutral(self._element), vector_type(row).element_count
            return converter.op(
                f"llvm.intr.vp.reduce.{kind.reduction}", start, row, mask, converter.constant(I32, length)
            )
        if kind.ordered:
            return converter.op(name, start or self._neutral(self._element), row, fastmathFlags=self._flags)
        if mask:
            row = select(converter, mask, row, self._neutral(row.type))
        flags = None if mask else self._flags  # `nnan` or `ninf` would make poison of the neutral element
        reduced = converter.op(name, row, type=self._element, fastmathFlags=flags)
        return converter.op(f"llvm.{kind.binary}", start, reduced, fastmathFlags=flags) if start else reduced

    def _neutral(self, type_: Type) -> Value:
        return self._converter.constant(type_, self._kind.neutral)


def select(converter: Converter, mask: Value, then: Value, otherwise: Value) -> Value:
    """Between two rows."""
    return converter.op("llvm.select", mask, then, otherwise, type=then.source_type)
