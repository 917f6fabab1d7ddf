"""`vector.print`, as calls to the functions of MLIR's runner library."""

from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir import types as t
from mlir_gpu_grammar.ir.interned import to_bytes
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from .lanes import Index, Shuffler, indices, vector_type

_PUNCTUATION = {"newline": "printNewline", "comma": "printComma", "open": "printOpen", "close": "printClose"}
# The numbers that LLVM's `APFloat` gives to the formats that have no function of their own.
_FLOAT_SEMANTICS = {
    "f8E5M2": 7,
    "f8E5M2FNUZ": 8,
    "f8E4M3": 9,
    "f8E4M3FN": 10,
    "f8E4M3FNUZ": 11,
    "f8E4M3B11FNUZ": 12,
    "f8E3M4": 13,
    "f8E8M0FNU": 15,
    "f6E3M2FN": 16,
    "f6E2M3FN": 17,
    "f4E2M1FN": 18,
}


@converts("vector.print")
def _print(converter: Converter, op: Op) -> None:
    if isinstance(text := op.form.attributes.get("stringLiteral"), a.StringAttr):
        _print_string(converter, text.value + "\0")
        return
    for value in op.operands:
        if isinstance(value.source_type, t.VectorType):
            _print_part(converter, Shuffler(converter), value, ())
        else:
            _print_scalar(converter, value)
    if callee := _PUNCTUATION.get(op.form.value("punctuation")):
        converter.call(callee, [])


def _print_string(converter: Converter, text: str) -> None:
    symbol = converter.add_symbol(
        converter.unused_name("vector_print_str_"),
        "llvm.mlir.global",
        global_type=a.TypeAttr(ArrayType(len(to_bytes(text)), t.IntegerType(8))),
        constant=a.UNIT,
        linkage=converter.attribute("#llvm.linkage<private>"),
        value=a.string_attr(text),
    )
    converter.call("printString", [converter.op("llvm.mlir.addressof", type=POINTER, global_name=symbol)])


def _print_part(converter: Converter, shuffler: Shuffler, vector: Value, position: Index) -> None:
    shape = vector_type(vector).shape or (1,)
    if len(position) == len(shape):
        _print_scalar(converter, shuffler.scalar(vector, position))
        return
    converter.call("printOpen", [])
    for (at,) in indices([shape[len(position)]]):
        if at:
            converter.call("printComma", [])
        _print_part(converter, shuffler, vector, (*position, at))
    converter.call("printClose", [])


def _print_scalar(converter: Converter, value: Value) -> None:
    type_ = value.source_type
    if type_.text in ("f32", "f64"):
        converter.call(f"print{type_.text.upper()}", [value])
    elif type_.text in ("f16", "bf16"):
        converter.call(f"print{type_.text.upper()}", [converter.op("llvm.bitcast", value, type=t.IntegerType(16))])
    elif type_.text in _FLOAT_SEMANTICS:
        semantics = converter.constant(t.I32, _FLOAT_SEMANTICS[type_.text])
        converter.call("printApFloat", [semantics, converter.op("llvm.zext", value, type=t.I64)])
    elif isinstance(value.type, t.IntegerType) and value.type.width <= 64:
        unsigned = type_.text == "index" or type_.text.startswith("ui")
        if value.type.width < 64:
            value = converter.op("llvm.zext" if unsigned or value.type.width == 1 else "llvm.sext", value, type=t.I64)
        converter.call("printU64" if unsigned else "printI64", [value])
    else:
        raise LoweringError(f"MLIR's runner library cannot print '{type_}'")
