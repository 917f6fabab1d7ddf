"""A parsed statement without its value names. Statements that differ only in those names share one shape."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..catalog.specs import OpSpec
from ..ir.attributes import ArrayAttr, Attribute, SymbolRefAttr
from ..ir.types import Type
from ..problems import Code, InvalidError, Problem, Severity, Span
from .cursor import REGION_MARK
from .environment import Claim, Environment
from .form import OpForm
from .lexical import attribute_end

NAMELESS = -1  # the slot of a region argument that the text gives no name


class Use(NamedTuple):
    slot: int  # which of the statement's `%names`
    result: int  # the N of `%name#N`
    span: Span


class Binding(NamedTuple):
    """A name that a statement defines: a group of results, or a block argument."""

    slot: int
    span: Span
    first: int  # its first position among the results or arguments
    size: int = 1


class Successor(NamedTuple):
    label: str
    span: Span


class RegionHead(NamedTuple):
    written: int | None  # which of the regions in the text; None for one that is empty or left out
    arguments: tuple[tuple[Binding, Type], ...] = ()  # those that the op's own syntax declares
    braces: Span | None = None  # None where the region is left out


class Parsed:
    """What the shapes of ops, labels and alias definitions have in common."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.problems: list[Problem] = []
        self.aliases: list[str] = []  # which must be defined before the statement
        self.location_aliases: list[tuple[str, Span]] = []  # which may follow it
        self.claims: list[Claim] = []

    @property
    def invalid(self) -> bool:
        return any(problem.severity == Severity.ERROR for problem in self.problems)


class LabelShape(Parsed):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.label = Successor("^", (0, 1))
        self.arguments: list[tuple[Binding, Type]] = []


class AliasShape(Parsed):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.name = ""
        self.value: Type | Attribute | None = None


class Shape(OpForm, Parsed):
    def __init__(self, text: str, name: str, spec: OpSpec | None, name_span: Span) -> None:
        OpForm.__init__(self, name, spec)
        Parsed.__init__(self, text)
        self.name_span = name_span
        self.generic = False
        self.opaque = False  # foreign or broken: its operands, regions and results are guesses without types
        self.sound = False  # it passed the catalog's constraints and has no foreign part, so rules may rely on both
        self.bindings: list[Binding] = []
        self.uses: list[Use] = []
        self.successors: list[Successor] = []
        self.regions: list[RegionHead] = []
        self.symbol: str | None = None  # the symbol that it defines
        self.symbols_used: tuple[str, ...] = ()
        self.attribute_spans: dict[str, Span] = {}
        self.environment: Environment | None = None  # only while it is parsed and checked

    def since(self, version: str) -> bool:
        """For rules on the op alone. Other code asks its section, since versions share shapes."""
        assert self.environment
        return self.environment.since(version)

    @property
    def pinned(self) -> bool:
        """Whether the user chose the version. As `since`, this is for rules on the op alone."""
        assert self.environment
        return self.environment.pinned()

    def error(self, message: str, code: Code = Code.INVALID_OP, at: str | Span = "") -> InvalidError:
        """As MLIR's `emitOpError`. `at` names the operand or attribute at fault."""
        return self.plain_error(f"'{self.name}' op {message}", code, at)

    def plain_error(self, message: str, code: Code = Code.INVALID_OP, at: str | Span = "") -> InvalidError:
        return InvalidError(self.blame(self.span_of(at) if isinstance(at, str) else at), message, code)

    def warn(self, message: str, attribute: str) -> None:
        span = self.blame(self.span_of(attribute))
        self.problems.append(Problem(span, Code.ATTRIBUTE, f"'{self.name}' op {message}", Severity.WARNING))

    def blame(self, span: Span) -> Span:
        """MLIR reports on the line of the op's name, and so must we, for `expected-error` lines to match."""
        first, last = sorted((self.name_span[0], span[0]))
        if REGION_MARK in self.text[first:last]:
            return self.name_span
        return (self.name_span[0], max(span[1], self.name_span[1])) if "\n" in self.text[first:last] else span

    def span_of(self, name: str) -> Span:
        if name in self.attribute_spans:
            return self.attribute_spans[name]
        if uses := self.uses[self.operand_groups.get(name, slice(0))]:
            return uses[0].span[0], uses[-1].span[1]
        entry = name in self.attributes and re.search(rf'(?<=[{{,\s])"?{re.escape(name)}\b"?(\s*=\s*)?', self.text)
        if not entry:
            return self.name_span
        return entry.start(), attribute_end(self.text, entry.end(), False)[0] if entry[1] else entry.end()


def symbol_references(attribute: Attribute) -> Iterator[SymbolRefAttr]:
    if isinstance(attribute, SymbolRefAttr):
        yield attribute
    elif isinstance(attribute, ArrayAttr):
        for element in attribute.value:
            yield from symbol_references(element)
