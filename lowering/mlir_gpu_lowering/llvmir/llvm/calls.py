"""Calls of functions and of inline assembly."""

from __future__ import annotations

from collections.abc import Sequence

from mlir_gpu_grammar.ir.attributes import DictionaryAttr, TypeAttr
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.ir.llvm_types import is_llvm_float
from mlir_gpu_grammar.ir.types import Type

from ...ir import Op
from ..attributes import calling_convention, fast_math, function_attributes, parameter_attributes, words
from ..builder import Builder, operands, result_type, translates
from ..types import identifier, members, spell
from ..values import Val

_WRITTEN_HERE = (
    *("callee", "var_callee_type", "fastmathFlags", "CConv", "TailCallKind"),
    *("op_bundle_sizes", "op_bundle_tags", "arg_attrs", "res_attrs"),
)


def result_prefix(builder: Builder, op: Op, convention: str = "") -> str:
    """What stands between `call` and the result type."""
    flags = fast_math(op.form) if _holds_floats(result_type(op)) else ""
    return flags + words(convention) + "".join(parameter_attributes(builder.module, op.form, "res_attrs", 1))


def _holds_floats(type_: Type) -> bool:
    kinds = set(members(type_))
    return is_llvm_float(type_) or (len(kinds) == 1 and _holds_floats(kinds.pop()))


def with_attributes(builder: Builder, op: Op, arguments: Sequence[Val]) -> list[str]:
    attributes = parameter_attributes(builder.module, op.form, "arg_attrs", len(arguments))
    return [f"{spell(value.type)} {written}{value.text}" for value, written in zip(arguments, attributes, strict=True)]


def bundles(op: Op) -> str:
    if not (tags := op.form.value("op_bundle_tags")):
        return ""
    groups = op.form.nested("op_bundle_operands", operands(op, "op_bundle_operands"))
    return f" [ {joined(f'{tag}({joined(group)})' for tag, group in zip(tags, groups, strict=True))} ]"


def _tail(kind: str | None) -> str:
    return words(kind != "none" and kind)


@translates("llvm.call")
def _call(builder: Builder, op: Op) -> Val:
    form, arguments = op.form, operands(op, "callee_operands")
    if form.has("callee"):
        builder.module.symbol(form.value("callee"))
    pointer = None if form.has("callee") else arguments.pop(0)
    callee = pointer.text if pointer else identifier("@", form.value("callee"))
    prefix = result_prefix(builder, op, calling_convention(builder.module, form))
    prefix += words(pointer and spell(pointer.type).removeprefix("ptr").strip())  # its address space
    return builder.define(
        result_type(op),
        f"{_tail(form.value('TailCallKind'))}call {prefix}{spell(form.value('var_callee_type') or result_type(op))} "
        f"{callee}({joined(with_attributes(builder, op, arguments))})"
        f"{builder.module.attribute_group(function_attributes(form, _WRITTEN_HERE))}{bundles(op)}",
    )


@translates("llvm.inline_asm")
def _inline_assembly(builder: Builder, op: Op) -> Val:
    form, arguments = op.form, [value.typed for value in operands(op)]
    for at, (value, attributes) in enumerate(zip(operands(op), form.value("operand_attrs") or (), strict=False)):
        element = attributes.value.get("elementtype") if isinstance(attributes, DictionaryAttr) else None
        if isinstance(element, TypeAttr):
            arguments[at] = f"{spell(value.type)} elementtype({spell(element.value)}) {value.text}"
    flags = words(
        form.value("has_side_effects") and "sideeffect",
        form.value("is_align_stack") and "alignstack",
        form.value("asm_dialect") == "intel" and "inteldialect",
    )
    return builder.define(
        result_type(op),
        f"{_tail(form.value('tail_call_kind'))}call {spell(result_type(op))} asm {flags}"
        f"{quoted(form.value('asm_string'))}, {quoted(form.value('constraints'))}({joined(arguments)})",
    )
