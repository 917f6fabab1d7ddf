"""What each piece of a line is, for colouring. A line's text alone decides, so errors elsewhere change nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from mlir_gpu_grammar.catalog import in_any_version
from mlir_gpu_grammar.document.buffer import Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.masking import mask
from mlir_gpu_grammar.pacing import checkpoint
from mlir_gpu_grammar.syntax.lexical import FLOAT, INTEGER, SCALAR, SPACE, STRING, SUFFIX, SYMBOL, WORD, bracket_end
from mlir_gpu_grammar.text_cache import TextCache

_SHAPE = r"(?!0x[0-9A-Fa-f])(?>(?:\d+|[?*]|\[\d+\])x)++\w*"  # as `4x?xf32`
# The protocol's standard types, each with the text that it is for. The first that matches wins.
_PATTERNS = {
    "comment": r"//.*",
    "variable": r"%(?:#\d+)?",
    "namespace": rf"\^{SUFFIX}",
    "function": SYMBOL,
    "macro": rf"#(?!-\}}){SUFFIX}",
    "type": rf"!{SUFFIX}|(?:vector|tensor|memref|complex|tuple)(?=<)|{SCALAR}|{_SHAPE}",
    "property": rf"(?:{WORD}|{STRING})(?=\s*=(?!=))",
    "string": STRING,
    "number": rf"-?(?:{FLOAT}|{INTEGER})",
    "keyword": WORD,
}
TYPES = [*_PATTERNS, "enumMember"]  # the last is for a keyword in angle brackets
# These get no token, which would hide the inline assembly and FileCheck patterns that an editor's grammar colours.
_LEFT_TO_GRAMMAR = ("comment", "string")
_VARIABLE = TYPES.index("variable")
_NAMES = ("variable", "namespace", "function")

_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()) + "|->|[<>]")
_NAME = re.compile("|".join(f"(?P<{kind}>{_PATTERNS[kind]})" for kind in (*_NAMES, *_LEFT_TO_GRAMMAR)))
_RESULTS = re.compile(r"\s*(?>%(?::\d+)?\s*,\s*)*+%(?::\d+)?\s*=")
_DECLARES = re.compile(r"%(?::|\s*=)")
_ASSIGNED = re.compile(r"\s*=")
_OPERANDS = re.compile(r"\s*\(\s*(?:[%)]|$)")
_ENTRY_END = re.compile(r"\s*[,}]")
_DEFINES_SYMBOL = re.compile(r"\s*[\w.]*(?:func|module|global)\s[\w\s\"]*")
_HOLDS_NAMES = re.compile(r'[%#@"]|![\w$-]++(?![.<])')
_LONG_TYPE = 200  # characters, from which a type is one token whatever it holds
_MOST_TOKENS = 300  # on a line, after which only names are coloured

Token = tuple[int, int, int, int]  # start, end, type and modifiers

_masked: TextCache[str, list[Token]] = TextCache()
_encoded: TextCache[str, list[int]] = TextCache()  # of ASCII lines, which are alike in every position encoding


def semantic_tokens(document: Document, units: Callable[[str], int], range_: Range | None = None) -> list[int]:
    """Five numbers for each token, relative to the one before as LSP has them. `units` measures text."""
    lines = document.buffer.lines
    (first, start), (last, end) = range_ or ((0, 0), (len(lines), 0))
    data: list[int] = []
    previous = 0
    for number, line in enumerate(lines[first : last + 1], first):
        checkpoint()
        low, high = start if number == first else 0, end if number == last else len(line)
        if low or high < len(line) or not line.isascii():
            touched = (token for token in _tokens(line) if token[1] > low and token[0] < high)
            numbers = _encode(_in_units(touched, line, units))
        else:
            numbers = _encoded.get(line) or _encoded.store(line, _encode(_tokens(line)), len(line))
        if numbers:
            data += numbers
            data[-len(numbers)], previous = number - previous, number
    return data


def _in_units(tokens: Iterable[Token], line: str, units: Callable[[str], int]) -> Iterator[Token]:
    previous = column = 0
    for start, end, kind, flags in tokens:
        previous, column = start, column + units(line[previous:start])
        yield column, column + units(line[start:end]), kind, flags


def _encode(tokens: Iterable[Token]) -> list[int]:
    numbers: list[int] = []
    previous = 0
    for start, end, kind, flags in tokens:
        numbers += (0, start - previous, end - start, kind, flags)
        previous = start
    return numbers


def _tokens(line: str) -> Iterator[Token]:
    masked, names, _ = mask(line)
    shift, name = 0, iter(names)
    for start, end, kind, flags in _masked_tokens(masked):
        start += shift
        if kind == _VARIABLE:
            shift += len(next(name, "%")) - 1
        yield start, end + shift, kind, flags
    shift += len(masked)
    for start, end, kind, flags in _masked_tokens(line[shift:]):  # its location and comment
        yield start + shift, end + shift, kind, flags


def _masked_tokens(text: str) -> list[Token]:
    return _masked[text] if text in _masked else _masked.store(text, list(_scan(text)), len(text))


def _scan(text: str) -> Iterator[Token]:
    results = _RESULTS.match(text)
    results_end, end, depth, count = results.end() if results else 0, 0, 0, 0
    while found := (_TOKEN if count < _MOST_TOKENS else _NAME).search(text, end):
        kind, (start, end) = found.lastgroup, found.span()
        if kind is None:
            depth = max(0, depth + (found[0] == "<") - (found[0] == ">"))
            continue
        if kind == "type":
            end = _type_end(text, end)
        elif kind == "string" and _OPERANDS.match(text, end):
            kind = "keyword"  # a generic op's name
        elif kind == "keyword":
            kind = _word_kind(found, depth)
        if kind not in _LEFT_TO_GRAMMAR:
            count += 1
            yield start, end, TYPES.index(kind), int(start < results_end or _declares(text, start, end))


def _type_end(text: str, name_end: int) -> int:
    """A type is one token, unless it holds names: Triton prints structs of 500 fields on every line."""
    end = text.startswith("<", name_end) and bracket_end(text, name_end)
    if not end or text.find("%", name_end, end) >= 0:
        return name_end
    return end if end - name_end >= _LONG_TYPE or not _HOLDS_NAMES.search(text, name_end, end) else name_end


def _word_kind(word: re.Match[str], depth: int) -> str:
    if "." in word[0] and _ENTRY_END.match(word.string, word.end()) and not in_any_version(word[0]):
        return "property"  # as `{nvvm.kernel}`
    return "enumMember" if depth else "keyword"


def _declares(text: str, start: int, end: int) -> bool:
    sigil = text[start]
    if sigil == "%":
        return bool(_DECLARES.match(text, start))
    if sigil == "@":
        return bool(_DEFINES_SYMBOL.fullmatch(text, 0, start)) and "launch_func" not in text[:start]
    if sigil in "^#!" and SPACE.fullmatch(text, 0, start):
        return text.endswith(":") if sigil == "^" else bool(_ASSIGNED.match(text, end))
    return False
