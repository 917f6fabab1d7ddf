"""MLIR's tokens, and where a type or attribute ends, found without parsing it."""

from __future__ import annotations

import re

from ..ir.interned import to_bytes
from ..problems import InvalidError

# None starts after a backslash, or each escaped quote in an unclosed string would start a search to the line's end.
STRING = r'"(?<!\\")(?>[^"\\\n]++|\\.)*+"'
WORD = r"[A-Za-z_][A-Za-z0-9_$.]*+"
SUFFIX = r"(?:[0-9]++|[A-Za-z_$.-][A-Za-z0-9_$.-]*+)"  # what follows `%`, `^`, `#` or `!`
SYMBOL = rf"@(?:{WORD}|{STRING})"
INTEGER = r"0x[0-9A-Fa-f]++|[0-9]++"
FLOAT = r"[0-9]++\.[0-9]*+(?:[eE][-+]?[0-9]++)?"
NUMBER_RUN = r"\d[\w$.]*+(?>, -?\d[\w$.]*+|(?<=[eE])[-+]\d[\w$.]*+)*+"  # as printed: a constant has millions
SCALAR = r"(?:[su]?i[0-9]+|index|none|b?f16|t?f32|f64|f80|f128|f[468]E\w+)(?![\w$.])"
TYPE_FIRST = r"<\s*(?:tensor|vector|memref|!)"  # as in `dense<tensor<2xi8> : [1 : i8, 2 : i8]>`

SPACE = re.compile(r"\s*+")
_ESCAPE = re.compile(rb'\\([0-9A-Fa-f]{2}|["\\nt]|)')
_ESCAPES = {b'"': b'"', b"\\": b"\\", b"n": b"\n", b"t": b"\t"}
_STRAY = frozenset("$&';\\`~")
_FAULTS = {
    '"': "expected '\"' in string literal",
    ".": "expected three consecutive dots for an ellipsis",
    "..": "expected three consecutive dots for an ellipsis",
    "@": "@ identifier expected to start with letter or '_'",
    "!": "invalid type identifier",
    "#": "invalid attribute name",
    "^": "invalid block name",
}
_NEXT_BRACKET = re.compile(rf'(?>[^-"<>()\[\]{{}}]++|->?|{STRING}|")*+(.?)', re.DOTALL)
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_TYPE_HEAD = re.compile(rf"{SCALAR}|(?:(?:vector|tensor|memref|complex|tuple)\s*|!{SUFFIX})(?P<body>(?=<))|!?{SUFFIX}")
_ARROW = re.compile(r"\s*->\s*")
_COLON = re.compile(r"\s*:\s*")
_ATTRIBUTE_HEAD = re.compile(
    rf"(?P<literal>-?\s*(?:{FLOAT}|{INTEGER})|{STRING})|{SYMBOL}(?:\s*::\s*{SYMBOL})*"
    rf"|(?P<dialect>\#{SUFFIX})"
    rf"|(?P<elements>(?!dense\s*{TYPE_FIRST})(?:dense|sparse|dense_resource)\s*(?=<))"
    r"|(?P<bracketed>(?:array|dense|affine_map|affine_set|strided)\s*(?=<)|loc\s*(?=\()"
    r"|distinct\s*(?:\[[^]]*\]\s*(?=<)|(?=\[))|(?=[\[{]))"
)


def string_value(literal: str, offset: int = 0) -> str:
    """The text that a quoted literal stands for."""
    if "\\" not in literal:
        return literal[1:-1]

    def unescape(escape: re.Match[bytes]) -> bytes:
        if not escape[1]:
            raise InvalidError((offset, offset + len(literal)), "unknown escape in string literal")
        return _ESCAPES.get(escape[1]) or bytes.fromhex(escape[1].decode())

    return _ESCAPE.sub(unescape, to_bytes(literal[1:-1])).decode(errors="surrogateescape")


def symbol_value(token: str, offset: int = 0) -> str:
    return string_value(token[1:], offset + 1) if token[1] == '"' else token[1:]


def integer_value(digits: str) -> int:
    if digits.startswith("0x"):
        return int(digits, 16)
    # Python refuses to convert very long numbers, and none of those fits a type that anyone uses.
    return int(digits) if len(digits) < 4000 else 1 << 2**24


def token_fault(text: str) -> str:
    """What MLIR's lexer says of a sigil without a name, or of a character that starts no token."""
    stray = text in _STRAY or (len(text) == 1 and not text.isascii())
    nameless = text.startswith("@") and not re.match(SYMBOL, text)
    return "unexpected character" if stray else _FAULTS.get("@" if nameless else text, "")


def bracket_end(text: str, start: int) -> int | None:
    """Just past the bracket that closes the one at `start`. A `>` that closes nothing is a comparison."""
    stack: list[str] = []
    for match in _NEXT_BRACKET.finditer(text, start):
        bracket = match[1]
        if bracket not in _OPENERS:
            stack.append(bracket)
            continue
        while bracket != ">" and len(stack) > 1 and stack[-1] == "<":
            stack.pop()
        if stack and stack[-1] == _OPENERS[bracket]:
            stack.pop()
        elif bracket != ">":
            return None
        if not stack:
            return match.end()
    return None


def type_end(text: str, start: int) -> int:
    if not text.startswith("(", start):
        head = _TYPE_HEAD.match(text, start)
        if not head:
            return min(start + 1, len(text))
        return head.end() if head["body"] is None else _past_brackets(text, head.end())
    end = _past_brackets(text, start)
    arrow = _ARROW.match(text, end)
    if not arrow:
        return end
    return _past_brackets(text, arrow.end()) if text.startswith("(", arrow.end()) else type_end(text, arrow.end())


def attribute_end(text: str, start: int, type_implied: bool) -> tuple[int, bool]:
    """Also whether the attribute is of a kind that takes a `: type`."""
    head = _ATTRIBUTE_HEAD.match(text, start)
    if not head:
        return type_end(text, start), False
    end = head.end()
    if head.lastgroup in ("elements", "bracketed") or (head["dialect"] and text.startswith("<", end)):
        end = _past_brackets(text, end)
    literal = head.lastgroup in ("literal", "elements")
    is_alias = head["dialect"] and "." not in head[0] and end == head.end()
    takes_type = (literal and not type_implied) or (head["dialect"] and not is_alias)
    if takes_type and (colon := _COLON.match(text, end)):
        end = type_end(text, colon.end())
    return end, literal


def _past_brackets(text: str, start: int) -> int:
    return bracket_end(text, start) or len(text)
