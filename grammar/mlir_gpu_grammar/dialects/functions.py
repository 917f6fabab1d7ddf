"""The syntax and rules that the function-like ops of all dialects share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .. import hooks
from ..catalog import DIALECTS, dialect_of
from ..document.tree import Operation
from ..ir.attributes import ArrayAttr, DictionaryAttr, SymbolRefAttr
from ..ir.interned import joined
from ..ir.types import FunctionType, Type, differ
from ..problems import Code
from ..syntax.form import OpForm
from ..syntax.op_parser import OpParser, RegionArgument
from ..syntax.op_printer import OpPrinter
from ..syntax.shape import Shape

SIGNATURE_ATTRIBUTES = frozenset({"sym_name", "function_type", "arg_attrs", "res_attrs"})
_NO_ATTRIBUTES = DictionaryAttr(())


class Signature(NamedTuple):
    arguments: list[RegionArgument]  # empty for a declaration, whose arguments have no names
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]
    variadic: bool


def parse_signature(parser: OpParser, allow_variadic: bool = False, allow_names: bool = True) -> Signature:
    """`(arguments) -> results`. Their attribute dictionaries become `arg_attrs` and `res_attrs`."""
    named: list[RegionArgument] = []
    inputs: list[tuple[Type, DictionaryAttr | None]] = []
    variadic = False

    def typed() -> tuple[Type, DictionaryAttr | None]:
        return parser.type(), parser.optional_dictionary()

    def argument() -> None:
        nonlocal variadic
        if variadic:
            raise parser.custom_error("variadic arguments must be in the end of the argument list")
        if allow_variadic and parser.accept("..."):
            variadic = True
        elif allow_names and parser.peek("%"):
            if len(named) < len(inputs):
                raise parser.custom_error("expected type instead of SSA identifier")
            named.append(parser.argument(attributes=True))
            inputs.append(named[-1][1:])
        elif named:
            raise parser.custom_error("expected SSA identifier")
        else:
            inputs.append(typed())
            parser.optional_location()

    parser.delimited("(", argument)
    results: list[tuple[Type, DictionaryAttr | None]] = []
    if parser.accept("->"):
        results = parser.delimited("(", typed) if parser.peek("(") else [(parser.type(), None)]
    for name, parts in (("arg_attrs", inputs), ("res_attrs", results)):
        if any(attributes and attributes.entries for _, attributes in parts):
            parser.set_attribute(name, ArrayAttr(tuple(attributes or _NO_ATTRIBUTES for _, attributes in parts)))
    return Signature(named, tuple(type_ for type_, _ in inputs), tuple(type_ for type_, _ in results), variadic)


def parse_body(parser: OpParser, arguments: Sequence[RegionArgument]) -> None:
    if parser.at_region():
        parser.regions["body"] = [parser.region(arguments)]


def with_attributes(form: OpForm, name: str, texts: Sequence[object]) -> list[str]:
    dictionaries = form.value(name) or [_NO_ATTRIBUTES] * len(texts)
    return [f"{text} {each}" if each.entries else str(text) for text, each in zip(texts, dictionaries, strict=True)]


def results_text(form: OpForm, results: Sequence[Type]) -> str:
    texts = with_attributes(form, "res_attrs", results)
    bare = len(results) == 1 and texts[0] == results[0].text and not isinstance(results[0], FunctionType)
    return texts[0] if bare else f"({joined(texts)})"


def signature_text(printer: OpPrinter) -> str:
    """From the function's name to its results."""
    form, body = printer.form, printer.regions[0]
    type_ = form.value("function_type")
    arguments = (
        type_.inputs if body.empty else [f"{name}: {each}" for name, each in body.arguments[: len(type_.inputs)]]
    )
    listed = with_attributes(form, "arg_attrs", arguments) + ["..."] * getattr(type_, "variadic", False)
    text = f"{SymbolRefAttr((form.value('sym_name'),))}({joined(listed)})"
    return f"{text} -> {results_text(form, type_.results)}" if type_.results else text


def body_text(printer: OpPrinter) -> str:
    return "" if printer.regions[0].empty else " " + printer.regions[0].text(entry_label=False)


def check_signature_attributes(op: Shape) -> None:
    type_ = op.value("function_type")
    for name, noun, count in (
        ("arg_attrs", "argument", len(type_.inputs)),
        ("res_attrs", "result", len(type_.results)),
    ):
        dictionaries = op.value(name)
        if dictionaries is not None and len(dictionaries) != count:
            raise op.error(
                f"expects {noun} attribute array to have the same number of elements as the number of function "
                f"{noun}s, got {len(dictionaries)}, but expected {count}",
                Code.ATTRIBUTE,
                name,
            )
        for position, dictionary in enumerate(dictionaries or ()):
            for key, value in dictionary.entries:
                if "." not in key:
                    raise op.error(f"{noun}s may only have dialect attributes", Code.ATTRIBUTE)
                for rule in hooks.parameter_rule.all(dialect_of(key)) if dialect_of(key) in DIALECTS else ():
                    rule(op, noun, position, key, value)


def check_entry_block(op: Operation) -> None:
    inputs, entry = op.shape.value("function_type").inputs, op.regions[0].first_block
    if entry is None:
        return
    if len(entry.arguments) != len(inputs):
        raise op.error(f"entry block must have {len(inputs)} arguments to match function signature", Code.REGION)
    for number, (found, wanted) in enumerate(zip(entry.argument_types, inputs, strict=True)):
        if differ(found, wanted):
            raise op.error(
                f"type of entry block argument #{number}('{found}') must match the type of the corresponding argument "
                f"in function signature('{wanted}')",
                Code.TYPE_MISMATCH,
            )
