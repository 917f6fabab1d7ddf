"""The ops that are one instruction, intrinsic or library call."""

from __future__ import annotations

from functools import partial

from mlir_gpu_grammar.ir.types import Type, VectorType

from ....ir import Op, Value
from ...converter import Converter, converts
from ...unrolling import by_row
from .elementwise import as_op, elementwise
from .libraries import call_or_op

_TARGETS = {
    **{f"{name}i": name for name in ("add", "sub", "mul", "and", "or", "xor", "shl", "trunc")},
    **{f"{name}f": f"f{name}" for name in ("add", "sub", "mul", "div", "rem", "neg")},
    **{f"{name}f": f"intr.{name}" for name in ("maximum", "minimum", "maxnum", "minnum", "maximumnum", "minimumnum")},
    **{name: name for name in ("sitofp", "uitofp", "fptosi", "fptoui")},
    "divsi": "sdiv",
    "divui": "udiv",
    "remsi": "srem",
    "remui": "urem",
    "shrsi": "ashr",
    "shrui": "lshr",
    "maxsi": "intr.smax",
    "maxui": "intr.umax",
    "minsi": "intr.smin",
    "minui": "intr.umin",
    "extsi": "sext",
    "extui": "zext",
}
for _name, _target in _TARGETS.items():
    elementwise(f"arith.{_name}")(partial(call_or_op, f"llvm.{_target}"))


@elementwise("arith.cmpi", "arith.cmpf")
def _compare(converter: Converter, op: Op, type_: Type, left: Value, right: Value) -> Value:
    predicate = op.form.attributes["predicate"]  # the two dialects number them alike
    return as_op(f"llvm.{op.name[-1]}cmp", converter, op, type_, left, right, predicate=predicate)


@converts("arith.select")
def _select(converter: Converter, op: Op) -> Value:
    select = partial(as_op, "llvm.select", converter, op)
    type_ = op.results[0].source_type
    if isinstance(op.operands[0].source_type, VectorType):
        return by_row(converter, type_, op.operands, select)
    return select(type_, *op.operands)
