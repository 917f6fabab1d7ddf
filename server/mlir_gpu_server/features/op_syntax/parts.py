"""Follows an op's text along its template, to name the part at the cursor. It steps over whatever does not fit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import NamedTuple

from mlir_gpu_grammar.catalog import Catalog
from mlir_gpu_grammar.catalog.specs import OpSpec
from mlir_gpu_grammar.syntax import lexical
from mlir_gpu_grammar.syntax.cursor import REGION_MARK
from mlir_gpu_grammar.syntax.probe import enum_behind

from .samples import plain_environment
from .site import Site
from .templates import PART, template_of

_STEP = re.compile(rf"{PART.pattern}|(?P<again>, \.\.\.)|->|\w+|[^\s\".]")
_TOKEN = re.compile(rf"\s*({lexical.STRING}|%(?:#\d+)?|\{{{REGION_MARK}?\}}|->|\d+(?=x\d)|x(?=\d)|[#!^@]?[\w$.]+|\S)")
_OPENER = re.compile(r"[<(\[{]")
_MORE_OPERANDS = re.compile(r"(?:\s*,\s*%(?:#\d+)?)+")
_PERCENT = re.compile("%")
_KINDS = ("operand", "attribute", "type", "block", "region", "dictionary")
_SIGILS = {"%": "operand", "^": "block", "@": "attribute", "#": "attribute", '"': "attribute", "!": "type"}
_LANDMARKS = ("%", "^", ":", "->")  # where the text is picked up again after something that did not fit


class Part(NamedTuple):
    kind: str  # operand, attribute, type, block, region, dictionary or literal
    name: str
    number: int = 0  # how many of the same came before
    starts: frozenset[str] = frozenset()  # the words or sigils that can start an attribute, where those are known


class Place(NamedTuple):
    coming: list[Part]  # those that may start at the cursor, the likeliest first
    passed: list[tuple[Part, int]]  # with their offsets, and without numbers

    def at_cursor(self, sigil: str = "") -> Part | None:
        wanted = (_SIGILS[sigil],) if sigil else ("operand", "attribute", "type", "block")
        fitting = (part for part in self.coming if not sigil or not part.starts or sigil in part.starts)
        return next((part for part in fitting if part.kind in wanted), None)


class _Step(NamedTuple):
    kind: str
    name: str
    following: tuple[int, ...]
    starts: frozenset[str] = frozenset()


def place_of(site: Site) -> Place:
    op, spec = site.op, site.spec
    if not op or not spec or len(site.before) < op.shape.name_span[1]:
        return Place([], [])
    steps = _steps(template_of(spec, site.catalog, op.shape.generic).text, spec, site.catalog)
    text, at, state, last = site.before, op.shape.name_span[1], steps[-1].following, 0
    passed, counts = list[tuple[Part, int]](), dict[tuple[str, str], int]()
    while token := _TOKEN.match(text, at):
        start, at = token.span(1)
        taken = _matching(steps, state, token[1])
        if not taken and token[1].startswith(_LANDMARKS):
            taken = _matching(steps, range(last + 1, len(steps) - 1), token[1], landmarks_only=True)[:1]
        kind, name, *_ = steps[taken[0]] if taken else _Step("", "", ())
        at = max(at, _end_of(kind, text, start, name))
        if kind in _KINDS:
            number = counts[kind, name] = counts.get((kind, name), -1) + 1
            if at > len(text):
                return Place([Part(kind, name, number)], passed)
            passed.append((Part(kind, name), start))
            if kind == "operand" and _repeats(steps, taken[0]) and (run := _MORE_OPERANDS.match(text, at)):
                offsets = [found.start() for found in _PERCENT.finditer(text, at, run.end())]  # there may be 500
                passed += zip(repeat(Part(kind, name)), offsets, strict=False)
                at, counts[kind, name] = run.end(), number + len(offsets)
        if taken:
            last, state = taken[0], tuple(dict.fromkeys(each for step in taken for each in steps[step].following))
    coming = (steps[each] for each in state)
    return Place(
        [Part(kind, name, counts.get((kind, name), -1) + 1, starts) for kind, name, _, starts in coming], passed
    )


def _repeats(steps: Sequence[_Step], step: int) -> bool:
    return any(steps[each].name == "," and steps[each].following[:1] == (step,) for each in steps[step].following)


def _matching(steps: Sequence[_Step], state: Sequence[int], token: str, landmarks_only: bool = False) -> list[int]:
    if literal := [each for each in state if steps[each][:2] == ("literal", token)]:
        return literal
    first = token[0]
    if first in "%^":
        kinds = [_SIGILS[first]]
    elif landmarks_only or first in ",:=)]}>|" or token in ("->", "attributes"):
        kinds = []
    elif first == "{":
        kinds = ["dictionary"] if REGION_MARK not in token else ["region"]
    else:
        kinds = ["attribute", "dictionary"] if first == "<" else ["type"] if first == "(" else ["attribute", "type"]
    fitting = (each for each in state if not (starts := steps[each].starts) or token in starts or first in starts)
    return [each for each in fitting if steps[each].kind in kinds][:1]


def _end_of(kind: str, text: str, start: int, name: str) -> int:
    """Beyond the text for a part whose bracket is still open."""
    if kind == "type":
        end = lexical.type_end(text, start)
    elif kind == "attribute" and text[start] != "<":
        end = lexical.attribute_end(text, start, type_implied=name != "value")[0]
    elif kind in ("attribute", "dictionary") or (not kind and text[start] in "<{"):
        return lexical.bracket_end(text, start) or len(text) + 1
    else:
        return start
    bracket = _OPENER.search(text, start, end) if end == len(text) else None
    return end + 1 if bracket and not lexical.bracket_end(text, bracket.start()) else end


@cache
def _steps(template: str, spec: OpSpec, catalog: Catalog) -> list[_Step]:
    """Each with those that may follow it. The last one stands for the start."""

    def with_repetition(part: re.Match[str]) -> str:
        declared = (spec.operands | spec.results).get(part["type"])
        many = part["many"] or part["type"] in ("operands", "results") or (declared and declared.arity == "*")
        return f"«{part[0].removesuffix('...')}, ...»" if many else part[0]

    template = re.sub(r"-> \((type\(\w+\))\)", r"-> ⟦(\1)¦\1⟧", template)  # one result needs no parentheses
    tokens = list(_STEP.finditer(PART.sub(with_repetition, template)))
    jumps: dict[int, list[int]] = {}  # that read no text
    loops: dict[int, int] = {}
    opened: list[list[int]] = []  # each open bracket or mark, with the bars of a choice
    for at, token in enumerate(tokens):
        if token[0] in "«⟦([":
            opened.append([at])
        elif token[0] == "¦":
            opened[-1].append(at)
        elif token[0] in "»⟧)]":
            first, *bars = opened.pop()
            if token[0] in "»⟧":
                jumps[first] = [first + 1, *(bar + 1 for bar in bars), *[at + 1] * (token[0] == "»")]
                jumps |= {each: [at + 1] for each in (*bars, at)}
        elif token["again"]:
            loops[at] = opened[-1][0] + 1 + (tokens[opened[-1][0] + 1][0] == ",")

    def reached(at: int) -> Iterator[int]:
        if at in jumps:
            for target in jumps[at]:
                yield from reached(target)
        elif at < len(tokens):
            yield at
            if at in loops or tokens[at]["dictionary"]:
                yield from reached(at + 1)

    steps = []
    for at, token in enumerate(tokens):
        literal = ("literal", "," if at in loops else token[0])
        kind, name = next(((kind, token[kind]) for kind in _KINDS if token[kind]), literal)
        starts = _starts(spec, name, catalog) if kind == "attribute" else ()
        steps.append(_Step(kind, name, tuple(dict.fromkeys(reached(loops.get(at, at + 1)))), frozenset(starts)))
    return [*steps, _Step("", "", tuple(dict.fromkeys(reached(0))))]


def _starts(spec: OpSpec, name: str, catalog: Catalog) -> tuple[str, ...]:
    if name == "sym_name":
        return ("@",)
    declared = spec.attributes[name]
    if enum := enum_behind(declared, plain_environment(catalog)):
        return "<", "#", '"', declared.constraint.keyword, *enum.cases
    return ("@",) if declared.constraint.syntax.startswith("symbol") else ()
