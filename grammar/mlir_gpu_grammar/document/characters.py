"""Characters that MLIR's lexer refuses, and files that are not MLIR text at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from ..syntax.lexical import STRING

BYTE_ORDER_MARK = "\ufeff"
_PLAIN = bytes([0, 9, *range(0x20, 0x7F)])  # MLIR reads NUL as a blank
_STRAY = re.compile(rf"{STRING}|(?P<comment>//)|(?P<stray>[^\0\t -~])")
_LINE_BREAK = re.compile("[\f\v]")  # to MLIR, in a string
_INVISIBLE = re.compile(rf"({STRING})|[\0\u200b-\u200f\u2060\ufeff]")
_CONTROL_NAMES = {"\v": "vertical tab", "\f": "form feed", "\x1a": "Ctrl-Z", "\x1b": "escape", "\x85": "next line"}
_BYTE = r"[^\x00-\x7f]"  # whatever an editor made of a byte that is not UTF-8
_WIDE = "UTF-16 or UTF-32 text; save it as UTF-8"
_SIGNATURES = [
    (f"ML{_BYTE}R", "MLIR bytecode; have mlir-opt print it as text first"),
    (f"BC{_BYTE}{{2}}", "LLVM bitcode, not MLIR text"),
    ("\x7fELF", "an ELF binary, not MLIR text"),
    (f"\x1f{_BYTE}\x08", "compressed with gzip; unpack it first"),
    ("[\xfe\xff\udcfe\udcff]{2}", _WIDE),
    (rf"(?:\0|{_BYTE}){{0,7}}(?:[^\0]\0{{1,3}}){{3}}", _WIDE),
]
_HEAD = 24  # characters, which hold any signature
COLOURED = "text with a terminal's ANSI colour codes; strip them, or dump it again without colour"


def lines_with_strays(lines: Sequence[str]) -> list[int]:
    """Their indexes."""
    suspects = enumerate(lines if _is_unusual("".join(lines)) else ())
    return [at for at, line in suspects if _is_unusual(line) and next(strays_in(line), None) is not None]


def _is_unusual(text: str) -> bool:
    return not text.isascii() or bool(text.encode().translate(None, _PLAIN))


def strays_in(line: str) -> Iterator[int]:
    """The columns of the characters that start no token, or that end a string too soon."""
    for found in _STRAY.finditer(line):
        if found["comment"]:
            return
        if stray := found if found["stray"] else _LINE_BREAK.search(line, *found.span()):
            yield stray.start()


def blanked(code: str) -> str:
    """With a space for what the eye does not see, so that the code around it still parses."""
    return _INVISIBLE.sub(lambda found: found[1] or " ", code)


def named(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"0x{ord(character) & 0xFF:02X} (a byte that is not UTF-8)"
    name = "byte-order mark" if character == BYTE_ORDER_MARK else unicodedata.name(character, "").lower()
    name = _CONTROL_NAMES.get(character, name)
    return f"U+{ord(character):04X}" + f" ({name})" * bool(name)


def kind_by_signature(lines: Sequence[str]) -> str | None:
    """What a file that starts so is, and what to do about it. None for text."""
    head = "\n".join(line[:_HEAD] for line in lines[:_HEAD])[:_HEAD]
    kinds = (kind for signature, kind in _SIGNATURES if re.match(signature, head))
    return next(kinds, None) if "\0" in head or _is_unusual(head.replace("\n", "")) else None
