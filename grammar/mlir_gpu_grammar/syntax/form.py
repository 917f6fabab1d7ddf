"""All of an op but its values, blocks and position. Rules, the printer and the lowering read ops through this."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ..catalog.specs import Argument, EnumSpec, OpSpec
from ..ir.attributes import UNIT, Attribute, DenseArrayAttr, IntegerAttr, TypedAttr
from ..ir.types import NONE, Type

T = TypeVar("T")


class OpForm:
    def __init__(self, name: str, spec: OpSpec | None) -> None:
        self.name = name
        self.spec = spec
        self.attributes: dict[str, Attribute] = {}
        self.operand_types: list[Type] = []
        self.result_types: list[Type] = []
        self.operand_groups: dict[str, slice] = {}
        self.result_groups: dict[str, slice] = {}
        self._keywords: dict[str, Any] = {}

    def has_trait(self, trait: str) -> bool:
        return self.spec is not None and trait in self.spec.traits

    @property
    def required_regions(self) -> int:
        return sum(not blocks.endswith("*") for blocks in self.spec.regions.values()) if self.spec else 0

    def types(self, name: str) -> list[Type]:
        """Of the operands or results that the catalog calls `name`, or of a typed attribute."""
        if name in self.operand_groups:
            return self.operand_types[self.operand_groups[name]]
        if name in self.result_groups:
            return self.result_types[self.result_groups[name]]
        attribute = self.attributes.get(name)
        return [attribute.type] if isinstance(attribute, TypedAttr) else []

    def type(self, name: str) -> Type:
        """`NONE` for an absent optional one."""
        return next(iter(self.types(name)), NONE)

    def has(self, name: str) -> bool:
        """Whether an optional operand, result or attribute is written."""
        return name in self.attributes or bool(self.types(name))

    def is_set(self, attribute: str) -> bool:
        """Whether it is there and says more than its default would."""
        default = self.default(attribute)
        return attribute in self.attributes and (default is None or self.value(attribute) != default)

    def value(self, name: str) -> Any:
        """An attribute as a plain value, or else its default, or else None.

        An enum gives its keyword, flags a tuple of keywords, a unit attribute True, and an attribute with several
        parameters gives itself.
        """
        if name in self._keywords:
            return self._keywords[name]
        if (attribute := self.attributes.get(name)) is None:
            return self.default(name)
        if attribute is UNIT:
            return True
        return attribute if len(getattr(attribute, "parameters", "1")) != 1 else getattr(attribute, "value", attribute)

    def default(self, name: str) -> Any:
        declared = self.spec.attributes.get(name) if self.spec else None
        if declared is None or declared.default is None:
            return None
        if declared.constraint.enum or declared.constraint.syntax.startswith("#"):
            return () if declared.default == "()" else declared.default
        return int(declared.default, 0) if declared.default[0].isdigit() else json.loads(declared.default)

    def nested(self, name: str, items: Sequence[T]) -> list[Sequence[T]]:
        """Splits the items of a variadic of variadics, such as a switch's case operands."""
        assert self.spec
        sizes = self.attributes.get(self.spec.operands[name].sizes or "")
        parts, start = [], 0
        for size in sizes.value if isinstance(sizes, DenseArrayAttr) else ():
            parts.append(items[start : start + size])
            start += size
        return parts

    def name_enums(self, enum: Callable[[str], EnumSpec]) -> None:
        """Looks up the keywords of the enums that are stored as integers."""
        for name, attribute in self.attributes.items():
            declared = self.spec.attributes.get(name) if self.spec else None
            if declared and declared.constraint.enum and isinstance(attribute, IntegerAttr):
                self._keywords[name] = enum(declared.constraint.enum).keywords(attribute.value)


def groups_of(sizes: Mapping[str, int]) -> dict[str, slice]:
    groups, start = {}, 0
    for name, size in sizes.items():
        groups[name] = slice(start, start + size)
        start += size
    return groups


def even_groups(declared: Mapping[str, Argument], count: int) -> dict[str, slice] | None:
    """Shares out `count` values where no attribute gives the sizes. None if they do not fit."""
    flexible = sum(bool(argument.arity) for argument in declared.values())
    spare = count - (len(declared) - flexible)
    if spare < 0 or (spare % flexible if flexible else spare):
        return None
    return groups_of({name: spare // flexible if argument.arity else 1 for name, argument in declared.items()})
