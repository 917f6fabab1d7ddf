"""Fixes for the warnings on `nvvm.inline_ptx` and `llvm.inline_asm`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.attributes import string_attr
from mlir_gpu_grammar.ir.interned import joined
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.lexical import STRING, bracket_end

from ...hazards.assembly.context import TEXT_ATTRIBUTES, text_of
from ...hazards.assembly.ptx_operands import intended_text
from ...hazards.assembly.registers import ptx_letter
from ...hazards.assembly.template import (
    ordering_opcode,
    reference_flaws,
    refusal_of_immediate,
    statements,
    syntax_flaws,
)
from ...hazards.program import integer_of
from .registry import Fault, Proposal, fixes

_OPERAND_LIST = re.compile(r"\s*r[ow]\s*(?=\()")


def _op(fault: Fault) -> Operation | None:
    op = fault.node
    return op if isinstance(op, Operation) and op.name in TEXT_ATTRIBUTES and op.shape.sound else None


def _literal(op: Operation) -> re.Match[str]:
    found = re.compile(STRING).search(op.text, op.shape.span_of(TEXT_ATTRIBUTES[op.name])[0])
    assert found
    return found


def _beside_text(fault: Fault, op: Operation, entry: str) -> Proposal:
    """Adds an entry to the dictionary that holds the text in generic form."""
    end = _literal(op).end()
    return Proposal(f"Add '{entry}'", fault.edits((end, end), f", {entry}"), 0.2)


@fixes(Code.ASM_MEMORY_CLOBBER)
def _add_clobber(fault: Fault) -> Iterator[Proposal]:
    if not (op := _op(fault)) or not op.since("2026-08"):
        return
    title = "Add 'memory_clobber = true'"
    if "memoryClobber" in op.shape.attributes:
        if found := re.compile(r"\bfalse\b").search(op.text, op.shape.span_of("memoryClobber")[0]):
            yield Proposal(title, fault.edits(found.span(), "true"), 0.2)
    elif op.shape.generic:
        yield _beside_text(fault, op, "memoryClobber = true")
    else:
        end = _literal(op).end()
        while (keyword := _OPERAND_LIST.match(op.text, end)) and (closed := bracket_end(op.text, keyword.end())):
            end = closed
        yield Proposal(title, fault.edits((end, end), " memory_clobber = true"), 0.2)


@fixes(Code.ASM_DELETED)
def _add_side_effects(fault: Fault) -> Iterator[Proposal]:
    if (op := _op(fault)) and op.shape.generic:
        yield _beside_text(fault, op, "has_side_effects")
    elif op:
        end = op.shape.name_span[1]
        yield Proposal("Add 'has_side_effects'", fault.edits((end, end), " has_side_effects"), 0.2)


@fixes(Code.ASM_SYNTAX, Code.ASM_PLACEHOLDER)
def _mend_text(fault: Fault) -> Iterator[Proposal]:
    if not (op := _op(fault)):
        return
    text, message = text_of(op), fault.diagnostic.message
    if "no semicolon" in message:
        title, mended = "Add the missing ';'", re.sub(r"(?<=[^\s;{}:])(?=\s*(\}\s*)?\Z)", ";", text, count=1)
        if any(syntax_flaws(mended.replace("{$", "{_"))):  # the last brace may close an operand
            mended = text.rstrip() + ";"
        if any(syntax_flaws(mended.replace("{$", "{_"))):
            return
    elif "both percent signs" in message:
        title, mended = "Replace '%%' with '%'", text.replace("%%", "%")
    elif message.startswith("LLVM leaves '%"):
        title, mended = "Refer to operands with '$'", re.sub(r"%(?=[0-9]+\b)", "$", text)
    else:
        return
    yield Proposal(title, fault.edits(_literal(op).span(), str(string_attr(mended))), 0.2)


@fixes(Code.ASM_MISCOMPILED, Code.ASM_IMMEDIATE, Code.ASM_OPERAND_TYPE, Code.ASM_PLACEHOLDER, Code.ASM_MEMORY_CLOBBER)
def _write_as_asm(fault: Fault) -> Iterator[Proposal]:
    """It spells out the numbers and constraints that MLIR would get wrong."""
    op, code = _op(fault), fault.diagnostic.code
    if not op or op.name != "nvvm.inline_ptx" or (code is Code.ASM_MEMORY_CLOBBER and op.since("2026-08")):
        return
    shape, text = op.shape, intended_text(op.shape)
    outputs, inputs = ([ptx_letter(each) for each in types] for types in (shape.result_types, shape.operand_types))
    if shape.has("readWriteArgs") or len(outputs) > 1 or not all(outputs + inputs):
        return
    if any(reference_flaws(text, len(outputs + inputs))) or "never writes" in fault.diagnostic.message:
        return
    if shape.has("predicate"):
        if len(statements(text)) != 1 or not text.lstrip()[:1].isalpha():
            return
        text = f"@${len(outputs + inputs) - 1} {text}"
    for at, value in enumerate(op.operands("readOnlyArgs")):
        # Some instructions take only an immediate.
        if integer_of(value) is not None and not refusal_of_immediate(text, len(outputs) + at):
            inputs[at] = "n" if str(shape.operand_types[at])[0] == "i" else inputs[at]
    clobbers = ["~{memory}"] * bool(ordering_opcode(text) or shape.value("memoryClobber"))
    constraints = ",".join([f"={letter}" for letter in outputs] + inputs + clobbers)
    names = joined([op.names[use.slot] + f"#{use.result}" * bool(use.result) for use in shape.uses])
    signature = f"({joined(shape.operand_types)}) -> {joined(shape.result_types) or '()'}"
    parts = ("llvm.inline_asm has_side_effects", f'{string_attr(text)}, "{constraints}"', names, ":", signature)
    span = shape.name_span[0], len(op.text.rstrip())
    yield Proposal("Write it as 'llvm.inline_asm'", fault.edits(span, " ".join(filter(None, parts))), 0.8)
