"""Addresses, loads, stores and atomics."""

from __future__ import annotations

from functools import lru_cache

from mlir_gpu_grammar.dialects.llvm.directives import DYNAMIC_INDEX
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import Type
from mlir_gpu_grammar.syntax.form import OpForm

from ...ir import LoweringError, Op
from ..attributes import alignment_attribute, words
from ..builder import Builder, constants, operands, result_type, translates
from ..folding import element_address
from ..types import address_space, spell
from ..values import Promises, Val, i32


def written_alignment(form: OpForm) -> int | None:
    alignment: int | None = form.value("alignment")
    if alignment and (alignment.bit_count() != 1 or not 0 < alignment <= 2**32):
        raise LoweringError(f"its alignment must be a power of two up to 2^32, but is {alignment}")
    return alignment


def _scope(form: OpForm) -> str:
    return f"syncscope({quoted(form.value('syncscope'))}) " if form.value("syncscope") else ""


def _access(builder: Builder, form: OpForm, operands_text: str, type_: Type) -> str:
    """What follows `load` or `store`."""
    atomic: bool = form.value("ordering") != "not_atomic"
    text = words(atomic and "atomic", form.value("volatile_") and "volatile") + operands_text
    text += f" {_scope(form)}{form.value('ordering')}" * atomic
    return f"{text}, {alignment_attribute(written_alignment(form) or builder.module.layout.alignment(type_))}"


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
    parts.append(
        alignment_attribute(written_alignment(form) or builder.module.layout.alignment(element, preferred=True))
    )
    parts += [address_space(pointer.address_space)] * bool(pointer.address_space)
    return builder.define(pointer, f"alloca {joined(parts)}")


@translates("llvm.getelementptr")
def _element_pointer(builder: Builder, op: Op) -> Val:
    base, *dynamic = operands(op)
    indices = [dynamic.pop(0) if raw == DYNAMIC_INDEX else i32(raw) for raw in op.form.value("rawConstantIndices")]
    element, flags = op.form.value("elem_type"), op.form.value("noWrapFlags")
    bounds = op.form.value("inrange") if "inrange" in op.form.attributes and builder.since("2026-11") else None
    if known := constants(base, *indices):
        promises = _promises(flags, bounds and (bounds["lower"], bounds["upper"]))
        return element_address(builder.module.layout, result_type(op), element, known[0], known[1:], promises)
    if bounds:
        raise LoweringError("'inrange' needs a base and indices that are constants")
    written = ", ".join([value.typed for value in (base, *indices)])
    return builder.define(result_type(op), f"getelementptr {_flags(flags)}{spell(element)}, {written}")


@lru_cache
def _flags(flags: tuple[str, ...]) -> str:
    return str(_promises(flags))


def _promises(flags: tuple[str, ...], bounds: tuple[int, int] | None = None) -> Promises:
    return Promises(frozenset(flag.removesuffix("_flag") for flag in flags), bounds)


def _atomic_alignment(builder: Builder, form: OpForm, value: Val) -> str:
    return f", align {written_alignment(form) or -(-builder.module.layout.bits(value.type) // 8)}"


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


@translates("llvm.intr.lifetime.start", "llvm.intr.lifetime.end")
def _lifetime(builder: Builder, op: Op) -> None:
    pointer = op.operands[0]
    while pointer.definer and pointer.definer.name == "llvm.bitcast":  # which writes no instruction
        pointer = pointer.definer.operands[0]
    if pointer.translated.text != "poison" and not (pointer.definer and pointer.definer.name == "llvm.alloca"):
        raise LoweringError("LLVM allows it only on the result of an 'llvm.alloca'")
    builder.intrinsic(op.name.replace(".intr", ""), operands(op))
