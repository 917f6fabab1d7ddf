"""What the catalog says about an op, a dialect type or attribute, or an enum. `docs/catalog.md` has the format."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..ir.interned import bare_or_quoted
from ..ir.types import TOKEN, Type
from .predicates import evaluate, scalar

Entry = dict[str, Any]
_KINDS = {
    **{syntax: f"#{syntax}" for syntax in ("array", "string", "type", "unit")},
    "symbolref": "#symbol",
    "array i32": "#i32 array",
    "array i64": "#i64 array",
}
_DECLARATION = re.compile(r"(.+?)([?*]?)(?: by (\w+))?(?: = (.*))?")


@dataclass(eq=False)
class Constraint:
    summary: str = ""
    test: str = "True"
    builds: str = ""  # the only type that passes
    syntax: str = ""  # how an op's custom form abbreviates the value
    parsed_as: str = ""  # the kind of value that an op's custom form reads; any other is a syntax error
    type: str = ""  # the type that the custom form implies for a number
    enum: str = ""  # set for an enum that is stored as a plain integer
    keyword: str = ""  # wraps such an enum, as in `overflow<nsw>`

    def holds(self, subject: object) -> bool:
        return subject is not TOKEN if self.test == "True" else bool(evaluate(self.test, subject))

    @cached_property
    def kind(self) -> str:
        """The class that an attribute is stored as, in the terms of `isa`, where that is known."""
        if self.enum:
            return ""
        return self.syntax if self.syntax.startswith("#") else _KINDS.get(self.syntax, self.parsed_as)

    @cached_property
    def only_type(self) -> Type | None:
        return evaluate(self.builds, None) if self.builds else None

    @cached_property
    def literal_type(self) -> Type | None:
        return scalar(self.type) if self.type else None


class Argument(NamedTuple):
    """An operand, result or attribute."""

    name: str
    constraint: Constraint
    arity: str  # "", "?" for optional or "*" for variadic
    sizes: str | None  # the attribute that splits a variadic of variadics
    default: str | None

    @property
    def required(self) -> bool:
        return not self.arity and self.default is None


class Relation(NamedTuple):
    """A condition on several arguments: `same` types, a `target` derived `by` an expression, or any `test`."""

    summary: str
    same: tuple[str, ...] = ()
    source: str = ""
    target: str = ""
    by: str = ""
    test: str = ""


class Intrinsic(NamedTuple):
    name: str = ""
    overloaded_results: tuple[int, ...] = ()
    overloaded_operands: tuple[int, ...] = ()
    immediates: Mapping[str, int] = {}  # attributes that become arguments, with their positions


class OpSpec:
    def __init__(self, name: str, entry: Entry, constraint: Callable[[str], Constraint]) -> None:
        def arguments(table: str) -> dict[str, Argument]:
            declarations = ((name, _declaration(text)) for name, text in entry.get(table, {}).items())
            return {name: Argument(name, constraint(parts[0]), *parts[1:]) for name, parts in declarations}

        self.name = name
        self.operands = arguments("operands")
        self.attributes = arguments("attributes")
        self.results = arguments("results")
        self.regions: dict[str, str] = entry.get("regions", {})
        self.successors: dict[str, str] = entry.get("successors", {})
        self.forwards: dict[str, str] = entry.get("forwards", {})  # the operands that go to each successor
        self.traits = frozenset(entry.get("traits", ()))
        self.parents: list[str] = entry.get("parents", [])
        self.implicit_terminator: str = entry.get("implicit_terminator", "")
        self.default_dialect: str = entry.get("default_dialect", "")
        self.relations = [Relation(**relation) for relation in entry.get("relations", ())]
        self.format: str = entry.get("format", "")
        self.handwritten_syntax: bool = entry.get("handwritten_syntax", False)
        self.unchecked: bool = entry.get("unchecked", False)
        self.chips: str = entry.get("chips", "")
        self.link: str = entry.get("link", "")
        self.intrinsic = _intrinsic(name, entry["intrinsic"]) if entry.get("intrinsic", False) is not False else None


@dataclass(eq=False)
class EnumSpec:
    cases: dict[str, int]
    summary: str = ""
    cpp_name: str = ""  # set for those whose errors MLIR words with it, and not with the summary
    separator: str = ""  # set for flags, which combine
    quoted: bool = False  # whether several flags are written as one string
    name: str = ""  # in the catalog

    def keywords(self, number: int) -> Any:
        """The keyword for a number, a tuple of single-bit keywords for flags, or None if it is no valid value."""
        if not self.separator:
            return next((keyword for keyword, value in self.cases.items() if value == number), None)
        found = tuple(keyword for keyword, value in self.cases.items() if value.bit_count() == 1 and value & number)
        return found if self.number(found) == number else None

    def number(self, keywords: str | tuple[str, ...]) -> int:
        number = 0
        for keyword in [keywords] if isinstance(keywords, str) else keywords:
            number |= self.cases[keyword]
        return number

    def written(self, keywords: str | tuple[str, ...]) -> str:
        """As MLIR's syntax has them."""
        text = self.spell(keywords)
        return text if self.separator and not self.quoted else bare_or_quoted(text)

    def spell(self, keywords: str | tuple[str, ...]) -> str:
        """Flags are named by their groups first, so that all of LLVM's fast-math flags read `fast`."""
        if isinstance(keywords, str):
            return keywords
        left = self.number(keywords)
        if not left:
            return next((keyword for keyword, value in self.cases.items() if not value), "")
        names = []
        for keyword, value in sorted(self.cases.items(), key=lambda case: -case[1].bit_count()):
            if value and value & left == value:
                names.append(keyword)
                left &= ~value
        return self.separator.join(names)


class Parameter(NamedTuple):
    name: str
    kind: str  # integer, bool, string, dwarf, enum, type or attribute
    detail: str  # which enum, or which kind of type or attribute
    arity: str
    default: str | None

    @property
    def required(self) -> bool:
        return self.arity != "?" and self.default is None


@dataclass(eq=False)
class ValueSpec:
    """A dialect's type or attribute."""

    name: str  # with its sigil
    format: str = ""
    parameters: dict[str, Parameter] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, entry: Entry) -> ValueSpec:
        spec = cls(name, entry.get("format", ""))
        for parameter, text in entry.get("parameters", {}).items():
            head, arity, _, default = _declaration(text)
            if head.endswith("*"):  # an optional list: absent and empty are the same
                head, arity, default = head[:-1], "*", ""
            kind, _, detail = head.partition(" ")
            spec.parameters[parameter] = Parameter(parameter, kind, detail, arity, default)
        return spec


def _declaration(text: str) -> tuple[str, str, str | None, str | None]:
    match = _DECLARATION.fullmatch(text)
    assert match
    return match[1], match[2], match[3], match[4]


def _intrinsic(op: str, entry: Entry) -> Intrinsic:
    dialect, _, rest = op.partition(".")
    prefix = {"nvvm": "llvm.nvvm.", "rocdl": "llvm.amdgcn."}.get(dialect, "llvm.")
    return Intrinsic(prefix + rest.removeprefix("intr."))._replace(**entry)
