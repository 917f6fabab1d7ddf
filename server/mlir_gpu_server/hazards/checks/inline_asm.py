"""Mistakes in `llvm.inline_asm`. Its letters and its text are judged only where the vendor is known."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.ir.llvm_types import PointerType, StructType
from mlir_gpu_grammar.ir.types import IntegerType, Type
from mlir_gpu_grammar.problems import Code
from mlir_gpu_grammar.syntax.shape import Shape
from mlir_gpu_grammar.verify.nodes import Finding

from ..analysis.foldable import may_be_constant
from ..analysis.kernels import is_kernel
from ..assembly.context import brace_flaws, operands_of, text_of, users
from ..assembly.registers import PTX_BITS, amd_misfit, fields, ptx_letter, ptx_misfit
from ..assembly.template import Flaw, reference_flaws, references, refusal_of_immediate, statements, syntax_flaws
from ..program import Member
from ..registry import checks_op, warning

_DIALECT_VENDORS = {"nvvm": "nvidia", "nvgpu": "nvidia", "rocdl": "amd", "amdgpu": "amd"}
_NAMES = {"nvidia": "NVPTX", "amd": "AMDGPU"}
_OWN_CODES = {
    "nvidia": re.compile(f"[{''.join(PTX_BITS)}]"),
    "amd": re.compile(r"[vsaIJABC]|\^(?:VA|DA|DB)|\{(?:[vsa][0-9\[].*|vcc.*|exec.*|m0|scc)\}"),
}
_COMMON_CODE = re.compile(r"[rmoVinEFXp<>]|[0-9]+")
_CODE = re.compile(r"\{[^}]*\}|\^..|[0-9]+|[^\s|]")
_CONSTRAINT = re.compile(r"(=?)(\*?)[&%]*(.*)", re.DOTALL)
_IMMEDIATES = ("n", "i", "I", "J", "A", "B", "C", "^DA", "^DB")
_WITH_ACCUMULATORS = re.compile(r"gfx9(?:08|0a|[45].|-4-generic)")
_AMD_OPCODE = re.compile(r"(?:[sv]|ds|global|buffer|flat|scratch)_\w+")
_PTX_LINE = re.compile(r"^[\s{]*(?:@\S+\s+)?([a-z]\w*(?:\.[\w:]*\w)+)(?:[ \t][^\n;]*)?;", re.MULTILINE)


class _Constraint(NamedTuple):
    text: str
    writes: bool
    indirect: bool
    code: str

    @property
    def is_result(self) -> bool:
        return self.writes and not self.indirect


class _Verdict(NamedTuple):
    """All that the op's text decides."""

    flaw: Flaw | None
    immediates: tuple[tuple[int, str], ...] = ()  # the operands that must be constants, with their constraints
    unwritten: bool = False


@checks_op("llvm.inline_asm")
def _check_form(op: Operation, member: Member) -> Iterator[Finding]:
    """Only the first flaw, since the later ones often follow from it."""
    vendor = _vendor(op, member)
    verdict = _verdict(op.shape, vendor, member.target.chip)
    flaws = chain(
        [verdict.flaw] if verdict.flaw else (),
        brace_flaws(op, member) if vendor == "nvidia" else (),
        _value_flaws(op, verdict),
    )
    for code, message, at in islice(flaws, 1):
        yield warning(op, code, message, at or "asm_string")


@checks_op("llvm.inline_asm")
def _check_kept(op: Operation, member: Member) -> Iterator[Finding]:
    shape = op.shape
    if shape.value("has_side_effects") or _result_types(shape) or not _vendor(op, member):
        return
    if text_of(op).strip() or "~{memory}" in shape.value("constraints"):
        message = "this assembly has no result and declares no effect, so MLIR deletes it as dead code"
        yield warning(op, Code.ASM_DELETED, f"{message}; add 'has_side_effects'")


def _vendor(op: Operation, member: Member) -> str:
    """Empty in host code."""
    on_host = member.fact(_is_host) and not any(each.name == "gpu.launch" for each in op.ancestors())
    return "" if on_host else member.fact(_device_vendor)


def _is_host(member: Member) -> bool:
    module = member.op.parent
    return bool(member.ops("gpu.launch*") or (module and "gpu.container_module" in module.shape.attributes))


def _device_vendor(member: Member) -> str:
    """Without a target, the dialects that the function uses tell."""
    dialects = {name.partition(".")[0] for name in (*member.by_name, *member.op.shape.attributes)}
    vendors = {each.vendor for each in member.targets} or {_DIALECT_VENDORS.get(each, "") for each in dialects} - {""}
    return vendors.pop() if len(vendors) == 1 else ""


def _value_flaws(op: Operation, verdict: _Verdict) -> Iterator[Flaw]:
    for at, code in verdict.immediates:
        if (value := operands_of(op)[at]) and not may_be_constant(value) and not _may_be_inlined(op):
            yield Flaw(
                Code.ASM_IMMEDIATE,
                f"the constraint '{code}' needs a constant, but '{value.name}' is known only at run time; "
                "give it a register constraint",
                "constraints",
            )
    if verdict.unwritten and op.results and any(users(op, op.results[0])):
        message = f"the assembly never writes '{op.results[0].name}', so it is undefined; make $0 a destination"
        yield Flaw(Code.ASM_PLACEHOLDER, message)


def _may_be_inlined(op: Operation) -> bool:
    """Whether its function may exist only inside its callers, whose arguments may be constants."""
    function = next((each for each in op.ancestors() if each.has_trait("Function")), None)
    if function is None or is_kernel(function):
        return False
    return function.shape.is_set("linkage") or function.shape.value("sym_visibility") == "private"


def _result_types(shape: Shape) -> list[Type]:
    return [each for each in shape.result_types if str(each) != "!llvm.void"]


@lru_cache(maxsize=1024)
def _verdict(shape: Shape, vendor: str, chip: str) -> _Verdict:
    text, written = shape.value("asm_string"), shape.value("constraints")
    parts = written.split(",") if written else []
    found = (_CONSTRAINT.fullmatch(part) for part in parts if not part.startswith(("~", "!")))
    constraints = [_Constraint(each[0], bool(each[1]), bool(each[2]), each[3].strip()) for each in found if each]
    if problem := next(chain(_list_problems(parts, constraints), _count_problems(shape, constraints)), None):
        return _Verdict(Flaw(Code.ASM_CONSTRAINT, problem, "constraints"))
    results = (field for type_ in _result_types(shape) for field in fields(type_))
    operands = iter(shape.operand_types)
    typed = [(each, next(results if each.is_result else operands)) for each in constraints]
    flaws = chain(
        (flaw for each, type_ in typed if vendor for flaw in _register_flaws(each, type_, vendor, chip)),
        reference_flaws(text, len(constraints) + written.count("!")),
        _ptx_flaws(text, constraints) if vendor == "nvidia" else _amdgcn_flaws(text) if vendor else (),
    )
    inputs = [each.code for each in constraints if not each.is_result]
    outputs = [each.code for each in constraints if each.is_result]
    is_free = len(outputs) == 1 and len(outputs[0]) == 1 and "0" not in inputs
    return _Verdict(
        next(flaws, None),
        tuple((at, code) for at, code in enumerate(inputs) if vendor and code in _IMMEDIATES),
        bool(vendor and is_free and statements(text) and 0 not in references(text)),
    )


def _list_problems(parts: list[str], constraints: list[_Constraint]) -> Iterator[str]:
    for at, part in enumerate(parts):
        if not part:
            yield "the constraint list has an empty entry, which LLVM cannot parse; remove the extra comma"
        elif part != part.lstrip() and part.lstrip().startswith(("=", "~")):
            yield f"after a space, LLVM takes '{part.strip()}' for an input; remove the space"
        elif part in ("memory", "~memory", "{memory}"):
            yield f"'{part}' is not how LLVM spells a clobber; write '~{{memory}}'"
        elif at and parts[at - 1].startswith("~") and not part.startswith("~"):
            yield f"LLVM wants clobbers last, but '{part}' follows one; reorder the constraints"
    for at, each in enumerate(constraints):
        if each.is_result and at and not constraints[at - 1].writes:
            yield f"LLVM wants outputs first, but '{each.text}' follows an input; reorder the constraints"
        elif each.code.startswith("+"):
            yield f"LLVM has no '+' constraint; write '={each.code[1:]}', and tie an input to it by its number"
        elif each.code.isdecimal() and each.code not in (str(n) for n, to in enumerate(constraints[:at]) if to.writes):
            yield f"the constraint '{each.text}' ties an input to an output that does not exist; renumber it"


def _count_problems(shape: Shape, constraints: list[_Constraint]) -> Iterator[str]:
    outputs = sum(each.is_result for each in constraints)
    inputs, types = len(constraints) - outputs, _result_types(shape)
    results = sum(len(fields(each)) for each in types)
    if outputs != results:
        yield (
            f"the op has {_some(results, 'result')} but {_some(outputs, 'output constraint')}, "
            "so LLVM rejects the call; give each result or struct field one constraint that starts with '='"
        )
    elif outputs < 2 and types and isinstance(types[0], StructType):
        yield "LLVM allows a struct result only for two outputs or more; return the value itself"
    if inputs != (operands := len(shape.operand_types)):
        yield (
            f"the op has {_some(operands, 'operand')} but {_some(inputs, 'input constraint')}, "
            "so LLVM rejects the call; give each operand one constraint"
        )


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _register_flaws(constraint: _Constraint, type_: Type, vendor: str, chip: str) -> Iterator[Flaw]:
    code, other = constraint.code, "amd" if vendor == "nvidia" else "nvidia"
    if constraint.indirect or len(_CODE.findall(code)) != 1:  # LLVM chooses among alternatives
        return
    letter = ptx_letter(type_) if vendor == "nvidia" else "v"
    mend = f"use '{letter}'" if letter else "split it into values of 64 bits or fewer"
    is_symbol = code == "s" and isinstance(type_, PointerType)
    if not (_OWN_CODES[vendor].fullmatch(code) or _COMMON_CODE.fullmatch(code) or is_symbol):
        if _OWN_CODES[other].fullmatch(code):
            message = f"'{code}' is a constraint of {_NAMES[other]}, which {_NAMES[vendor]} rejects; {mend}"
            yield Flaw(Code.ASM_CONSTRAINT, message, "constraints")
        elif not code.startswith("{"):
            yield Flaw(Code.ASM_CONSTRAINT, f"{_NAMES[vendor]} has no constraint '{code}'; {mend}", "constraints")
    elif code in _IMMEDIATES and (constraint.writes or (code == "n" and not isinstance(type_, IntegerType))):
        why = "cannot be an output" if constraint.writes else f"must be an integer, not '{type_}'"
        yield Flaw(Code.ASM_IMMEDIATE, f"'{code}' stands for an immediate, which {why}; {mend}", "constraints")
    elif vendor == "amd" and code == "a" and chip and not _WITH_ACCUMULATORS.match(chip):
        message = f"{chip} has no accumulator registers for the constraint 'a', only CDNA chips do; {mend}"
        yield Flaw(Code.ASM_CONSTRAINT, message, "constraints")
    elif vendor == "amd" and (misfit := amd_misfit(code, type_)):
        yield Flaw(Code.ASM_OPERAND_TYPE, f"the constraint '{code}' does not fit: {misfit}", "constraints")
    elif vendor == "nvidia" and code in PTX_BITS and (misfit := ptx_misfit(code, type_)):
        yield Flaw(Code.ASM_OPERAND_TYPE, f"the constraint '{code}' does not fit: {misfit}; {mend}", "constraints")


def _ptx_flaws(text: str, constraints: list[_Constraint]) -> Iterator[Flaw]:
    for each in statements(text):
        if _AMD_OPCODE.fullmatch(each.opcode):
            yield Flaw(
                Code.ASM_SYNTAX, f"'{each.opcode}' is an AMD instruction, but this code is for NVIDIA; write PTX"
            )
        percent = re.search(r"%([0-9]+)\b", each.guard + each.rest)
        if percent and not re.search(rf"\.reg\b[^;]*{percent[0]}\b", text):
            message = f"LLVM leaves '{percent[0]}' as it is, and ptxas knows no such name; write '${percent[1]}'"
            yield Flaw(Code.ASM_PLACEHOLDER, message)
    yield from syntax_flaws(text)
    for number, constraint in enumerate(constraints):
        if constraint.code == "n" and (place := refusal_of_immediate(text, number)):
            message = f"'n' makes ${number} an integer literal, which cannot be {place}; give it a register constraint"
            yield Flaw(Code.ASM_IMMEDIATE, message, "constraints")


def _amdgcn_flaws(text: str) -> Iterator[Flaw]:
    if ".macro" not in text and (line := _PTX_LINE.search(text)):
        yield Flaw(Code.ASM_SYNTAX, f"'{line[1]}' is a PTX instruction, but this code is for AMD; write AMDGCN")
