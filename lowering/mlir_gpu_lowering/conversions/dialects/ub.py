from __future__ import annotations

from ...ir import Op, Value
from ..converter import Converter, converts


@converts("ub.poison")
def _poison(converter: Converter, op: Op) -> Value:
    return converter.poison(op.results[0].source_type)


@converts("ub.unreachable")
def _unreachable(converter: Converter, _op: Op) -> None:
    converter.create("llvm.unreachable", {})
