"""Checks constants against the tables of ranges in `checks/`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from mlir_gpu_grammar.document.tree import Operation
from mlir_gpu_grammar.problems import Code, Span
from mlir_gpu_grammar.verify.nodes import Finding

from ..program import Member
from ..registry import checks_op, warning
from .constants import constant_of
from .kernels import number_in


class Allowed(NamedTuple):
    holds: Callable[[int], bool]
    text: str  # fits after "use"


Range = Allowed | Callable[[Operation, Member], Allowed | None]  # None where nothing is known


class Limit(NamedTuple):
    noun: str
    allowed: Range
    why: str  # fits after "but"
    code: Code = Code.CONSTANT_OUT_OF_RANGE


def between(least: int, most: int, step: int = 1) -> Allowed:
    if least + step >= most:
        text = " or ".join(map(str, range(least, most + 1, step)))
    else:
        text = f"{'a value' if step == 1 else f'a multiple of {step}'} from {least} to {most}"
    return Allowed(range(least, most + 1, step).__contains__, text)


def one_of(*values: int) -> Allowed:
    return Allowed(values.__contains__, f"{', '.join(map(str, values[:-1]))} or {values[-1]}")


def limit(rule: Limit, *places: str) -> None:
    """A place is op names, then `:` and its fields. Names may have wildcards, and spaces separate them.

    A field is an operand, an attribute, or a position among the operands. Fields that an op lacks are passed over, so
    one place can serve all versions. A name that starts with `@` is an intrinsic's, for `llvm.call_intrinsic`.
    """
    for place in places:
        names, fields = (part.split() for part in place.split(":"))
        _PLACES.extend((name, rule, fields) for name in names)


_PLACES: list[tuple[str, Limit, list[str]]] = []


@lru_cache(4096)
def _limits_of(name: str) -> list[tuple[Limit, list[str]]]:
    dialect = name.partition(".")[0]
    near = (place for place in _PLACES if place[0].startswith(dialect))
    return [(rule, fields) for pattern, rule, fields in near if fnmatchcase(name, pattern)]


@checks_op("nvvm.*", "rocdl.*", "nvgpu.*", "amdgpu.*", "gpu.*", "llvm.call_intrinsic")
def out_of_range(op: Operation, member: Member) -> Iterator[Finding]:
    name = f"@{op.shape.value('intrin')}" if op.name == "llvm.call_intrinsic" else op.name
    for rule, fields in _limits_of(name):
        yield from _check(rule, fields, op, member)


def _check(rule: Limit, fields: list[str], op: Operation, member: Member) -> Iterator[Finding]:
    for field in fields:
        for number, at in _constants(op, field):
            allowed = rule.allowed if isinstance(rule.allowed, Allowed) else rule.allowed(op, member)
            if allowed and not allowed.holds(number):
                yield warning(op, rule.code, f"the {rule.noun} is {number}, but {rule.why}; use {allowed.text}", at)


def _constants(op: Operation, field: str) -> Iterator[tuple[int, str | Span]]:
    shape = op.shape
    if (number := number_in(shape, field)) is not None:
        yield number, field
    group = slice(int(field), int(field) + 1) if field.isdigit() else shape.operand_groups.get(field, slice(0))
    for use in shape.uses[group]:
        if (number := constant_of(op.region.resolve(op.names[use.slot]))) is not None:
            yield number, use.span
