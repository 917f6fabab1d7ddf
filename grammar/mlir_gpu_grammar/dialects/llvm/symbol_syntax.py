"""`llvm.func`, `llvm.mlir.global` and their kin."""

from __future__ import annotations

from ...hooks import directive, op_parser, op_printer
from ...ir.attributes import DialectAttr, IntegerAttr, StringAttr, SymbolRefAttr, TypeAttr, dictionary_attr
from ...ir.interned import to_bytes
from ...ir.llvm_types import VOID, ArrayType, LLVMFunctionType, is_llvm_compatible
from ...ir.types import I8, I32, I64
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.parameters import syntax_of
from .. import functions

_PREFIXES = ("linkage", "visibility_", "thread_local_", "tls_mode", "unnamed_addr", "CConv", "constant")
_FLAGS = {"thread_local_": "thread_local", "constant": "constant"}
_DEFAULT_TLS_MODE = "generaldynamic"


def _parse_prefixes(parser: OpParser) -> None:
    """The keywords before a symbol's name, and the name."""
    for name in filter(parser.spec.attributes.__contains__, _PREFIXES):
        if name in _FLAGS:
            parser.flag_attribute(_FLAGS[name], name)
        elif name == "tls_mode":
            _parse_tls_mode(parser)
        else:
            parser.keyword_attribute(name, "external" if name == "linkage" else None)
    parser.symbol_attribute()


def _parse_tls_mode(parser: OpParser) -> None:
    start, modes, mode = parser.position, parser.environment.enum("llvm.ThreadLocalMode"), _DEFAULT_TLS_MODE
    if not parser.accept("thread_local"):
        return
    if parser.accept("("):
        if not (mode := parser.optional_keyword(modes.cases)):
            raise parser.custom_error("invalid value for thread_local")
        parser.expect(")")
    parser.set_attribute("tls_mode", IntegerAttr(I64, modes.number(mode)), start)


def _prefix_text(name: str, value: str) -> str:
    if name == "tls_mode":
        return "thread_local" + f"({value})" * (value != _DEFAULT_TLS_MODE)
    return _FLAGS.get(name, value)


def _prefixes_text(printer: OpPrinter) -> str:
    values = ((name, printer.form.value(name)) for name in _PREFIXES if printer.is_set(name))
    return "".join(f" {_prefix_text(name, value)}" for name, value in values if value)


def _parse_comdat(parser: OpParser) -> None:
    if parser.accept("comdat"):
        parser.expect("(")
        start = parser.position
        parser.set_attribute("comdat", parser.attribute(), start)
        parser.expect(")")


def _comdat_text(printer: OpPrinter) -> str:
    return f" comdat({printer.form.attributes['comdat']})" if printer.form.has("comdat") else ""


@directive("llvm.LLVMLinkage")
class _Linkage:
    @staticmethod
    def parse(parser: OpParser) -> tuple[None]:
        parser.keyword_attribute("linkage", "external")
        return (None,)

    @staticmethod
    def print(_printer: OpPrinter, linkage: DialectAttr) -> str:
        return str(linkage.value)


@op_parser("llvm.func")
def _parse_function(parser: OpParser) -> None:
    _parse_prefixes(parser)
    start = parser.position
    signature = functions.parse_signature(parser, allow_variadic=True)
    failure = "failed to construct function type: expected"
    if len(signature.results) > 1:
        raise parser.custom_error(f"{failure} zero or one function result", start)
    for types, what in ((signature.inputs, "arguments"), (signature.results, "results")):
        if not all(map(is_llvm_compatible, types)):
            culprit = f"'{types[0]}'" if what == "results" else ""
            raise parser.custom_error(f"{failure} LLVM type for function {what}{culprit}", start)
    type_ = LLVMFunctionType(next(iter(signature.results), VOID), signature.inputs, signature.variadic)
    parser.set_attribute("function_type", TypeAttr(type_))
    if parser.accept("vscale_range"):
        spec = parser.environment.value("#llvm.vscale_range")
        assert spec
        bounds = [IntegerAttr(I32, bound) for bound in parser.delimited("(", parser.integer)]
        if len(bounds) != len(spec.parameters):
            raise parser.missing("a minimum and a maximum")
        parser.set_attribute(
            "vscale_range", syntax_of(spec, parser).build(dict(zip(spec.parameters, bounds, strict=True)))
        )
    _parse_comdat(parser)
    parser.attribute_dictionary(keyword=True)
    functions.parse_body(parser, signature.arguments)


@op_printer("llvm.func")
def _print_function(printer: OpPrinter) -> str:
    bounds = printer.form.value("vscale_range")
    vscale = f" vscale_range({bounds['minRange'].value}, {bounds['maxRange'].value})" if bounds else ""
    attributes = printer.attribute_dictionary(
        {*functions.SIGNATURE_ATTRIBUTES, *_PREFIXES, "comdat", "vscale_range"}, keyword=True
    )
    head = f"{_prefixes_text(printer)} {functions.signature_text(printer)}{vscale}{_comdat_text(printer)}"
    return head + attributes + functions.body_text(printer)


@op_parser("llvm.mlir.global")
def _parse_global(parser: OpParser) -> None:
    _parse_prefixes(parser)
    parser.expect("(")
    start = parser.position
    value = None if parser.peek(")") else parser.attribute()
    parser.set_attribute("value", value, start)
    parser.expect(")")
    _parse_comdat(parser)
    parser.attribute_dictionary()
    if parser.peek(":"):
        _parse_type_and_initializer(parser, "global_type")
    elif isinstance(value, StringAttr):
        parser.set_attribute("global_type", TypeAttr(ArrayType(len(to_bytes(value.value)), I8)))
    else:
        raise parser.custom_error("type can only be omitted for string globals", parser.shape.name_span[0])


@op_parser("llvm.mlir.alias")
def _parse_alias(parser: OpParser) -> None:
    _parse_prefixes(parser)
    parser.attribute_dictionary()
    _parse_type_and_initializer(parser, "alias_type")


def _parse_type_and_initializer(parser: OpParser, attribute: str) -> None:
    parser.expect(":")
    start, types = parser.position, parser.types()
    if len(types) > 1:
        raise parser.custom_error("expected zero or one type", parser.shape.name_span[0])
    parser.set_attribute(attribute, TypeAttr(types[0]), start)
    if parser.at_region() or attribute == "alias_type":
        parser.regions["initializer"] = [parser.region()]


@op_printer("llvm.mlir.global", "llvm.mlir.alias")
def _print_global(printer: OpPrinter) -> str:
    form = printer.form
    text = f"{_prefixes_text(printer)} {SymbolRefAttr((form.value('sym_name'),))}"
    if form.has("global_type"):
        text += f"({form.attributes.get('value', '')}){_comdat_text(printer)}"
    in_syntax = {*_PREFIXES, "sym_name", "global_type", "alias_type", "value", "comdat"}
    listed = {name: value for name, value in form.attributes.items() if name not in in_syntax}
    if form.has("global_type"):
        listed.setdefault("addr_space", IntegerAttr(I32, 0))  # MLIR prints even the default
    text += f" {dictionary_attr(listed)}" if listed else ""
    if isinstance(form.attributes.get("value"), StringAttr):
        return text
    return f"{text} : {form.value('global_type') or form.value('alias_type')}{functions.body_text(printer)}"
