"""Calls of functions and of inline assembly, and the exceptions that they raise."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from mlir_gpu_grammar.ir.attributes import DictionaryAttr, TypeAttr
from mlir_gpu_grammar.ir.interned import joined, quoted
from mlir_gpu_grammar.ir.llvm_types import VOID, ArrayType, PointerType, StructType, is_llvm_float
from mlir_gpu_grammar.ir.types import Type, VectorType, element_of

from ...ir import LoweringError, Op
from ..assumptions import check_assumption
from ..attributes import calling_convention, fast_math, parameter_attributes, words
from ..builder import Builder, operands, result_type, translates
from ..facts import signature_of
from ..function_attributes import call_attributes
from ..intrinsic_names import VENDOR_PREFIXES, is_retired, is_retyped, is_settled, unmangled
from ..signatures import check_call
from ..types import identifier, members, spell
from ..validity import check_call_parameters
from ..values import Val, is_zero

_CONTINUED = "\n          "
_CONSTRAINT = re.compile(r"~\{[^}]*\}.*|(?:=\*?+&?+|!?\*?+)%?+(?![=~&%*#])(?:\{[^}]*\}|[^{])+")


def result_prefix(builder: Builder, op: Op, convention: str = "") -> str:
    """What stands between `call` and the result type."""
    if "res_attrs" in op.form.attributes:
        check_call_parameters(builder.module, op.form, "res_attrs", op.form.result_types)
    flags = fast_math(op.form) if "fastmathFlags" in op.form.attributes and holds_floats(result_type(op)) else ""
    return flags + words(convention) + "".join(parameter_attributes(builder.module, op.form, "res_attrs", 1))


def holds_floats(type_: Type) -> bool:
    """Whether an instruction with this result can have fast-math flags."""
    if isinstance(type_, StructType):
        return type_.name is None and len(set(type_.fields)) == 1 and is_llvm_float(element_of(type_.fields[0]))
    return holds_floats(type_.element) if isinstance(type_, ArrayType | VectorType) else is_llvm_float(type_)


def with_attributes(builder: Builder, op: Op, arguments: Sequence[Val]) -> list[str]:
    if "arg_attrs" not in op.form.attributes:
        return [value.typed for value in arguments]
    check_call_parameters(builder.module, op.form, "arg_attrs", (value.type for value in arguments))
    attributes = parameter_attributes(builder.module, op.form, "arg_attrs", len(arguments))
    attributes += [""] * len(arguments)
    return [f"{spell(value.type)} {written}{value.text}" for value, written in zip(arguments, attributes, strict=False)]


def bundles(builder: Builder, op: Op, callee: str | None) -> str:
    if not (tags := op.form.value("op_bundle_tags")):
        return ""
    if callee == "llvm.assume":
        check_assumption(op, op.operands[0].translated, builder.module.catalog.version)
    groups = op.form.nested("op_bundle_operands", operands(op, "op_bundle_operands"))
    return f" [ {joined(f'{tag}({joined(group)})' for tag, group in zip(tags, groups, strict=True))} ]"


def _tail(kind: str | None) -> str:
    return words(kind != "none" and kind)


def _invocation(builder: Builder, op: Op) -> str:
    """What follows `call` or `invoke`."""
    form, module, arguments = op.form, builder.module, operands(op, "callee_operands")
    if (name := form.value("callee")) is not None:
        module.symbol(name)
        if name.startswith("llvm."):
            _check_intrinsic_call(op, name, arguments, module.catalog.version)
        callee, space = identifier("@", name), module.layout.program_space
    else:
        callee, space = arguments[0].text, getattr(arguments.pop(0).type, "address_space", 0)
    prefix = result_prefix(builder, op, calling_convention(module, form))
    prefix += f"addrspace({space}) " * bool(space or module.layout.program_space)
    forwards_all = form.value("TailCallKind") == "musttail" and _in_variadic_function(op)
    return (
        f"{prefix}{spell(form.value('var_callee_type') or result_type(op))} {callee}"
        f"({joined(with_attributes(builder, op, arguments) + ['...'] * forwards_all)})"
        f"{call_attributes(module, form)}{bundles(builder, op, name)}"
    )


def _check_intrinsic_call(op: Op, callee: str, arguments: Sequence[Val], version: str) -> None:
    """A function with an intrinsic's name is that intrinsic, however the file declares it."""
    name = unmangled(callee, version)
    if not (name and (signature := signature_of(name, version))) or is_retyped(name):
        return
    uncertain = name.startswith(VENDOR_PREFIXES) and not is_settled(name, version)
    if uncertain or (callee != name and is_retired(callee, "22")):
        return
    check_call(name, signature, result_type(op), arguments)
    if (variadic := "..." in signature.parameters) != op.form.has("var_callee_type"):
        raise LoweringError(f"{name} is {'' if variadic else 'not '}variadic")


def _in_variadic_function(op: Op) -> bool:
    return any(
        each.name == "llvm.func" and each.shape.value("function_type").variadic for each in op.origin.ancestors()
    )


@translates("llvm.call")
def _call(builder: Builder, op: Op) -> Val:
    return builder.define(result_type(op), f"{_tail(op.form.value('TailCallKind'))}call {_invocation(builder, op)}")


def _require_personality(op: Op) -> None:
    if not any(each.name == "llvm.func" and each.shape.has("personality") for each in op.origin.ancestors()):
        raise LoweringError("LLVM allows it only in a function with a 'personality'")


def _is_used_after_unwinding(invoke: Op) -> bool:
    blocks = [invoke.successors[1]]
    seen = set(blocks)
    for block in blocks:  # the list grows
        if any(result in op.operands for result in invoke.results for op in block.ops):
            return True
        following = [each for each in block.ops[-1].successors if each not in seen and each.ops[-1] is not invoke]
        seen.update(following)
        blocks += following
    return False


@translates("llvm.invoke")
def _invoke(builder: Builder, op: Op) -> Val:
    if op.results and _is_used_after_unwinding(op):
        raise LoweringError("its result is used after it has unwound, when there is none")
    normal, unwind = (builder.labels[block] for block in op.successors)
    targets = f"to label {normal} unwind label {unwind}"
    return builder.define(result_type(op), f"invoke {_invocation(builder, op)}{_CONTINUED}{targets}")


@translates("llvm.landingpad")
def _landing_pad(builder: Builder, op: Op) -> Val:
    _require_personality(op)
    for value in operands(op):
        is_array = isinstance(value.type, ArrayType)
        kinds = members(value.type)[:1] if is_array else (value.type,)
        if not (is_array and is_zero(value)) and not all(isinstance(each, PointerType) for each in kinds):
            raise LoweringError("LLVM catches only pointers, and filters only by arrays of them")
    clauses = ["cleanup"] * bool(op.form.value("cleanup"))
    clauses += [f"{'filter' if isinstance(value.type, ArrayType) else 'catch'} {value}" for value in operands(op)]
    return builder.define(result_type(op), _CONTINUED.join([f"landingpad {spell(result_type(op))}", *clauses]))


@translates("llvm.resume")
def _resume(builder: Builder, op: Op) -> None:
    _require_personality(op)
    builder.emit(f"resume {operands(op)[0]}")


@translates("llvm.inline_asm")
def _inline_assembly(builder: Builder, op: Op) -> Val:
    form, values, result = op.form, operands(op), result_type(op)
    _check_constraints(form.value("constraints"), len(values), result)
    arguments = [value.typed for value in values]
    # Without a result, MLIR skips the first entry.
    for at, attributes in enumerate(form.value("operand_attrs") or (), len(op.results) - 1):
        if isinstance(attributes, DictionaryAttr) and attributes.value:
            element = attributes.value.get("elementtype")
            if not isinstance(element, TypeAttr) or not 0 <= at < len(values):
                raise LoweringError("an entry of 'operand_attrs' must be empty, or give an operand's 'elementtype'")
            builder.module.use_types([element.value])
            arguments[at] = f"{spell(values[at].type)} elementtype({spell(element.value)}) {values[at].text}"
    _check_indirect(form.value("constraints"), values, arguments)
    flags = words(
        form.value("has_side_effects") and "sideeffect",
        form.value("is_align_stack") and "alignstack",
        form.value("asm_dialect") == "intel" and "inteldialect",
    )
    convergent = "convergent" * bool(builder.since("2026-11") and form.value("convergent"))
    return builder.define(
        result,
        f"{_tail(form.value('tail_call_kind'))}call {'addrspace(0) ' * bool(builder.module.layout.program_space)}"
        f"{spell(result)} asm {flags}{quoted(form.value('asm_string'))}, {quoted(form.value('constraints'))}"
        f"({joined(arguments)}){builder.module.attribute_group(convergent)}",
    )


@lru_cache(maxsize=1024)
def _check_constraints(constraints: str, operand_count: int, result: Type) -> None:
    """MLIR does not compare them with the op's types, but LLVM refuses to read a call that they do not fit."""
    parts = [part for part in constraints.split(",") if part and part[0] != "~"]
    _check_constraint_syntax(constraints)
    outputs = sum(part[0] == "=" and not part.startswith("=*") for part in parts)
    if len(parts) - outputs != operand_count:
        raise LoweringError(f"its constraints are for {len(parts) - outputs} operands, but it has {operand_count}")
    several = isinstance(result, StructType)
    if outputs != (len(members(result)) if several else result is not VOID) or several != (outputs > 1):
        raise LoweringError(f"its constraints are for {outputs} outputs, which do not make a '{result}'")


def _check_constraint_syntax(constraints: str) -> None:
    parts, tied = constraints.split(",") if constraints else [], dict[int, int]()
    for at, part in enumerate(parts):
        if not _CONSTRAINT.fullmatch(part):
            raise LoweringError(f"LLVM cannot read {quoted(part)} in its constraints")
        for output in map(int, filter(None, re.findall(r"\{[^}]*\}|\^..|@[0-9]|([0-9]{1,9})", part))):
            is_taken = "|" not in part and tied.setdefault(output, at) != at  # alternatives are tied one by one
            if output >= len(parts) or parts[output][:1] != "=" or part[0] == "=" or is_taken:
                raise LoweringError(f"its constraint {quoted(part)} must name an output that no other input names")
    kinds = "".join(part[0] if part[0] in "=~" else "i" for part in parts)
    if not re.fullmatch("=*i*~*", kinds):
        raise LoweringError("its constraints must list the outputs, then the inputs, then the clobbers")


def _check_indirect(constraints: str, values: Sequence[Val], written: Sequence[str]) -> None:
    parts = [part for part in constraints.split(",") if part and (part[0] not in "~=" or part.startswith("=*"))]
    for part, value, text in zip(parts, values, written, strict=True):
        is_indirect, has_element = part.lstrip("=").startswith("*"), text != value.typed
        if is_indirect != has_element or (is_indirect and not isinstance(value.type, PointerType)):
            need = "needs a pointer with an" if is_indirect else "has no '*', so its operand can have no"
            raise LoweringError(f"its constraint {quoted(part)} {need} 'elementtype'")
