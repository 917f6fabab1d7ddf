from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.types import FloatType, VectorType, element_of

from ....ir import Op, Value
from ...converter import Converter, converts


@converts("arith.constant")
def _constant(converter: Converter, op: Op) -> Value:
    type_, value = op.results[0].source_type, op.form.attributes["value"]
    element = converter.llvm_type(element_of(type_))
    if isinstance(type_, VectorType) and isinstance(value, a.DenseElementsAttr):
        numbers = value.value if isinstance(element, FloatType) else [a.wrapped(element, n) for n in value.value]
        value = a.dense_attr(VectorType(type_.shape or (1,), element, True, type_.scalable), numbers)
    elif isinstance(value, a.IntegerAttr):
        value = a.integer_attr(element, value.value)
    elif isinstance(value, a.FloatAttr) and element is not type_:
        value = a.integer_attr(element, value.bits)
    return converter.op("llvm.mlir.constant", type=type_, value=value)
