"""A statement's text with some changes made, as the parser and the rules on an op alone see it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mlir_gpu_grammar.catalog import Catalog, catalog
from mlir_gpu_grammar.catalog.specs import Argument, EnumSpec, OpSpec
from mlir_gpu_grammar.document.layout import Kind
from mlir_gpu_grammar.document.tree import Block, Node, Operation
from mlir_gpu_grammar.problems import Problem, Severity, Span
from mlir_gpu_grammar.syntax.shape import Parsed, Shape
from mlir_gpu_grammar.syntax.statements import read_alias


class Change(NamedTuple):
    span: Span
    text: str


class Step(NamedTuple):
    title: str
    change: Change
    doubt: float
    attribute: str = ""  # the one that it sets or removes


@dataclass
class Draft:
    node: Node
    version: str
    text: str  # masked
    steps: tuple[Step, ...] = ()
    changes: tuple[Change, ...] = ()  # with spans in the node's own text, in order

    def after(self, step: Step) -> Draft:
        """Changes that touch become one."""
        (start, end), new = step.change
        before, later, low, high, shift, growth = list[Change](), list[Change](), start, end, 0, 0
        for change in self.changes:
            (first, last), text = change
            at = first + shift + growth
            if later or at > end:
                later.append(change)
            elif at + len(text) < start:
                before.append(change)
                shift += len(text) - (last - first)
            else:
                low, high, growth = min(low, at), max(high, at + len(text)), growth + len(text) - (last - first)
        merged = Change((low - shift, high - shift - growth), self.text[low:start] + new + self.text[end:high])
        text = self.text[:start] + new + self.text[end:]
        return Draft(self.node, self.version, text, (*self.steps, step), (*before, merged, *later))

    @cached_property
    def _parsed(self) -> Parsed:
        region, readings = self.node.region, self.node.region.section.readings
        if isinstance(self.node, Operation):
            reading = readings.operation(self.text, region.default_dialect)
            return readings.shape(reading, readings.versions.index(self.version))  # type: ignore[no-any-return]
        if isinstance(self.node, Block):
            return readings.label(self.text)
        return read_alias(self.text, readings.environment) if self.node.head.kind is Kind.ALIAS else Parsed(self.text)

    @property
    def shape(self) -> Shape | None:
        return self._parsed if isinstance(self._parsed, Shape) else None

    @property
    def spec(self) -> OpSpec | None:
        return self.shape.spec if self.shape else None

    @property
    def catalog(self) -> Catalog:
        return catalog(self.version)

    @property
    def problem(self) -> Problem | None:
        return next((each for each in self._parsed.problems if each.severity <= Severity.WARNING), None)

    def enum_of(self, declared: Argument) -> EnumSpec | None:
        constraint = declared.constraint
        if constraint.enum:
            return self.catalog.enum(constraint.enum)
        spec = self.catalog.value(constraint.syntax) if constraint.syntax.startswith("#") else None
        parameters = list(spec.parameters.values()) if spec else []
        return self.catalog.enum(parameters[0].detail) if [each.kind for each in parameters] == ["enum"] else None
