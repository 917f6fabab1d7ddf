"""Steps that give an op's attribute another case, remove it or add it, in whichever syntax the op is written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.catalog.specs import Argument
from mlir_gpu_grammar.problems import Code, Span
from mlir_gpu_grammar.syntax.cursor import REGION_MARK, Cursor
from mlir_gpu_grammar.syntax.environment import Environment
from mlir_gpu_grammar.syntax.lexical import STRING, bracket_end
from mlir_gpu_grammar.syntax.parameters import enum_attribute
from mlir_gpu_grammar.syntax.shape import Shape

from .drafts import Change, Draft, Step

_SCOPES = ("cta", "cluster", "gpu", "sys")  # each promises all that those before it do
_KEY = re.compile(r"\w+\s*=\s*\Z")
_TOP_LEVEL = re.compile(rf"{STRING}|->|[(\[{{<:]")
_FEW_CASES = 12


class _Value(NamedTuple):
    label: str
    spellings: tuple[str, ...]  # the first is that for a dictionary


def other_cases(draft: Draft) -> Iterator[Step]:
    for shape, declared, span, blamed in _written(draft):
        enum, old = draft.enum_of(declared), shape.value(declared.name)
        if not enum or not isinstance(old, str):
            continue
        places = list(re.compile(rf"(?<![\w.#]){re.escape(old)}(?![\w.])").finditer(draft.text, *span))
        for case in enum.cases if places else ():
            doubt = 1 if blamed else 1.5
            if old in _SCOPES and case in _SCOPES[_SCOPES.index(old) :]:
                doubt = 0.5 + _SCOPES.index(case) / 10
            yield Step(f"Change '{declared.name}' to '{case}'", Change(places[-1].span(), case), doubt, declared.name)


def removals(draft: Draft) -> Iterator[Step]:
    for _, declared, (start, end), blamed in _written(draft):
        if declared.required or not (blamed or _mentions(draft, declared) or _is_flag(declared)):
            continue
        key = None if "=" in draft.text[start:end].partition("<")[0] else _KEY.search(draft.text, 0, start)
        span = _with_punctuation(draft.text, key.start() if key else start, end)
        yield Step(f"Remove '{declared.name}'", Change(span, ""), 1.2 if blamed else 2, declared.name)


def _written(draft: Draft) -> list[tuple[Shape, Argument, Span, bool]]:
    """The op's own attributes, where each is, and whether the error is on it. Those come first."""
    shape, problem, found = draft.shape, draft.problem, []
    if not shape or not shape.spec or not problem:
        return []
    for name, declared in shape.spec.attributes.items():
        if name in shape.attributes and (span := shape.span_of(name)) != shape.name_span:
            found.append((shape, declared, span, shape.blame(span) == problem.span))
    return sorted(found, key=lambda each: not each[3])


def _is_flag(declared: Argument) -> bool:
    return declared.constraint.syntax == "unit" or declared.default == "false"


def _mentions(draft: Draft, declared: Argument) -> bool:
    assert draft.problem and draft.shape
    message = draft.problem.message.replace(draft.shape.name, "").replace("_", "")
    return bool(re.search(rf"\b{re.escape(declared.name.replace('_', ''))}\b", message, re.IGNORECASE))


def _with_punctuation(text: str, start: int, end: int) -> Span:
    """Widens an entry by its comma, or by the brackets that it would leave empty."""
    before, after = text[:start].rstrip(), text[end:].lstrip()
    following = len(text) - len(after)
    if before.endswith(","):
        return len(before) - 1, end
    if before.endswith(("{", "<")) and after.startswith(","):
        return start, len(text) - len(after[1:].lstrip())
    if before[-1:] + after[:1] in ("{}", "<>"):
        return _with_punctuation(text, len(before) - 1, following + 1)
    return len(before.removesuffix(" attributes")), end


def additions(draft: Draft) -> Iterator[Step]:
    shape, problem = draft.shape, draft.problem
    if not shape or not shape.spec or not problem or (shape.opaque and problem.code is not Code.SYNTAX):
        return
    for name, declared in shape.spec.attributes.items():
        wanted = declared.required if shape.opaque else _mentions(draft, declared)
        values = _values(draft, declared) if wanted and name not in shape.attributes else []
        if not values:
            continue
        for at, template, spelling in _placements(draft, shape, name, values[0]):
            probe = draft.after(Step("", Change((at, at), template % values[0].spellings[spelling]), 0)).shape
            if probe and not probe.opaque and name in probe.attributes and not _is_stray(probe, name):
                for label, spellings in values:
                    change = Change((at, at), template % spellings[spelling])
                    yield Step(f"Add '{name} = {label}'", change, 0.9, name)
                break


def _is_stray(shape: Shape, name: str) -> bool:
    """Whether the op's syntax wants the attribute in another place."""
    return any(name in each.message and each.code is Code.SYNTAX for each in shape.problems)


def _values(draft: Draft, declared: Argument) -> list[_Value]:
    """Each case of a small enum, or a plain value for the user to change."""
    constraint, enum = declared.constraint, draft.enum_of(declared)
    cases = list(enum.cases)[:_FEW_CASES] if enum and not enum.separator else []
    if enum and constraint.enum:
        return [_Value(case, (f"{enum.cases[case]} : {constraint.type or 'i32'}", case)) for case in cases]
    if enum:
        cursor = Cursor("", Environment(draft.catalog))
        attributes = {case: enum_attribute(constraint.syntax, case, cursor) for case in cases}
        return [_Value(case, (each.text, case, each.stripped.strip(), each.text)) for case, each in attributes.items()]
    if constraint.summary.startswith("bool"):
        return [_Value(word, (word,)) for word in ("false", "true")]
    if constraint.type.startswith("i"):
        return [_Value(number, (f"{number} : {constraint.type}", number)) for number in "01"]
    return []


def _placements(draft: Draft, shape: Shape, name: str, value: _Value) -> Iterator[tuple[int, str, int]]:
    """Where the attribute might go, the text for that with `%s` for its value, and which spelling that takes."""
    assert shape.spec and draft.problem
    text, marks = draft.text, dict(reversed(list(_top_level(draft.text, shape.name_span[1]))))
    if shape.generic:
        if "<" in marks:
            yield _entry(text, bracket_end(text, marks["<"] + 1), name)
        elif end := bracket_end(text, marks.get("[", marks.get("(", 0))):
            yield end, f" <{{{name} = %s}}>", 0
        return
    before_types = len(text[: marks.get(":", marks.get("->", len(text)))].rstrip())
    ends = [before_types, shape.name_span[1], *(span[1] for span in shape.attribute_spans.values())]
    ends += (len(text[:at].rstrip()) for at in (*draft.problem.span, marks.get("{", len(text)), len(text)))
    ends = [at for at in dict.fromkeys(ends) if at >= shape.name_span[1]]
    if clause := re.search(
        rf"((?:`[^`]*` *){{0,3}})(?:\w+(?:<\w+>)?\()?\${name}\b\)?\^? *(`[)>\]]`)?", shape.spec.format
    ):
        literals, closer = clause[1].replace("`", "").split(), (clause[2] or "").strip("`")
        for first in range(len(literals) + 1):
            lead = re.sub(r" (?=[,(])|(?<=[(<\[]) ", "", " ".join(["", *literals[first:], "%s"]))
            for at in ends:
                for spelling in range(len(value.spellings) > 1, len(value.spellings)):
                    yield at, lead + closer * bool(literals[first:]), spelling
        return
    if "{" in marks:
        yield _entry(text, bracket_end(text, marks["{"]), name)
    if "prop-dict" in shape.spec.format and "<" in marks:
        yield _entry(text, bracket_end(text, marks["<"] + text.startswith("<{", marks["<"])), name)
    for template in (f" <{{{name} = %s}}>",) * ("prop-dict" in shape.spec.format) + (f" {{{name} = %s}}",):
        yield from ((at, template, 0) for at in ends)


def _entry(text: str, past_closer: int | None, name: str) -> tuple[int, str, int]:
    before = text[: (past_closer or len(text)) - 1].rstrip()
    return len(before), f"{', ' * (not before.endswith('{'))}{name} = %s", 0


def _top_level(text: str, at: int) -> Iterator[tuple[str, int]]:
    """The colons, arrows and opening brackets outside any brackets, but for those of a region, type or attribute."""
    while found := _TOP_LEVEL.search(text, at):
        mark, start = found[0], found.start()
        if not text.startswith(REGION_MARK, found.end()) and not (mark == "<" and text[start - 1].isalnum()):
            yield mark, start
        at = (bracket_end(text, start) if mark in "([{<" else None) or found.end()
