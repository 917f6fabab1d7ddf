"""The elements of an assembly format that stand for an op's operands, types, attributes, regions and successors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..catalog.specs import Argument
from ..ir.attributes import UNIT, DialectAttr
from ..ir.interned import joined
from ..ir.llvm_types import LLVMType
from ..ir.types import DialectType
from . import attribute_syntax
from .dialect_values import parse_stripped
from .format import Spacer
from .op_parser import ALL_OPERANDS, ALL_RESULTS, OpParser
from .op_printer import OpPrinter
from .parameters import enum_attribute, enum_of


class Element:
    def parse(self, parser: OpParser) -> None:
        raise NotImplementedError

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        raise NotImplementedError

    def begins_at(self, parser: OpParser) -> bool:
        raise NotImplementedError

    def parse_optional(self, parser: OpParser) -> bool:
        if present := self.begins_at(parser):
            self.parse(parser)
        return present

    def is_set(self, printer: OpPrinter) -> bool:
        """Whether there is something to print, which decides if the group around it is printed."""
        return False


class Variable(Element):
    """Custom directives exchange its value as one item or None, as a list if variadic, or as a list of lists."""

    def __init__(self, name: str, arity: str) -> None:
        self.name = name
        self.may_be_empty = True  # if it is variadic
        self.arity = arity  # "", "?", "*", or "**" for a variadic of variadics

    def table(self, parser: OpParser) -> dict[str, Any]:
        raise NotImplementedError

    def parse_one(self, parser: OpParser) -> Any:
        raise NotImplementedError

    def items(self, printer: OpPrinter) -> Sequence[Any]:
        raise NotImplementedError

    def text(self, item: Any, printer: OpPrinter) -> str:
        return str(item)

    def parse(self, parser: OpParser) -> None:
        start = parser.position
        if self.arity == "**":
            self.store(parser, parser.separated(lambda: parser.delimited("(", lambda: self.parse_one(parser))), start)
        elif (self.arity == "?" or (self.arity and self.may_be_empty)) and not self.begins_at(parser):
            self.table(parser)[self.name] = []
        elif self.arity == "*":
            self.store(parser, parser.separated(lambda: self.parse_one(parser)), start)
        else:
            self.store(parser, self.parse_one(parser), start)

    def store(self, parser: OpParser, value: Any, start: int) -> None:
        if self.arity == "**":
            value = [item for group in value for item in group]
        self.table(parser)[self.name] = list(value) if "*" in self.arity else [] if value is None else [value]

    def parsed(self, parser: OpParser) -> Any:
        return self._shaped(self.table(parser).get(self.name, []))

    def load(self, printer: OpPrinter) -> Any:
        items = self.items(printer)
        return printer.form.nested(self.name, items) if self.arity == "**" else self._shaped(items)

    def is_set(self, printer: OpPrinter) -> bool:
        return bool(self.items(printer))

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        if self.arity == "**":
            spacer.value(joined(f"({joined(group)})" for group in self.load(printer)))
        else:
            spacer.value(joined(self.text(item, printer) for item in self.items(printer)))

    def _shaped(self, items: Sequence[Any]) -> Any:
        return items if "*" in self.arity else next(iter(items), None)


class Operands(Variable):
    def table(self, parser: OpParser) -> dict[str, Any]:
        return parser.uses

    def begins_at(self, parser: OpParser) -> bool:
        return parser.peek("%")

    def parse_one(self, parser: OpParser) -> Any:
        return parser.operand()

    def store(self, parser: OpParser, value: Any, start: int) -> None:
        if self.arity == "**":
            parser.set_nested_operands(self.name, value)
        else:
            super().store(parser, value, start)

    def items(self, printer: OpPrinter) -> Sequence[Any]:
        return printer.operands if self.name == ALL_OPERANDS else printer.named(self.name)


class Types(Variable):
    def __init__(self, name: str, arity: str, stripped: str = "", kind: str = "") -> None:
        super().__init__(name, arity)
        self._kind = kind
        self._stripped = stripped  # the dialect type whose `!dialect.mnemonic` may be left out

    def table(self, parser: OpParser) -> dict[str, Any]:
        return parser.typed

    def begins_at(self, parser: OpParser) -> bool:
        return parser.at_type()

    def parse_one(self, parser: OpParser) -> Any:
        if self._stripped and not parser.at_type():  # which is no text at all for a plain `!llvm.ptr`
            return parse_stripped(parser, self._stripped)
        return parser.type_of_kind(self._kind or self._stripped) if self._kind or self._stripped else parser.type()

    def items(self, printer: OpPrinter) -> Sequence[Any]:
        form = printer.form
        return {ALL_OPERANDS: form.operand_types, ALL_RESULTS: form.result_types}.get(self.name, form.types(self.name))

    def text(self, item: Any, printer: OpPrinter) -> str:
        strips = self._stripped and isinstance(item, LLVMType | DialectType) and "<" in item.text
        return str(item.text[item.text.index("<") :] if strips else item)


class Regions(Variable):
    def table(self, parser: OpParser) -> dict[str, Any]:
        return parser.regions

    def begins_at(self, parser: OpParser) -> bool:
        return parser.at_region()

    def parse_one(self, parser: OpParser) -> Any:
        return parser.region()

    def items(self, printer: OpPrinter) -> Sequence[Any]:
        return printer.named_regions(self.name)

    def is_set(self, printer: OpPrinter) -> bool:
        return any(not region.empty for region in self.items(printer))

    def text(self, item: Any, printer: OpPrinter) -> str:
        return str(item.text())


class Successors(Variable):
    def table(self, parser: OpParser) -> dict[str, Any]:
        return parser.successors

    def begins_at(self, parser: OpParser) -> bool:
        return parser.peek("^")

    def parse_one(self, parser: OpParser) -> Any:
        return parser.successor()

    def items(self, printer: OpPrinter) -> Sequence[Any]:
        return printer.named_successors(self.name)


class AttributeVariable(Variable):
    def __init__(self, declared: Argument, qualified: bool = False, bare: bool = False) -> None:
        """`bare` is for an enum attribute that is written as its keyword alone."""
        super().__init__(declared.name, "")
        self._declared = declared
        self._qualified = qualified
        self._bare = bare
        self._unit = declared.constraint.syntax == "unit"  # its keyword is a literal beside it

    def begins_at(self, parser: OpParser) -> bool:
        parser.before_attribute(self.name, self._parse_value)
        if self._bare:
            return parser.peek_keyword() in enum_of(self._declared.constraint.syntax, parser).cases
        return attribute_syntax.begins_at(parser, self._declared)

    def parse(self, parser: OpParser) -> None:
        start = parser.position
        if self._unit:
            parser.set_attribute(self.name, UNIT)
        elif self._declared.arity != "?" or self.begins_at(parser) or self._looks_written(parser):
            self.store(parser, self._parse_value(parser), start)

    def _looks_written(self, parser: OpParser) -> bool:
        quoted_keyword = parser.peek('"') and self._declared.constraint.syntax.startswith("#")
        return bool(parser.peek_keyword()) or parser.peek("#") or quoted_keyword

    def _parse_value(self, parser: OpParser) -> Any:
        parser.before_attribute(self.name)
        if not self._bare:
            return attribute_syntax.parse_attribute(parser, self._declared, parser.shape.name, self._qualified)
        name = self._declared.constraint.syntax
        return enum_attribute(name, attribute_syntax.parse_keywords(parser, enum_of(name, parser), self.name), parser)

    def store(self, parser: OpParser, value: Any, start: int) -> None:
        parser.set_attribute(self.name, value, start)

    def parsed(self, parser: OpParser) -> Any:
        return parser.shape.attributes.get(self.name)

    def load(self, printer: OpPrinter) -> Any:
        return printer.form.attributes.get(self.name)

    def is_set(self, printer: OpPrinter) -> bool:
        return printer.is_set(self.name)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        attribute = self.load(printer)
        if self._bare and isinstance(attribute, DialectAttr):
            spacer.value(attribute.stripped.strip(" <>"))
        elif not self._unit:
            spacer.value(printer.attribute(self.name, self._qualified))
