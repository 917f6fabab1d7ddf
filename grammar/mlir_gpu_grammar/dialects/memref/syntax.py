"""The parts of memref's syntax that no assembly format can state."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...hooks import directive, op_parser, op_printer, result_types
from ...ir.attributes import FALSE, TRUE, UNIT, AffineMapAttr, Attribute, ElementsAttr, TypeAttr
from ...ir.interned import joined
from ...ir.types import INDEX, MemRefType, TensorType, Type, element_of
from ...problems import InvalidError
from ...syntax.cursor import Cursor
from ...syntax.form import OpForm
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Use
from ..index_lists import DynamicIndexList
from ..region_branches import arrow_text

_BARE_MAP = re.compile(r"[^:{]*[^:{\s]")

directive("memref.DynamicIndexList")(DynamicIndexList)


@result_types("memref.distinct_objects")
def _same_as_operands(op: OpForm) -> list[Type]:
    return op.operand_types


@directive("memref.GlobalMemrefOpTypeAndInitialValue")
class _TypeAndInitialValue:
    @staticmethod
    def parse(parser: OpParser) -> tuple[TypeAttr, Attribute | None]:
        start, type_ = parser.position, parser.type()
        if not (type_.static if isinstance(type_, MemRefType) else type_.foreign):
            raise parser.custom_error(f"type should be static shaped memref, but got '{type_}'", start)
        if not parser.accept("="):
            return TypeAttr(type_), None
        if parser.accept("uninitialized"):
            return TypeAttr(type_), UNIT
        shape = type_.shape if isinstance(type_, MemRefType) else ()
        start, value = parser.position, parser.attribute(TensorType(shape, element_of(type_)))
        if not isinstance(value, ElementsAttr) and not value.foreign:
            raise parser.custom_error("initial value should be a unit or elements attribute", start)
        return TypeAttr(type_), value

    @staticmethod
    def print(_printer: OpPrinter, type_: TypeAttr, value: Attribute | None) -> str:
        if value is None:
            return type_.text
        literal = value.literal() if isinstance(value, ElementsAttr) else value
        return f"{type_} = {'uninitialized' if value is UNIT else literal}"


@directive("memref.Permutation")
class _Permutation:
    """An affine map without its `affine_map<>`."""

    @staticmethod
    def parse(parser: OpParser) -> tuple[Attribute]:
        if not parser.peek("(") or not (found := parser.match(_BARE_MAP)):
            raise parser.missing("'(' in dimensional identifier list")
        prefix = "affine_map<"
        try:
            return (Cursor(f"{prefix}{found[0]}>", parser.environment).attribute(),)
        except InvalidError as error:
            raise error.moved(found.start() - len(prefix), found.end()) from None

    @staticmethod
    def print(_printer: OpPrinter, permutation: AffineMapAttr) -> str:
        return permutation.body()


def _boolean_keywords(true: str, false: str, complaint: str) -> type:
    class Keyword:
        @staticmethod
        def parse(parser: OpParser) -> tuple[Attribute]:
            if not (keyword := parser.optional_keyword((true, false))):
                raise parser.custom_error(complaint)
            return (TRUE if keyword == true else FALSE,)

        @staticmethod
        def print(_printer: OpPrinter, value: Attribute) -> str:
            return true if value is TRUE else false

    return Keyword


directive("memref.Access")(_boolean_keywords("write", "read", "rw specifier has to be 'read' or 'write'"))
directive("memref.Cache")(_boolean_keywords("data", "instr", "cache type has to be 'data' or 'instr'"))


@op_parser("memref.alloca_scope")
def _parse_alloca_scope(parser: OpParser) -> None:
    parser.typed["results"] = parser.optional_arrow_types()
    parser.regions["bodyRegion"] = [parser.region()]
    parser.attribute_dictionary()


@op_printer("memref.alloca_scope")
def _print_alloca_scope(printer: OpPrinter) -> str:
    results = printer.form.result_types
    body = printer.regions[0].text(terminator=bool(results))
    return f" {arrow_text(results)} {body}{printer.attribute_dictionary()}"


def _parse_subscripted(parser: OpParser) -> list[Use]:
    """`%memref[%i, %j]`."""
    return [parser.operand(), *parser.delimited("[", parser.operand, " in operand list")]


@op_parser("memref.generic_atomic_rmw")
def _parse_generic_atomic(parser: OpParser) -> None:
    memref, *indices = _parse_subscripted(parser)
    type_ = parser.colon_type()
    parser.set_operands("memref", [memref], [type_])
    parser.set_operands("indices", indices)
    parser.typed["result"] = [element_of(type_)]
    parser.regions["atomic_body"] = [parser.region()]
    parser.attribute_dictionary()


@op_printer("memref.generic_atomic_rmw")
def _print_generic_atomic(printer: OpPrinter) -> str:
    memref, *indices = printer.operands
    body = printer.regions[0].text()
    return f" {memref}[{joined(indices)}] : {printer.form.type('memref')} {body}{printer.attribute_dictionary()}"


@op_parser("memref.dma_start")
def _parse_dma_start(parser: OpParser) -> None:
    source = _parse_subscripted(parser)
    parser.expect(",")
    destination = _parse_subscripted(parser)
    parser.expect(",")
    count = parser.operand()
    parser.expect(",")
    tag = _parse_subscripted(parser)
    start = parser.position
    strides = parser.operands() if parser.accept(",") else []
    if len(strides) not in (0, 2):
        raise parser.custom_error("expected two stride related operands", start)
    parser.expect(":")
    start, memrefs = parser.position, parser.types()
    if len(memrefs) != 3:
        raise parser.custom_error("fewer/more types expected", start)
    groups = ([*source], [*destination, count], [*tag, *strides])
    types = [
        type_ for memref, group in zip(memrefs, groups, strict=True) for type_ in [memref] + [INDEX] * (len(group) - 1)
    ]
    parser.set_operands("operands", [use for group in groups for use in group], types)


@op_printer("memref.dma_start")
def _print_dma_start(printer: OpPrinter) -> str:
    names = iter(printer.operands)
    memrefs = [type_ for type_ in printer.form.operand_types if isinstance(type_, MemRefType)]

    def parts() -> Iterator[str]:
        for number, memref in enumerate(memrefs):
            yield f"{next(names)}[{joined(next(names) for _ in memref.shape)}]"
            if number == 1:
                yield next(names)
        yield from names

    return f" {joined(parts())}{printer.attribute_dictionary()} : {joined(memrefs)}"
