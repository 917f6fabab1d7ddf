"""Checks the text of an `llvm.data_layout` attribute, in the words of LLVM's parser."""

from __future__ import annotations

import re

from ...hooks import attribute_rule
from ...ir.attributes import StringAttr
from ...problems import Code
from ...syntax.shape import Shape

_ATTRIBUTE = "llvm.data_layout"
_POINTER_FLAGS = re.compile(r"^[a-z]+|\(\w*\)$")  # and the address space's name
_FORMS = {
    **{letter: f"{letter}<size>:<abi>[:<pref>]" for letter in "ifv"},
    **{letter: f"{letter}<address space>" for letter in "PAG"},
    "ni": "ni:<address space>[:<address space>]...",
    "a": "a:<abi>[:<pref>]",
    "p": "p[<n>]:<size>:<abi>[:<pref>[:<idx>]]",
    "S": "S<size>",
    "F": "F<type><abi>",
    "m": "m:<mangling>",
}


class _LayoutError(Exception):
    pass


@attribute_rule("llvm")
def _data_layout(op: Shape, name: str) -> None:
    if name != _ATTRIBUTE:
        return
    if not isinstance(layout := op.attributes[name], StringAttr):
        raise op.error(f"expected '{name}' to be a string attributes", Code.ATTRIBUTE, name)
    if fault := layout_fault(layout.value, op.since("2026-08")):
        raise op.error(f"invalid data layout descriptor: {fault}", Code.ATTRIBUTE, name)


def layout_fault(text: str, since_2026_08: bool) -> str:
    """Empty for a valid layout."""
    try:
        for specification in text.split("-") if text else ():
            if specification != "ve" or not since_2026_08:
                _check(specification)
    except _LayoutError as fault:
        return str(fault)
    return ""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _LayoutError(fault)


def _number(text: str, noun: str, bits: int, least: int = 0) -> int:
    _require(text, f"{noun} component cannot be empty")
    fits = re.fullmatch(r"[0-9]{1,20}", text) and least <= int(text) < 2**bits
    _require(fits, f"{noun} must be a {'non-zero ' * least}{bits}-bit integer")
    return int(text)


def _size(text: str, noun: str = "size") -> int:
    return _number(text, noun, 24, least=1)


def _address_space(text: str) -> int:
    return _number(text, "address space", 24)


def _alignment(text: str, kind: str, may_be_zero: bool = False) -> int:
    bits = _number(text, f"{kind} alignment", 16)
    _require(bits or may_be_zero, f"{kind} alignment must be non-zero")
    _require(not bits % 8 and bits.bit_count() <= 1, f"{kind} alignment must be a power of two times the byte width")
    return bits


def _check_alignments(parts: list[str], may_be_zero: bool = False) -> None:
    abi = _alignment(parts[0], "ABI", may_be_zero)
    for part in parts[1:2]:
        _require(_alignment(part, "preferred") >= abi, "preferred alignment cannot be less than the ABI alignment")


def _check(specification: str) -> None:
    _require(specification, "empty specification is not allowed")
    letter = "ni" if specification.startswith("ni") else specification[0]
    rest = specification.removeprefix(letter)
    head, *parts = rest.split(":")
    malformed = f'malformed specification, must be of the form "{_FORMS.get(letter)}"'
    match letter:
        case "ni":
            _require(parts and not head, malformed)
            _require(all(map(_address_space, parts)), "address space 0 cannot be non-integral")
        case "i" | "f" | "v":
            _require(len(parts) in (1, 2), malformed)
            is_byte = _size(head) == 8 and letter == "i"
            _require(not is_byte or _alignment(parts[0], "ABI") == 8, "i8 must be 8-bit aligned")
            _check_alignments(parts)
        case "a":
            _require(len(parts) in (1, 2), malformed)
            _require(not head.strip("0"), "size must be zero")
            _check_alignments(parts, may_be_zero=True)
        case "p":
            _require(len(parts) in (2, 3, 4), malformed)
            _address_space(_POINTER_FLAGS.sub("", head) or "0")
            size = _size(parts[0], "pointer size")
            _check_alignments(parts[1:])
            for part in parts[3:]:
                _require(_size(part, "index size") <= size, "index size cannot be larger than the pointer size")
        case "e" | "E":
            _require(not rest, "malformed specification, must be just 'e' or 'E'")
        case "n":
            for part in (head, *parts):
                _size(part)
        case "S":
            _require(rest, malformed)
            _alignment(rest, "stack natural", may_be_zero=True)
        case "F":
            _require(rest, malformed)
            _require(rest[0] in "in", f"unknown function pointer alignment type '{rest[0]}'")
            _alignment(rest[1:], "ABI")
        case "P" | "A" | "G":
            _require(rest, malformed)
            _address_space(rest)
        case "m":
            _require(rest[1:] and not head, malformed)
            _require(rest[1:] in tuple("elmoxwa"), "unknown mangling mode")
        case _:
            _require(letter == "s", f"unknown specifier '{letter}'")
