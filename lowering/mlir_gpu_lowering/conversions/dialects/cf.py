from __future__ import annotations

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import to_bytes
from mlir_gpu_grammar.ir.llvm_types import POINTER, ArrayType
from mlir_gpu_grammar.ir.types import I8, I32, I64

from ...ir import Op, Value
from ..converter import Converter, converts

_BRANCHES = {"cf.br": "llvm.br", "cf.cond_br": "llvm.cond_br", "cf.switch": "llvm.switch"}


@converts(*_BRANCHES)
def _branch(converter: Converter, op: Op) -> None:
    operands = {"value" if name == "flag" else name: op.named(name) for name in op.form.operand_groups}
    attributes = {name: value for name, value in op.form.attributes.items() if name != "operandSegmentSizes"}
    converter.create(_BRANCHES[op.name], operands, (), op.successors, **attributes)


@converts("cf.assert")
def _assert(converter: Converter, op: Op) -> None:
    failed, after = converter.new_block(), converter.new_block()
    converter.jump_if(op.operand("arg"), after, failed)
    converter.start(failed)
    if not (converter.on_device or converter.module.for_assembly):
        converter.call("puts", [_text(converter, "assert_msg_", op.form.value("msg"))])
        converter.call("abort", [])
    elif converter.module.vendor == "nvidia":
        texts = {"message": op.form.value("msg"), "file": "(unknown)", "func": converter.root.form.value("sym_name")}
        message, file, function = (_text(converter, f"assert_{name}_", text) for name, text in texts.items())
        line_of = converter.module.line_of
        line = converter.constant(I32, line_of(op.origin) + 1) if line_of else converter.poison(I32)
        converter.call("__assertfail", [message, file, line, function, converter.constant(I64, 1)])
    else:  # AMD's GPUs have nothing that takes the message
        converter.create("llvm.intr.trap", {})
    converter.create("llvm.unreachable", {})
    converter.start(after)


def _text(converter: Converter, prefix: str, text: str) -> Value:
    symbol = converter.add_symbol(
        converter.unused_name(prefix),
        "llvm.mlir.global",
        global_type=a.TypeAttr(ArrayType(len(to_bytes(text)) + 1, I8)),
        value=a.string_attr(text + "\0"),
        constant=a.UNIT,
        linkage=converter.attribute("#llvm.linkage<private>"),
    )
    return converter.op("llvm.mlir.addressof", type=POINTER, global_name=symbol)
