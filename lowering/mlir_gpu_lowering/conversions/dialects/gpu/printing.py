"""`gpu.printf`, through CUDA's `vprintf` or the ROCm device library."""

from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import to_bytes
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType, StructType
from mlir_gpu_grammar.ir.types import F64, I1, I8, I32, I64, FloatType, IntegerType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, Values, converts
from ...descriptors import stack_slot
from ..amdgpu.registers import recast
from .memory import global_address
from .targets import on_amd

_ARGUMENTS_PER_CALL = 7


@converts("gpu.printf")
def _printf(converter: Converter, op: Op) -> None:
    text = a.string_attr(op.form.value("format") + "\0")
    length = len(to_bytes(text.value))
    name = converter.unused_name("printfFormat_")
    format_ = global_address(converter, name, ArrayType(length, I8), POINTER, constant=a.UNIT, value=text)
    arguments = [_promoted(converter, value) for value in op.operands]
    if on_amd(converter):
        _send_to_host(converter, format_, length, arguments)
    else:
        converter.call("vprintf", [format_, _packed(converter, arguments)], [I32])


def _promoted(converter: Converter, value: Value) -> Value:
    """As C passes it to a variadic function, which is what the format's conversions expect."""
    type_ = value.source_type
    if isinstance(type_, FloatType | IntegerType) and type_.width > 64:
        raise LoweringError(f"printf cannot print a '{type_}'")
    if isinstance(type_, FloatType):
        return value if type_ is F64 else converter.op("arith.extf", value, type=F64)
    if not isinstance(type_, IntegerType) or value.type in (I32, I64):
        return value
    unsigned = type_ is I1 or type_.signedness == "u"
    return converter.op("llvm.zext" if unsigned else "llvm.sext", value, type=I32 if type_.width < 32 else I64)


def _packed(converter: Converter, arguments: Values) -> Value:
    if not arguments:
        return converter.op("llvm.mlir.zero", type=POINTER)
    record = converter.poison(StructType(tuple(value.type for value in arguments)))
    for at, value in enumerate(arguments):
        record = converter.insert(record, value, at)
    with converter.at_entry():
        slot = stack_slot(converter, record.type)
    converter.create("llvm.store", {"value": [record], "addr": [slot]})
    return slot


def _send_to_host(converter: Converter, format_: Value, length: int, arguments: Values) -> None:
    """Each call adds to a message, and says whether it is the last."""
    zero = converter.constant(I64, 0)
    message = converter.call("__ockl_printf_begin", [zero], [I64])
    rest = [converter.constant(I64, length), converter.constant(I32, not arguments)]
    message = converter.call("__ockl_printf_append_string_n", [*message, format_, *rest], [I64])
    words = [recast(converter, value, I64) for value in arguments]
    while words:
        batch, words = words[:_ARGUMENTS_PER_CALL], words[_ARGUMENTS_PER_CALL:]
        count, last = converter.constant(I32, len(batch)), converter.constant(I32, not words)
        batch += [zero] * (_ARGUMENTS_PER_CALL - len(batch))
        message = converter.call("__ockl_printf_append_args", [*message, count, *batch, last], [I64])
