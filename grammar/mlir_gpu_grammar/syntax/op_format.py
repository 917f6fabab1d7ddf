"""Compiles an op's assembly format into elements, each of which both parses and prints its part."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

from .. import hooks
from ..catalog import dialect_of
from ..catalog.specs import Argument, OpSpec, ValueSpec
from ..ir.attributes import UNIT, Attribute
from ..ir.types import FunctionType
from ..problems import Code
from .attribute_syntax import parse_attribute
from .format import Node, Spacer, parse_format
from .op_parser import ALL_OPERANDS, ALL_RESULTS, OpParser
from .op_printer import OpPrinter
from .op_variables import AttributeVariable, Element, Operands, Regions, Successors, Types, Variable
from .parameters import enum_attribute, enum_of

_KEYED_PROPERTIES = "2026-11"  # from which `prop-dict` reads `<alignment = 4>` as well as `<{alignment = 4 : i64}>`
_DICTIONARIES = {"attr-dict": False, "attr-dict-with-keyword": True}


class Literal(Element):
    def __init__(self, token: str) -> None:
        self.token = token

    def begins_at(self, parser: OpParser) -> bool:
        return parser.peek(self.token)

    def parse(self, parser: OpParser) -> None:
        if self.token.strip():
            parser.expect(self.token)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        spacer.literal(self.token)


class AttributeDictionary(Element):
    def __init__(self, keyword: bool, elsewhere: set[str]) -> None:
        self._keyword = keyword
        self._elsewhere = elsewhere

    def parse(self, parser: OpParser) -> None:
        earlier = set(parser.shape.attributes)
        parser.attribute_dictionary(self._keyword)
        spec = parser.spec
        inherent = [name for name in spec.attributes if name in parser.shape.attributes and name not in earlier]
        if inherent and not spec.handwritten_syntax and parser.environment.strict(dialect_of(spec.name)):
            raise parser.shape.plain_error(
                f"custom op '{spec.name}' inherent attribute '{inherent[0]}' cannot be parsed from attr-dict when "
                "strict properties in assembly format is enabled",
                Code.ATTRIBUTE,
                inherent[0],
            )

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        spacer.suffix(printer.attribute_dictionary(self._elsewhere, self._keyword))


class PropertyDictionary(Element):
    def __init__(self, elsewhere: set[str]) -> None:
        self._elsewhere = elsewhere

    def parse(self, parser: OpParser) -> None:
        if parser.peek("<{") or not parser.peek("<") or not parser.environment.since(_KEYED_PROPERTIES):
            parser.properties()
        else:
            parser.delimited("<", lambda: self._parse_entry(parser))

    def _parse_entry(self, parser: OpParser) -> None:
        parser.before_key(
            (key for key in parser.spec.attributes if key not in self._elsewhere), parser.shape.attributes
        )
        start, name = parser.position, parser.keyword()
        declared = None if name in self._elsewhere else parser.spec.attributes.get(name)
        flag = declared and declared.constraint.syntax == "unit" and not parser.peek("=")
        if not flag:
            parser.expect("=")
        if not declared or name in parser.shape.attributes:
            raise parser.custom_error(f"duplicate or unknown property in properties dictionary: {name}", start)
        bare = (
            partial(_bare_enum, declared.constraint.syntax) if _wraps_enum(declared, parser.environment.value) else None
        )
        parser.before_attribute(name, bare)
        if bare and (parser.peek_keyword() or parser.peek('"')):
            parser.set_attribute(name, bare(parser), start)
        else:
            parser.set_attribute(name, UNIT if flag else parse_attribute(parser, declared, parser.spec.name), start)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        if not printer.catalog.since(_KEYED_PROPERTIES):
            spacer.suffix(printer.properties(self._elsewhere))
            return
        assert printer.form.spec
        names = [name for name in printer.form.spec.attributes if name not in self._elsewhere and printer.is_set(name)]
        spacer.suffix(f" <{', '.join(self._entry_text(printer, name) for name in names)}>" if names else "")

    def _entry_text(self, printer: OpPrinter, name: str) -> str:
        assert printer.form.spec
        if printer.form.attributes[name] is UNIT:
            return name
        text = printer.attribute(name)
        bare = _wraps_enum(printer.form.spec.attributes[name], printer.catalog.value)
        return f"{name} = {text.strip('<>') if bare else text}"


def _bare_enum(name: str, parser: OpParser) -> Attribute:
    return enum_attribute(name, parser.enum(enum_of(name, parser)), parser)


def _wraps_enum(declared: Argument, value: Callable[[str], ValueSpec | None]) -> bool:
    constraint = declared.constraint
    spec = value(constraint.syntax) if constraint.syntax.startswith("#") and not constraint.enum else None
    return spec is not None and [parameter.kind for parameter in spec.parameters.values()] == ["enum"]


class FunctionalType(Element):
    def __init__(self, inputs: Types, results: Types) -> None:
        self._inputs = inputs
        self._results = results

    def parse(self, parser: OpParser) -> None:
        type_ = parser.function_type()
        parser.typed |= {self._inputs.name: list(type_.inputs), self._results.name: list(type_.results)}

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        spacer.value(FunctionType(tuple(self._inputs.items(printer)), tuple(self._results.items(printer))).text)


class Custom(Element):
    def __init__(self, name: str, arguments: list[tuple[Variable, bool]]) -> None:
        """Each argument comes with whether it is a `ref` to something parsed earlier."""
        directive = hooks.directive.get(name)
        if directive is None:
            raise NotImplementedError(name)
        self._directive = directive
        self._arguments = arguments
        self._attribute = arguments[0][0].name if isinstance(arguments[0][0], AttributeVariable) else ""

    def parse(self, parser: OpParser) -> None:
        self.parse_optional(parser)

    def parse_optional(self, parser: OpParser) -> bool:
        start = parser.position
        parser.before_attribute(self._attribute)
        values = self._directive.parse(parser, *(variable.parsed(parser) for variable, ref in self._arguments if ref))
        if values is not None:
            for variable, value in zip((variable for variable, ref in self._arguments if not ref), values, strict=True):
                variable.store(parser, value, start)
        return values is not None

    def is_set(self, printer: OpPrinter) -> bool:
        return any(variable.is_set(printer) for variable, ref in self._arguments if not ref)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        spacer.value(self._directive.print(printer, *(variable.load(printer) for variable, _ in self._arguments)))


class Series(Element):
    def __init__(self, elements: Sequence[Element]) -> None:
        self._elements = elements

    def parse(self, parser: OpParser) -> None:
        for element in self._elements:
            element.parse(parser)

    def parse_optional(self, parser: OpParser) -> bool:
        tokens = [e for e in self._elements if not isinstance(e, Literal) or e.token.strip()]
        if not tokens[0].parse_optional(parser):
            return False
        for element in tokens[1:]:
            element.parse(parser)
        return True

    def is_set(self, printer: OpPrinter) -> bool:
        return any(element.is_set(printer) for element in self._elements)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        for element in self._elements:
            element.print(printer, spacer)


class OptionalGroup(Element):
    def __init__(self, branches: list[Element], anchor: Element, anchor_in_first: bool) -> None:
        self._first, self._second = (*branches, Series(()))[:2]
        self._anchor = anchor
        self._anchor_in_first = anchor_in_first

    def parse(self, parser: OpParser) -> None:
        if not self._first.parse_optional(parser):
            self._second.parse(parser)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        (self._first if self._anchor.is_set(printer) == self._anchor_in_first else self._second).print(printer, spacer)


class Clauses(Element):
    """`oilist`: optional clauses, each led by a keyword, in any order."""

    def __init__(self, clauses: dict[str, Element], attributes: dict[str, list[str]]) -> None:
        self._clauses = clauses
        self._attributes = attributes  # of each clause; from 2026-11, it may not leave them out

    def parse(self, parser: OpParser) -> None:
        seen = set[str]()
        # Where the text ends, a clause that was read is not looked for, so that completion does not offer it.
        while keyword := next((k for k in self._clauses if not (k in seen and parser.at_end) and parser.peek(k)), None):
            if keyword in seen:
                raise parser.error(
                    f"custom op '{parser.shape.name}' `{keyword}` clause can appear at most once in the expansion of "
                    "the oilist directive"
                )
            seen.add(keyword)
            start = parser.position
            self._clauses[keyword].parse(parser)
            if not all(map(parser.shape.has, self._attributes[keyword])) and parser.environment.since("2026-11"):
                raise parser.error("expected attribute value", start)

    def print(self, printer: OpPrinter, spacer: Spacer) -> None:
        for clause in self._clauses.values():
            if clause.is_set(printer):
                clause.print(printer, spacer)


class _Compiler:
    def __init__(self, spec: OpSpec) -> None:
        self._spec = spec
        self.root = parse_format(spec.format)
        self._named = {node.text for node in self.root.walk() if node.kind == "variable"}
        self._named |= {operand.sizes for operand in spec.operands.values() if operand.sizes}
        has_properties = any(node.kind == "prop-dict" for node in self.root.walk())
        groups = (node for node in self.root.walk() if node.kind == "group")
        self._grouped = {node.text for group in groups for node in group.walk() if node.kind == "variable"}
        self._not_in_dictionary = self._named | (spec.attributes.keys() if has_properties else set())

    def element(self, node: Node) -> Element:
        match node.kind:
            case "sequence":
                return Series([self.element(child) for child in node.children])
            case "literal":
                return Literal(node.text)
            case "attr-dict" | "attr-dict-with-keyword":
                return AttributeDictionary(_DICTIONARIES[node.kind], self._not_in_dictionary)
            case "prop-dict":
                return PropertyDictionary(self._named)
            case "functional-type":
                return FunctionalType(*map(self._types, node.children))
            case "custom":
                arguments = [(c.children[0], True) if c.kind == "ref" else (c, False) for c in node.children]
                name = f"{dialect_of(self._spec.name)}.{node.text}"
                return Custom(name, [(self._variable(child), ref) for child, ref in arguments])
            case "group":
                anchor, in_first = node.group_anchor()
                return OptionalGroup([self.element(child) for child in node.children], self.element(anchor), in_first)
            case "oilist":
                clauses = {clause.children[0].text: clause for clause in node.children}
                return Clauses(
                    {keyword: self.element(clause) for keyword, clause in clauses.items()},
                    {keyword: self._attributes_in(clause) for keyword, clause in clauses.items()},
                )
        return self._variable(node)

    def _attributes_in(self, clause: Node) -> list[str]:
        return [part.text for part in clause.children if part.kind == "variable" and part.text in self._spec.attributes]

    def _variable(self, node: Node, qualified: bool = False) -> Variable:
        spec, name = self._spec, node.text
        match node.kind:
            case "qualified":
                return self._variable(node.children[0], qualified=True)
            case "enum":
                return AttributeVariable(self._attribute(node.children[0].text), bare=True)
            case "type":
                types = self._types(node.children[0], qualified)
                types.may_be_empty = spec.handwritten_syntax
                return types
            case "operands":
                return Operands(ALL_OPERANDS, "*")
        if name in spec.operands:
            return Operands(name, "**" if spec.operands[name].sizes else spec.operands[name].arity)
        if name in spec.regions:
            return Regions(name, "*" * spec.regions[name].endswith("*"))
        if name in spec.successors:
            return Successors(name, spec.successors[name])
        return AttributeVariable(self._attribute(name), qualified)

    def _attribute(self, name: str) -> Argument:
        """Once an optional group has begun, its attributes must be there."""
        declared = self._spec.attributes[name]
        return declared._replace(arity="") if name in self._grouped else declared

    def _types(self, node: Node, qualified: bool = False) -> Types:
        if node.kind != "variable":
            return Types(ALL_OPERANDS if node.kind == "operands" else ALL_RESULTS, "*")
        argument = (self._spec.operands | self._spec.results)[node.text]
        if qualified or argument.arity:
            return Types(node.text, "**" if argument.sizes else argument.arity)
        return Types(node.text, "", argument.constraint.syntax, argument.constraint.parsed_as)


@cache
def compiled_format(spec: OpSpec) -> Element | None:
    """None for an op without a format, or one that needs a directive which no dialect module provides."""
    try:
        compiler = _Compiler(spec)
        return compiler.element(compiler.root) if spec.format else None
    except NotImplementedError:
        return None


def custom_text(printer: OpPrinter) -> str | None:
    """What follows the op's name in its custom form, if it has one that can be printed."""
    spec = printer.form.spec
    if spec and (handwritten := hooks.op_printer.get(spec.name)):
        return handwritten(printer)
    if not spec or not (element := compiled_format(spec)):
        return None
    spacer = Spacer()
    element.print(printer, spacer)
    return spacer.text(after_name=True)
