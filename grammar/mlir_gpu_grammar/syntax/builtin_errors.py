"""Words a syntax error in a builtin type or attribute as MLIR does, from the tokens that led up to it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from .builtin_builder import Lexeme
from .lexical import token_fault
from .literals import Payload

# These two tables name a place by the keywords and brackets that lead to it, without what those hold.
_AFTER = {
    **{name: f"expected '<' in {name} type" for name in ("vector", "tensor", "memref", "complex", "tuple")},
    **{name: f"expected '<' after '{name}'" for name in ("array", "dense", "dense_resource", "strided")},
    "sparse": "Expected '<' after 'sparse'",
    "affine_map": "expected '<' in affine map",
    "affine_set": "expected '<' in integer set",
    **{f"affine_{kind}<": "expected '(' in dimensional identifier list" for kind in ("map", "set")},
    **{f"affine_{kind}<(){symbols}": "expected '->' or ':'" for kind in ("map", "set") for symbols in ("", "[]")},
    "distinct": "expected '[' after 'distinct'",
    "distinct[": "expected distinct ID",
    "distinct[]": "expected '<' after distinct ID",
    "strided<[],": "expected 'offset' after comma",
    "offset": "expected ':' after 'offset'",
    "loc": "expected '(' in location",
    "callsite": "expected '(' in callsite location",
    "fused": "expected '[' in fused location",
    "fused<>": "expected '[' in fused location",
    "to": "expected either integer or `:` post `to` in FileLineColRange",
    "::": "expected nested symbol reference identifier",
}
_INSIDE = {
    **{f"{name}<": f"expected '>' in {name} type" for name in ("vector", "tensor", "complex", "tuple")},
    "memref<": "expected ',' or '>' in memref type",
    "array<": "expected '>' to close an array attribute",
    "dense<": "expected '>' to close dense attribute",
    "strided<[": "expected ']'",
    "strided<": "expected '>'",
    "affine_map<": "expected '>' in affine map",
    "affine_set<": "expected '>' in integer set",
    **{f"affine_{kind}<(": "expected ')' in dimensional identifier list" for kind in ("map", "set")},
    **{f"affine_{kind}<()[": "expected ']' in symbol list" for kind in ("map", "set")},
    "distinct[": "expected ']' to close distinct ID",
    "distinct[]<": "expected '>' to close distinct attribute",
    "loc(": "expected ')' in location",
    "callsite(": "expected ')' in callsite location",
    "fused<": "expected '>' after fused location metadata",
    "fused[": "expected ']' in fused location",
    "fused<>[": "expected ']' in fused location",
    "STRING(": "expected ')' after child location of NameLoc",
    "{": "expected '}' in attribute dictionary",
    "[": "expected ',' or ']'",
}
_WANTED = {  # the first terminal here that the parser would take names what is missing
    "UNIT": "expected attribute value",
    "TYPE": "expected non-function type",
    "UNKNOWN": "expected location instance",
    "QMARK": "expected a 64-bit signed integer or '?'",
    "AT": "expected 'at' in callsite location",
    "BOOLEAN": "expected integer literal",
    "FLOAT": "expected constant integer or floating point value",
}
_OPERATORS = ("+", "-", "*", "mod", "floordiv", "ceildiv")


def explain(read: Sequence[Lexeme], found: Lexeme, accepted: Collection[str], terminals: Mapping[str, str]) -> str:
    """`accepted` are the terminals that could stand in the place of `found`, and `terminals` gives them by text."""
    after, nest = _place(read)
    inside, last = nest[-1] if nest else "", read[-1] if read else found
    texts = [text for text, terminal in terminals.items() if terminal in accepted]
    if last.type == "PAYLOAD":
        return Payload(last.value).fault() or "expected ':'"
    if read and found.type == "?" and found.value != "^" and (fault := token_fault(found.value)):
        return fault
    if after in _AFTER:
        return _swapped_affine_kind(after, found) or _AFTER[after]
    if any(place.startswith("affine_") for place in nest) and (message := _affine(nest, last, found, accepted)):
        return message
    if inside == "memref<" and after == "," and found.value == ">":
        return "expected list element"
    if inside == "vector<" and found.value == "[":
        return "missing ']' closing scalable dimension"
    for terminal, message in _WANTED.items():
        if terminal in accepted:
            return message
    if "STRING" in accepted and "ID" in accepted:
        return "expected attribute name" if inside == "{" else "expected identifier key for 'resource' entry"
    if "INTEGER" in accepted:
        is_line = read[-2].type == "STRING"
        return f"expected integer {'line' if is_line else 'column'} number in FileLineColRange"
    if texts == ["->"]:
        return "expected '->' in function type"
    if inside in ("array<", "dense<") and ":" in texts and last.type == "TYPE":
        return "expected ':' after " + ("dense array type" if inside == "array<" else "type in dense attribute")
    closers = [text for text in (")", "]", "}", ">") if text in texts]
    if closers and inside in _INSIDE:
        return _INSIDE[inside]
    return "expected " + (" or ".join(f"'{text}'" for text in closers or texts) or "the end of the value")


def _place(read: Sequence[Lexeme]) -> tuple[str, list[str]]:
    """What was read last, and the brackets that are still open."""
    after, nest = "", list[str]()
    for lexeme in read:
        text = lexeme.type if lexeme.type in ("TYPE", "ATTRIBUTE", "STRING", "ID", "DIMENSION") else lexeme.value
        if text in ("<", "(", "[", "{"):
            leads = after in _AFTER or after in ("STRING", "->", ":", "strided<")
            after = after * leads + text
            nest.append(after)
        elif text in (">", ")", "]", "}"):
            after = nest.pop() + text
        else:
            after = after + text if after == "strided<[]" else text
    return after, nest


def _swapped_affine_kind(after: str, found: Lexeme) -> str:
    if after.startswith("affine_map<(") and found.value == ":":
        return "expected AffineMap, but got IntegerSet"
    return "expected IntegerSet, but got AffineMap" if after.startswith("affine_set<(") and found.value == "->" else ""


def _affine(nest: Sequence[str], last: Lexeme, found: Lexeme, accepted: Collection[str]) -> str:
    where = " in affine map range" if "affine_map<" in nest else " in integer set constraint list"
    if "INTEGER" in accepted:
        if found.value == "%":
            return "unexpected ssa identifier"
        if last.value in _OPERATORS:
            return "missing right operand of binary operator"
        if found.value in _OPERATORS:
            return "missing left operand of binary operator"
        empty = (last.value, found.value) == ("(", ")")
        return "no expression inside parentheses" if empty else "expected affine expression"
    if "ID" in accepted:
        return "expected bare identifier"
    if "AT_LEAST" in accepted:
        return "expected '== affine-expr' or '>= affine-expr' at end of affine constraint"
    if last.value in ("->", ":"):
        return f"expected '('{where}"
    return f"expected ')'{where}" if nest[-1] in ("->(", ":(") else ""
