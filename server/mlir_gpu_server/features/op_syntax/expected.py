"""Which part of an op, and which enum, is at a position."""

from __future__ import annotations

from typing import NamedTuple

from mlir_gpu_grammar.catalog.specs import EnumSpec, OpSpec
from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.syntax.probe import EnumChoice, Spelling

from .cases import accepted_cases, case_attribute
from .parts import Part, Place, place_of
from .site import Site
from .templates import template_of


class Expected(NamedTuple):
    range: Range  # of the word there, with its sigil or quotes
    word: str  # without quotes
    op: OpSpec | None
    part: str  # the catalog's name of the operand or attribute whose value, type or key is there; or ""
    is_key: bool
    enum: EnumSpec | None  # the one that has, or should have, the word as a case; `enum.name` is its catalog name
    cases: tuple[str, ...]  # those of its cases that are valid there


def expected_at(document: Document, position: Position) -> Expected | None:
    """None in a comment. It reads only the text before the word, so the word and the rest may be wrong."""
    site = Site(document, position)
    if site.in_comment:
        return None
    word = site.line[site.word.start.column : site.word.end.column].strip('"')
    found, spec = site.expectations, site.spec
    choices = [] if word in found.tokens else [each for each in found.enums if each.spelling is not Spelling.ATTRIBUTE]
    choice = next((each for each in choices if word in each.enum.cases), None)
    if not choice and not word.startswith(("%", "^", "@", "#", "!")):
        choice = next((each for each in choices if each.spelling is not Spelling.BRACKETED), None)
    part = part_at(site, place_of(site))
    name = choice.attribute if choice and choice.attribute else part.name if part else ""
    is_key = bool(found.dictionary or found.keys) and not found.inside
    own = name if spec and name in spec.operands | spec.attributes | spec.results else ""
    return Expected(
        site.word, word, spec, own, is_key, choice and choice.enum, cases_at(site, choice) if choice else ()
    )


def part_at(site: Site, place: Place) -> Part | None:
    """The part that the word at the cursor is, or belongs to."""
    op, spec = site.op, site.spec
    if not op or not spec:
        return None
    if site.sigil == "%" and (whole := site.shape_with("%")):
        number = next((at for at, use in enumerate(whole.uses) if use.span[0] == len(site.before)), -1)
        for name, group in whole.operand_groups.items():
            if group.start <= number < group.stop:
                return Part("operand", name, number - group.start)
    if site.sigil in ("%", "^"):
        return place.at_cursor(site.sigil)
    found, word = site.expectations, site.line[site.word.start.column : site.word.end.column].strip('"')
    if found.inside:
        return Part("attribute", found.inside)
    if found.dictionary in ("own", "properties") or (found.keys and word not in found.tokens):
        return Part("attribute", _attribute_of_key(site, op, word))
    if named := [choice.attribute for choice in found.enums if word in choice.enum.cases and choice.attribute]:
        return Part("attribute", named[0])
    names = [name for name in (*found.values, *(choice.attribute for choice in found.enums)) if name]
    return place.at_cursor(site.sigil) or (Part("attribute", names[0]) if names else None)


def _attribute_of_key(site: Site, op: Operation, word: str) -> str:
    """Half a key stands for the first one, of those not written yet, that starts so."""
    assert op.shape.spec
    dictionaries = template_of(op.shape.spec, site.catalog, op.shape.generic).keys.values()
    keys = {key: name for each in dictionaries for key, name in each.items()}
    open_ = [
        name for key, name in keys.items() if key.startswith(word) and name not in site.expectations.shape.attributes
    ]
    required = [name for name in open_ if op.shape.spec.attributes[name].required]
    return keys.get(word) or next(iter(required + open_), word)


def cases_at(site: Site, choice: EnumChoice) -> tuple[str, ...]:
    spec = site.spec
    if not spec or not choice.attribute:
        return tuple(choice.enum.cases)
    whole = site.shape_with(spelled(site, choice, next(filter(None, choice.enum.cases))))
    written = (whole or site.expectations.shape).attributes
    return accepted_cases(spec, choice.attribute, site.catalog, written, whole)


def spelled(site: Site, choice: EnumChoice, case: str) -> str:
    if site.sigil == '"' or choice.spelling is Spelling.QUOTED:
        return f'"{case}"'
    if site.spec and choice.attribute and (choice.spelling is Spelling.ATTRIBUTE or site.sigil == "#"):
        return case_attribute(site.spec.attributes[choice.attribute], case, site.catalog).text
    keyword = choice.enum.written(case)
    return f"<{keyword}>" if choice.spelling is Spelling.BRACKETED else keyword
