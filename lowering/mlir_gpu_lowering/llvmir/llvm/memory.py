"""Addresses, loads, stores and atomics."""

from __future__ import annotations

from mlir_gpu_grammar.dialects.llvm.directives import DYNAMIC_INDEX
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.form import OpForm

from ...ir import Op
from ..folding import element_address
from ..attributes import words
from ..builder import Builder, operands, result_type, translates
from ..types import spell
from ..values import Constant, Val, i32


def _scope(form: OpForm) -> str:
    return f"syncscope({quoted(form.value('syncscope'))}) " if form.value("syncscope") else ""


def _access(builder: Builder, form: OpForm, operands_text: str, type_: Type) -> str:
    """What follows `load` or `store`."""
    atomic: bool = form.value("ordering") != "not_atomic"
    text = words(atomic and "atomic", form.value("volatile_") and "volatile") + operands_text
    text += f" {_scope(form)}{form.value('ordering')}" * atomic
    return f"{text}, align {form.value('alignment') or builder.module.layout.alignment(type_)}"


@translates("llvm.load")
def _load(builder: Builder, op: Op) -> Val:
    type_ = result_type(op)
    return builder.define(type_, "load " + _access(builder, op.form, f"{spell(type_)}, {operands(op)[0]}", type_))


@translates("llvm.store")
def _store(builder: Builder, op: Op) -> None:
    value, address = operands(op)
    builder.emit("store " + _access(builder, op.form, f"{value}, {address}", value.type))


@translates("llvm.alloca")
def _alloca(builder: Builder, op: Op) -> Val:
    form, (size,), pointer = op.form, operands(op), result_type(op)
    assert isinstance(pointer, PointerType)
    element = form.value("elem_type")
    parts = [words(form.value("inalloca") and "inalloca") + spell(element), *[size] * (size.typed != "i32 1")]
    parts.append(f"align {form.value('alignment') or builder.module.layout.alignment(element, preferred=True)}")
    parts += [f"addrspace({pointer.address_space})"] * bool(pointer.address_space)
    return builder.define(pointer, f"alloca {joined(parts)}")


@translates("llvm.getelementptr")
def _element_pointer(builder: Builder, op: Op) -> Val:
    base, *dynamic = operands(op)
    indices = [dynamic.pop(0) if raw == DYNAMIC_INDEX else i32(raw) for raw in op.form.value("rawConstantIndices")]
    element, set_flags = op.form.value("elem_type"), op.form.value("noWrapFlags")
    flags = words(
        "inbounds" if "inbounds_flag" in set_flags else "nusw" in set_flags and "nusw", "nuw" in set_flags and "nuw"
    )
    if not all(isinstance(value, Constant) for value in (base, *indices)):
        return builder.define(result_type(op), f"getelementptr {flags}{spell(element)}, {joined([base, *indices])}")
    if builder.since("2026-11") and (bounds := op.form.value("inrange")):
        flags += f"inrange({bounds['lower']}, {bounds['upper']}) "
    return element_address(builder.module.layout, result_type(op), element, base, indices, flags)  # type: ignore[arg-type]


def _atomic_alignment(builder: Builder, form: OpForm, value: Val) -> str:
    return f", align {form.value('alignment') or -(-builder.module.layout.bits(value.type) // 8)}"


@translates("llvm.atomicrmw")
def _read_modify_write(builder: Builder, op: Op) -> Val:
    form, (address, value) = op.form, operands(op)
    head = words("atomicrmw", form.value("volatile_") and "volatile", form.value("bin_op").lstrip("_"))
    tail = f"{_scope(form)}{form.value('ordering')}{_atomic_alignment(builder, form, value)}"
    return builder.define(value.type, f"{head}{address}, {value} {tail}")


@translates("llvm.cmpxchg")
def _compare_exchange(builder: Builder, op: Op) -> Val:
    form, values = op.form, operands(op)
    head = words("cmpxchg", form.value("weak") and "weak", form.value("volatile_") and "volatile")
    orderings = f"{_scope(form)}{form.value('success_ordering')} {form.value('failure_ordering')}"
    return builder.define(
        result_type(op), f"{head}{joined(values)} {orderings}{_atomic_alignment(builder, form, values[1])}"
    )


@translates("llvm.fence")
def _fence(builder: Builder, op: Op) -> None:
    builder.emit(f"fence {_scope(op.form)}{op.form.value('ordering')}")


@translates("llvm.va_arg")
def _variadic_argument(builder: Builder, op: Op) -> Val:
    return builder.define(result_type(op), f"va_arg {operands(op)[0]}, {spell(result_type(op))}")
