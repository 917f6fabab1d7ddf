"""Each index op has a twin in arith."""

from __future__ import annotations

from mlir_gpu_grammar.ir.types import INDEX

from ...ir import Op, Value
from ..converter import Converter, converts

_TWINS = {
    f"index.{name}": f"arith.{name}i"
    for name in (
        *("add", "sub", "mul", "and", "or", "xor", "shl", "floordivs"),
        *(stem + sign for stem in ("div", "ceildiv", "rem", "max", "min", "shr") for sign in "su"),
    )
}


@converts(*_TWINS)
def _binary(converter: Converter, op: Op) -> Value:
    return converter.op(_TWINS[op.name], *op.operands)


@converts("index.casts", "index.castu")
def _cast(converter: Converter, op: Op) -> Value:
    twin = "arith.index_cast" if op.name == "index.casts" else "arith.index_castui"
    return converter.op(twin, *op.operands, type=op.results[0].source_type)


@converts("index.constant", "index.bool.constant")
def _constant(converter: Converter, op: Op) -> Value:
    return converter.constant(op.results[0].source_type, op.form.value("value"))


@converts("index.cmp")
def _compare(converter: Converter, op: Op) -> Value:
    return converter.compare(op.form.value("pred"), *op.operands)


@converts("index.sizeof")
def _sizeof(converter: Converter, _op: Op) -> Value:
    return converter.constant(INDEX, 64)
