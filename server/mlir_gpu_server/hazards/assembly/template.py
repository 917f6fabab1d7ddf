"""The text of inline assembly: its references to operands, and its PTX statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.problems import Code

NAMED = re.compile(r"\{\$(rw|w|r)([0-9]{1,9})\}")
# LLVM's escapes, then a reference, then anything else that starts with a dollar.
_DOLLAR = re.compile(r"\$(?:[$(|)]|\{:\w+\}|([0-9]{1,9})|\{([0-9]{1,9})(?::\w)?\}|(\w*))")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|"[^"\n]*"')
_BETWEEN_STATEMENTS = re.compile(r"(?:[\s{}]|[\w$%]+\s*:(?!:))*")
_STATEMENT = re.compile(r"(@\s*!?\s*[\w$%]+\s*)?([\w.:]*)((?:[^;{}]|\{[^;{}]*\})*)(;?)")
_OPERAND = re.compile(r"(?:\[[^\]]*\]|\{[^}]*\}|[^,])+")
# An opcode where an operand, or the comma before one, should be. `v.x` is a vector's element.
_NEXT_OPCODE = re.compile(r"(?:^|[\w\]})])\s+(?:@|[a-z]\w*\.(?![xyzwrgba]\b)[a-z])")
_WITHOUT_SEMICOLON = re.compile(r"\.(?:loc|file|func|entry|section|version|target|address_size)\b")
_ORDERING = re.compile(
    r".*\.(?:acquire|release|acq_rel)\b|(?!.*\.relaxed\b)"
    r"(?:fence|membar|bar|barrier|mbarrier\.(?:arrive|arrive_drop|try_wait|test_wait)|griddepcontrol\.wait"
    r"|cp\.async\.(?:bulk\.)?wait_\w+|wgmma\.(?:fence|wait_group)|tcgen05\.(?:fence|wait))\b"
)
_FLOATS = ("f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64")
_ARITHMETIC = re.compile(r"add|sub|mul|fma|mad|div|min|max|neg|abs|ex2|lg2|sin|cos|tanh|rcp|r?sqrt|copysign|mov")
_TYPED_SOURCES = {"st": (1,), "red": (1,), "atom": (2,), "cvt": (1,), "set": (1, 2), "setp": (1, 2), "selp": (1, 2)}


class Flaw(NamedTuple):
    code: Code
    message: str
    at: str = ""  # the operand or attribute at fault; the assembly text if empty


class Statement(NamedTuple):
    guard: str
    opcode: str  # with its qualifiers
    rest: str
    ended: bool

    @property
    def operands(self) -> list[str]:
        return [each.strip() for each in _OPERAND.findall(self.rest)]


def references(text: str) -> set[int]:
    return {int(found[1] or found[2]) for found in _DOLLAR.finditer(text) if found[1] or found[2]}


def reference_flaws(text: str, count: int) -> Iterator[Flaw]:
    """LLVM substitutes in comments too."""
    for found in _DOLLAR.finditer(text):
        if found[3] is not None:
            yield Flaw(
                Code.ASM_PLACEHOLDER,
                f"'{found[0]}' names no operand, so LLVM aborts on it; write '$' and an operand's number, "
                "or '$$' for a dollar sign",
            )
        elif (number := found[1] or found[2]) and int(number) >= count:
            known = f"the last is ${count - 1}, counting outputs first" if count else "this assembly has none"
            yield Flaw(Code.ASM_PLACEHOLDER, f"there is no operand {found[0]}: {known}; renumber it or add the operand")


def ptx_code(text: str) -> str:
    """Without comments and strings, and with `$N` for each reference."""
    plain = _DOLLAR.sub(lambda found: f"${found[1] or found[2]}" if found[1] or found[2] else "_", text)
    return _COMMENT_OR_STRING.sub(" ", plain)


@lru_cache(maxsize=1024)
def statements(text: str) -> tuple[Statement, ...]:
    code, at, found = ptx_code(text), 0, []
    while (gap := _BETWEEN_STATEMENTS.match(code, at)) and (parts := _STATEMENT.match(code, gap.end())) and parts[0]:
        checkpoint()
        found.append(Statement((parts[1] or "").strip(), parts[2], parts[3], bool(parts[4])))
        at = parts.end()
    return tuple(found)


@lru_cache(maxsize=1024)
def open_braces(text: str) -> int:
    code = ptx_code(text)
    return code.count("{") - code.count("}")


def ordering_opcode(text: str) -> str:
    """The first that orders other accesses to memory, if there is one."""
    return next((each.opcode for each in statements(text) if _ORDERING.match(each.opcode)), "")


def syntax_flaws(text: str) -> Iterator[Flaw]:
    code = ptx_code(text)
    if doubled := re.search(r"%%\w+", code):
        message = f"'{doubled[0]}' reaches ptxas with both percent signs; write '{doubled[0][1:]}'"
        yield Flaw(Code.ASM_SYNTAX, message)
    if open_braces(text) or _WITHOUT_SEMICOLON.search(code):
        return
    for each in statements(text):
        if each == ("", "", "", True):
            yield Flaw(Code.ASM_SYNTAX, "PTX has no empty statement, so ptxas rejects the extra ';'; remove it")
        elif not each.ended or _NEXT_OPCODE.search(each.rest):
            message = f"the PTX statement '{each.opcode or each.guard}' has no semicolon, so ptxas rejects it; add ';'"
            yield Flaw(Code.ASM_SYNTAX, message)


def refusal_of_immediate(text: str, number: int) -> str:
    """What ptxas will not let an integer literal be, in the place of this operand. Empty where it may be one."""
    reference = f"${number}"
    for each in statements(text):
        name, *qualifiers = each.opcode.split(".")
        if each.guard.lstrip("@! ") == reference:
            return "a guard"
        if "local" not in qualifiers and re.search(rf"\[\s*\${number}\s*(?:[+-]\s*\d\w*\s*)?\]", each.rest):
            return f"the address of '{each.opcode}'"
        sources = (1, 2, 3) if _ARITHMETIC.fullmatch(name) else _TYPED_SOURCES.get(name, ())
        is_source = any(operand == reference and at in sources for at, operand in enumerate(each.operands))
        if is_source and qualifiers and qualifiers[-1] in _FLOATS:
            return f"an operand of '{each.opcode}'"
    return ""
