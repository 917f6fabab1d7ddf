"""Mistakes in `nvvm.inline_ptx`, and the forms of it that MLIR lowers wrongly."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

from mlir_gpu_grammar.document.tree import Operation, Value
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import IntegerType
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.verify.nodes import Finding

from ..assembly.context import brace_flaws, users
from ..assembly.ptx_operands import GROUPS, first_numbers, intended_text, registers_in
from ..assembly.registers import fields, ptx_misfit
from ..assembly.template import (
    NAMED,
    Flaw,
    ordering_opcode,
    reference_flaws,
    references,
    refusal_of_immediate,
    statements,
    syntax_flaws,
)
from ..program import Member, definer
from ..registry import checks_op, warning

_NOUNS = {"rw": "'rw' operand", "w": "result", "r": "'ro' operand"}
_COMMUTATIVE = ("add", "mul", "and", "or", "xor", "min", "max")
_USE_ASM = "write it as 'llvm.inline_asm'"


@checks_op("nvvm.inline_ptx")
def _check_form(op: Operation, member: Member) -> Iterator[Finding]:
    """Only the first flaw, since the later ones often follow from it."""
    flaws = chain(
        brace_flaws(op, member),
        _first_flaw_in_text(op.shape, op.since("2026-08")),
        _unwritten_results(op),
        _operand_flaws(op),
        _update_flaws(op),
    )
    for code, message, at in islice(flaws, 1):
        yield warning(op, code, message, at or "ptxCode")


@checks_op("nvvm.inline_ptx")
def _check_clobber(op: Operation, member: Member) -> Iterator[Finding]:
    if not op.shape.value("memoryClobber") and (opcode := ordering_opcode(intended_text(op.shape))):
        mend = "add 'memory_clobber = true'"
        if not op.since("2026-08"):
            mend = f"MLIR 22 has no 'memory_clobber', so {_USE_ASM} with the constraint '~{{memory}}'"
        message = f"'{opcode}' orders memory, but LLVM is not told so and may move loads and stores across it; {mend}"
        yield warning(op, Code.ASM_MEMORY_CLOBBER, message, "ptxCode")


@lru_cache(maxsize=1024)
def _first_flaw_in_text(shape: Shape, after_22: bool) -> tuple[Flaw, ...]:
    text = intended_text(shape)
    count = sum(len(registers_in(shape, kind)) for kind in (*GROUPS, "rw")) + shape.has("predicate")
    flaws = chain(
        _named_flaws(shape),
        reference_flaws(text, count),
        () if after_22 else _flaws_of_22(shape, text),
        syntax_flaws(text),
        _guard_flaws(text) if shape.has("predicate") else (),
    )
    return tuple(islice(flaws, 1))


def _named_flaws(shape: Shape) -> Iterator[Flaw]:
    """MLIR numbers the placeholders that the text uses, in order, without looking at the operands."""
    first = first_numbers(shape)
    names = [f"{{${kind}{at}}}" for kind in GROUPS for at in range(len(registers_in(shape, kind)))]
    used = {(kind, int(number)) for kind, number in NAMED.findall(shape.value("ptxCode"))}
    for kind, number in sorted(used):
        count = len(registers_in(shape, kind))
        if number >= count + (kind == "r" and shape.has("predicate")):
            has = f"{count or 'no'} {_NOUNS[kind]}{'s' * (count != 1)}" + ", numbered from 0" * bool(count)
            yield Flaw(
                Code.ASM_PLACEHOLDER, f"there is no {{${kind}{number}}}: the op has {has}; renumber it or add one"
            )
    for given, (meant, kind, number) in enumerate(sorted((first[kind] + at, kind, at) for kind, at in used)):
        if given != meant and given < len(names):
            yield Flaw(
                Code.ASM_PLACEHOLDER,
                f"{names[given]} is not used, so MLIR binds {{${kind}{number}}} to its value instead; "
                f"remove what is unused, or number all placeholders by position, as in ${meant}",
            )


def _flaws_of_22(shape: Shape, text: str) -> Iterator[Flaw]:
    if percent := re.search(r"%+\w*", text):
        yield Flaw(
            Code.ASM_MISCOMPILED,
            f"MLIR 22 turns every '%' into '$', so '{percent[0]}' becomes a broken operand reference; {_USE_ASM}",
        )
    if shape.has("predicate") and shape.result_types:
        yield Flaw(
            Code.ASM_MISCOMPILED,
            f"MLIR 22 leaves the results out when it numbers the predicate, so it guards with the wrong operand; "
            f"{_USE_ASM}, or pass the predicate in 'ro' and put the guard in the text",
            "predicate",
        )


def _guard_flaws(text: str) -> Iterator[Flaw]:
    found, mend = statements(text), "pass it in 'ro' and guard each instruction in the text"
    if text.lstrip().startswith(("{", ".", "@")):
        message = f"MLIR puts the predicate before the text, but PTX cannot guard a '{text.lstrip()[0]}'; {mend}"
        yield Flaw(Code.ASM_MISCOMPILED, message, "predicate")
    elif any(not each.guard and not each.opcode.startswith(".") for each in found[1:]):
        message = f"the predicate guards only the first statement, and the others always run; {mend}"
        yield Flaw(Code.ASM_MISCOMPILED, message, "predicate")


def _unwritten_results(op: Operation) -> Iterator[Flaw]:
    used, number = references(intended_text(op.shape)), first_numbers(op.shape)["w"]
    for value in op.results:
        numbers = range(number, number := number + sum(len(fields(type_)) for type_ in value.types))
        if used.isdisjoint(numbers) and any(users(op, value)):
            message = f"the PTX never writes '{value.name}', so it is undefined; make ${numbers.start} a destination"
            yield Flaw(Code.ASM_PLACEHOLDER, message)


def _operand_flaws(op: Operation) -> Iterator[Flaw]:
    from mlir_gpu_lowering.conversions.inline_ptx import register_for
    from mlir_gpu_lowering.ir import LoweringError

    shape, number = op.shape, 0
    for group in (*GROUPS.values(), "predicate"):
        types = shape.types(group)
        values = [None] * len(types) if group == "writeOnlyArgs" else op.operands(group)
        for type_, value in zip(types, values, strict=True):
            if value and _is_constant(value) and fields(type_) == [type_]:
                yield from _constant_flaws(shape, value, group, number)
            else:
                for field in fields(type_):
                    try:
                        misfit = ptx_misfit(register_for(field), field)
                    except LoweringError as error:
                        yield Flaw(Code.ASM_OPERAND_TYPE, f"MLIR cannot lower this op: {error}", group)
                    else:
                        if misfit:
                            message = f"MLIR gives it one element's register, and {misfit}; bitcast or split it"
                            yield Flaw(Code.ASM_OPERAND_TYPE, message, group)
            number += len(fields(type_))


def _is_constant(value: Value) -> bool:
    source = definer(value)
    return source is not None and source.name in ("llvm.mlir.constant", "arith.constant")


def _constant_flaws(shape: Shape, value: Value, group: str, number: int) -> Iterator[Flaw]:
    if group == "readWriteArgs":
        refusal = "cannot be written"
    elif group == "predicate":
        refusal = "cannot be a guard"
    elif not isinstance(value.types[0], IntegerType):
        refusal = "LLVM allows only for integers"
    else:
        place = refusal_of_immediate(intended_text(shape), number)
        refusal = place and f"cannot be {place}"
    if refusal:
        yield Flaw(
            Code.ASM_IMMEDIATE,
            f"MLIR passes the constant '{value.name}' as an immediate, which {refusal}; "
            f"pass it through 'llvm.freeze' to get a register, or {_USE_ASM}",
            group,
        )


def _update_flaws(op: Operation) -> Iterator[Flaw]:
    shape, updates = op.shape, op.operands("readWriteArgs")
    mend = "pass the value in 'ro' and take the new one as a result"
    outputs = [*shape.types("readWriteArgs"), *shape.result_types]
    if any(isinstance(each, StructType) for each in outputs) and (updates or len(outputs) > 1):
        message = "MLIR writes wrong constraints for a struct output that is not the only result; use separate values"
        yield Flaw(Code.ASM_MISCOMPILED, message, "readWriteArgs" if updates else "")
    if len(outputs) > 1 or op.since("2026-08"):
        for value in filter(None, updates):
            if user := next((each for each in users(op, value) if not _follows(each, op)), None):
                yield Flaw(
                    Code.ASM_MISCOMPILED,
                    f"MLIR makes every use of '{value.name}' read its update, even '{user.name}', which can run "
                    f"without this op, so the lowered IR is invalid; {mend}",
                    "readWriteArgs",
                )
    elif updates and any(user.head.order > op.head.order for user in users(op, updates[0])):
        message = f"MLIR 22 drops the update of a lone 'rw' operand, so later ops see the old value; {mend}"
        yield Flaw(Code.ASM_MISCOMPILED, message, "readWriteArgs")
    reads = op.operands("readOnlyArgs") + op.operands("predicate")
    if updates + reads != reads + updates and not _is_symmetric(shape):
        yield Flaw(
            Code.ASM_MISCOMPILED,
            "MLIR passes 'rw' operands before the other inputs but lists their constraints after them, "
            f"so the placeholders get each other's values; {mend}",
            "readWriteArgs",
        )


def _follows(user: Operation, op: Operation) -> bool:
    """Whether `op` dominates it."""
    holder = next((each for each in (user, *user.ancestors()) if each.region is op.region), None)
    if holder is None or holder.block is op.block:
        return holder is not None and holder.head.order > op.head.order
    return op.region.dominators().dominates(op.block, holder.block)


def _is_symmetric(shape: Shape) -> bool:
    """Whether it is `x = x + y` or the like, which the exchange of its two inputs leaves right."""
    found, types = statements(intended_text(shape)), shape.operand_types
    if len(found) != 1 or len(types) != 2 or types[0] is not types[1] or shape.result_types:
        return False
    return found[0].opcode.partition(".")[0] in _COMMUTATIVE and sorted(found[0].operands) == ["$0", "$0", "$1"]
