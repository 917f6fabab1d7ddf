"""Collects an op's parts while its custom form is read, then works out the types that the text leaves out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from .. import hooks
from ..catalog.predicates import evaluate, isa
from ..catalog.specs import Argument, OpSpec
from ..ir.attributes import (
    UNIT,
    Attribute,
    DenseArrayAttr,
    DictionaryAttr,
    IntegerAttr,
    LocationAttr,
    TypedAttr,
    string_attr,
)
from ..ir.types import I32, UNKNOWN, Type
from ..problems import Code, InvalidError, Span
from .cursor import REGION_MARK, Cursor
from .environment import Environment
from .form import even_groups, groups_of
from .lexical import STRING, SUFFIX
from .parameters import enum_attribute, enum_of
from .shape import Binding, Parsed, RegionHead, Shape, Successor, Use

ALL_OPERANDS, ALL_RESULTS = "*operands", "*results"  # stand for a format's `operands` and `results`
_SEGMENTED = {"AttrSizedOperandSegments", "AttrSizedResultSegments"}
_SEGMENT_SIZES = re.compile(r"(?:operand|result)(?:SegmentSizes|_segment_sizes)")
_SLOT = re.compile(rf"{STRING}|(%)")
_USE = re.compile(r"%(?:\s*#(\d{1,9}))?")
_LABEL = re.compile(rf"\^{SUFFIX}")
_REGION = re.compile(rf"\{{\s*({REGION_MARK})?\}}")
_LOCATION_ALIAS = re.compile(r"loc\s*\(\s*(#[\w$-]+)\s*\)")


class RegionArgument(NamedTuple):
    name: Use
    type: Type
    attributes: DictionaryAttr | None = None


class StatementParser(Cursor):
    """Adds `%values`, `^labels` and locations. In the text, each value name is cut down to its `%`."""

    def __init__(self, parsed: Parsed, environment: Environment) -> None:
        super().__init__(parsed.text, environment)
        self._parsed = parsed

    @cached_property
    def slots(self) -> dict[int, int]:
        """The number of each `%`, by its offset."""
        end = max(self.text.rfind("%"), self.text.rfind('"')) + 1
        offsets = (found.start() for found in _SLOT.finditer(self.text, 0, end) if found[1])
        return {offset: slot for slot, offset in enumerate(offsets)}

    def operand(self) -> Use:
        if self.position not in self.slots or not (found := self.match(_USE)):
            raise self.missing("SSA operand", to_next_token=True)  # MLIR takes the next op's result for one
        return Use(self.slots[found.start()], int(found[1] or 0), found.span())

    def optional_operand(self) -> Use | None:
        return self.operand() if self.peek("%") else None

    def operands(self) -> list[Use]:
        return self.separated(self.operand) if self.peek("%") else []

    def argument(self, typed: bool = True, attributes: bool = False) -> RegionArgument:
        """`%name: type {attributes} loc(...)`. An untyped one gets its type from the caller."""
        name = self.operand()
        if name.span[1] - name.span[0] > 1:
            raise InvalidError(name.span, "result number not allowed in argument list")
        if typed:
            self.expect(":", " and type for SSA operand")
        type_ = self.type() if typed else UNKNOWN
        dictionary = self.optional_dictionary() if attributes else None
        self.optional_location()
        return RegionArgument(name, type_, dictionary)

    def successor(self) -> Successor:
        if not (found := self.match(_LABEL)):
            raise self.missing("block name")
        return Successor(found[0], found.span())

    def optional_location(self) -> None:
        if alias := self.match(_LOCATION_ALIAS):
            self._parsed.location_aliases.append((alias[1], alias.span(1)))
        elif self.peek("loc"):
            location = self.attribute()
            assert isinstance(location, LocationAttr) or location.foreign


class OpParser(StatementParser):
    def __init__(self, shape: Shape, environment: Environment) -> None:
        super().__init__(shape, environment)
        self.shape = shape
        self.uses: dict[str, list[Use]] = {}  # this and the next three go by the catalog's names
        self.typed: dict[str, list[Type]] = {}
        self.successors: dict[str, list[Successor]] = {}
        self.regions: dict[str, list[RegionHead]] = {}
        self._regions_read = 0

    @property
    def spec(self) -> OpSpec:
        assert self.shape.spec
        return self.shape.spec

    def before_attribute(self, name: str, read: Callable[[OpParser], object] | None = None) -> None:
        """Announces it, for `probe.py`. One that may be absent comes with how it would be read."""

    def set_operands(self, name: str, uses: Iterable[Use | None], types: Iterable[Type] | None = None) -> None:
        self.uses[name] = [use for use in uses if use]
        if types is not None:
            self.typed[name] = list(types)

    def set_nested_operands(self, name: str, groups: Sequence[Sequence[Use]]) -> None:
        self.uses[name] = [use for group in groups for use in group]
        self.set_attribute(self.spec.operands[name].sizes or "", DenseArrayAttr(I32, tuple(map(len, groups))))

    def set_attribute(self, name: str, value: Attribute | None, start: int | None = None) -> None:
        """`start` is where its text began, if that has just been read."""
        if value is None:
            return
        if name in self.shape.attributes and self.shape.attributes[name] is not value:
            raise self.shape.plain_error(f"attribute '{name}' occurs more than once in the attribute list", Code.SYNTAX)
        self.shape.attributes[name] = value
        if start is not None and start < self.token_end:
            self.shape.attribute_spans[name] = (start, self.token_end)

    def keyword_attribute(self, name: str, default: str | None = None) -> None:
        """An enum attribute, written as an optional bare keyword."""
        constraint, start = self.spec.attributes[name].constraint, self.position
        enum = self.environment.enum(constraint.enum) if constraint.enum else enum_of(constraint.syntax, self)
        if (keyword := self.optional_keyword(enum.cases) or default) is None:
            return
        if constraint.enum:
            self.set_attribute(name, IntegerAttr(constraint.literal_type or I32, enum.number(keyword)), start)
        else:
            self.set_attribute(name, enum_attribute(constraint.syntax, keyword, self), start)

    def flag_attribute(self, keyword: str, name: str) -> None:
        start = self.position
        self.set_attribute(name, UNIT if self.accept(keyword) else None, start)

    def symbol_attribute(self, name: str = "sym_name") -> None:
        start = self.position
        self.set_attribute(name, string_attr(self.symbol_name()), start)

    def _prefixed(self, message: str) -> str:
        return message if self.shape.generic else f"custom op '{self.shape.name}' {message}"

    def attribute_dictionary(self, keyword: bool = False) -> None:
        if keyword and not self.accept("attributes"):
            return
        if keyword and not self.peek("{"):
            raise self.missing("'{' in attribute dictionary")
        if dictionary := self.optional_dictionary():
            for name, value in dictionary.entries:
                self.set_attribute(name, value)

    def properties(self) -> None:
        if self.accept("<"):
            start = self.position
            if not isinstance(dictionary := self.attribute(), DictionaryAttr):
                raise self.error(f"invalid properties {dictionary} for op {self.shape.name}", start)
            self.expect(">", " to close properties")
            for name, value in dictionary.entries:
                self.set_attribute(name, value)
            if self.shape.generic and self.shape.spec:
                self._convert_properties(dictionary, (start, self.token_end))

    def _convert_properties(self, dictionary: DictionaryAttr, span: Span) -> None:
        """MLIR drops the entries that are not the op's own, and rejects those that it cannot store."""
        shape, spec = self.shape, self.spec
        invalid = f"invalid properties {dictionary} for op {spec.name}"
        if not spec.attributes and not spec.traits & _SEGMENTED:
            reason = "has empty" if self.environment.since("2026-08") else "does not support"
            raise shape.plain_error(f"{invalid}: this operation {reason} properties", Code.ATTRIBUTE, span)
        for name, value in dictionary.entries:
            declared = spec.attributes.get(name)
            if not declared and not _SEGMENT_SIZES.fullmatch(name):
                shape.warn(f"has no property '{name}', so it is ignored", name)
                del shape.attributes[name]
            elif declared and declared.constraint.kind and not (value.foreign or isa(value, declared.constraint.kind)):
                message = f"{invalid}: Invalid attribute `{name}` in property conversion: {value}"
                raise shape.plain_error(message, Code.ATTRIBUTE, name)

    def at_region(self) -> bool:
        return bool(_REGION.match(self.text, self.position))

    def region(self, arguments: Iterable[RegionArgument] = ()) -> RegionHead:
        if not (found := self.match(_REGION)):
            raise self.missing("'{' to begin a region")
        self._regions_read += bool(found[1])
        bound = tuple((Binding(a.name.slot, a.name.span, at), a.type) for at, a in enumerate(arguments))
        return RegionHead(self._regions_read - 1 if found[1] else None, bound, found.span())

    def finish(self) -> None:
        """Moves what was collected into the shape, in the catalog's order."""
        spec, shape = self.spec, self.shape
        if ALL_OPERANDS in self.uses:
            self._share_out(self.uses[ALL_OPERANDS], spec.operands)
        shape.operand_groups = groups_of({name: len(self.uses.get(name, ())) for name in spec.operands})
        shape.uses = [use for name in spec.operands for use in self.uses.get(name, ())]
        if ALL_OPERANDS in self.typed:
            types = self._matching(shape.uses, self.typed[ALL_OPERANDS])
            self.typed |= {name: types[group] for name, group in shape.operand_groups.items()}
        if ALL_RESULTS in self.typed:
            types = self.typed[ALL_RESULTS]
            groups = even_groups(spec.results, len(types)) or {next(iter(spec.results), ALL_RESULTS): slice(None)}
            self.typed |= {name: types[groups.get(name, slice(0))] for name in spec.results}
        self._infer_types()
        for name in spec.operands:
            shape.operand_types += self._matching(self.uses.get(name, []), self.typed.get(name, []))
        shape.successors = [each for name in spec.successors for each in self.successors.get(name, ())]
        for name, blocks in spec.regions.items():
            shape.regions += self.regions.get(name, [] if blocks.endswith("*") else [RegionHead(None)])
        shape.name_enums(self.environment.enum)
        self._finish_results()

    def _finish_results(self) -> None:
        spec, shape = self.spec, self.shape
        infer = hooks.result_types.get(shape.name)
        if infer and not self.typed.keys() >= spec.results.keys():
            shape.result_types = list(infer(shape))
        elif ALL_RESULTS in self.typed:
            shape.result_types = self.typed[ALL_RESULTS]
        elif "InferType" in spec.traits and not self.typed.keys() >= spec.results.keys():
            shape.result_types = [UNKNOWN] * (sum(binding.size for binding in shape.bindings) or len(spec.results))
        else:
            types = {name: self.typed.get(name, [] if a.arity else [UNKNOWN]) for name, a in spec.results.items()}
            shape.result_groups = groups_of({name: len(group) for name, group in types.items()})
            shape.result_types = [type_ for group in types.values() for type_ in group]

    def _share_out(self, uses: list[Use], declared: dict[str, Argument]) -> None:
        groups = even_groups(declared, len(uses))
        if groups is None:
            raise self.shape.error(f"expected {len(declared)} operands, but found {len(uses)}", Code.OPERAND)
        self.uses |= {name: uses[group] for name, group in groups.items()}

    def _matching(self, uses: Sequence[Use], types: list[Type]) -> list[Type]:
        if len(uses) != len(types):
            span = (uses[0].span[0], uses[-1].span[1]) if uses else self.shape.name_span
            raise InvalidError(
                span,
                f"custom op '{self.shape.name}' number of operands and types do not match: "
                f"got {len(uses)} operands and {len(types)} types",
            )
        return types

    def _infer_types(self) -> None:
        declared = self.spec.operands | self.spec.results
        missing = [name for name in declared if name not in self.typed and self._count(name)]
        while progress := {name: types for name in missing if (types := self._inferred(declared[name])) is not None}:
            self.typed |= progress
            missing = [name for name in missing if name not in progress]
        for name in missing:
            if name in self.spec.operands:
                self.typed[name] = [UNKNOWN] * self._count(name)

    def _count(self, name: str) -> int:
        """How many values of this name there are. Results that may be absent count only if their types are given."""
        if name in self.spec.operands:
            return len(self.uses.get(name, ()))
        derived = any(relation.target == name for relation in self.spec.relations)
        return int(derived or not self.spec.results[name].arity)

    def _inferred(self, argument: Argument) -> list[Type] | None:
        name, count = argument.name, self._count(argument.name)
        if argument.constraint.only_type:
            return [argument.constraint.only_type] * count
        for other in self._same_type_as(name):
            if known := self._known_type(other):
                return [known] * count
        for relation in self.spec.relations:
            if relation.target == name and (source := self._known_type(relation.source)):
                self._require_valid(relation.source, source)
                derived = evaluate(relation.by, source) or (() if argument.arity == "*" else UNKNOWN)
                return list(derived) if isinstance(derived, tuple) else [derived] * count
        return None

    def _require_valid(self, name: str, type_: Type) -> None:
        argument = (self.spec.operands | self.spec.results).get(name)
        if argument and not type_.foreign and not argument.constraint.holds(type_):
            message = f"custom op '{self.shape.name}' '{name}' must be {argument.constraint.summary}, but got '{type_}'"
            raise self.shape.plain_error(message, Code.OPERAND)

    def _same_type_as(self, name: str) -> Iterator[str]:
        if "SameOperandsAndResultType" in self.spec.traits:
            yield from self.spec.operands | self.spec.results
        if "SameTypeOperands" in self.spec.traits and name in self.spec.operands:
            yield from self.spec.operands
        for relation in self.spec.relations:
            yield from relation.same if name in relation.same else ()

    def _known_type(self, name: str) -> Type | None:
        if attribute := self.shape.attributes.get(name):
            return attribute.type if isinstance(attribute, TypedAttr) else UNKNOWN
        return next(iter(self.typed.get(name, ())), None)
