"""The syntax of `gpu.launch`, `gpu.launch_func`, and the `async [...]` prefix of all host-side ops."""

from __future__ import annotations

from collections.abc import Sequence

from ...hooks import directive, op_parser, op_printer
from ...ir.attributes import SymbolRefAttr
from ...ir.interned import joined
from ...ir.types import INDEX, DialectType, Type
from ...problems import Code
from ...syntax.op_parser import OpParser, RegionArgument
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import NAMELESS, Use
from . import attributions

ASYNC_TOKEN = DialectType("gpu.async.token")

# Each clause of a launch: the prefix of its operands, and where its ids and its sizes start in the body's arguments.
_CLAUSES = {"clusters": ("clusterSize", 12, 15), "blocks": ("gridSize", 0, 6), "threads": ("blockSize", 3, 9)}
_UNCOUNTED_IDS = range(2, 7)
_OUTLINED_NAMES = ("module", "function")


@directive("gpu.AsyncDependencies")
class _AsyncDependencies:
    @staticmethod
    def parse(parser: OpParser) -> tuple[Type | None, list[Use]]:
        start = parser.position
        is_async = parser.accept("async")
        if is_async and not parser.shape.bindings:
            raise parser.custom_error("needs to be named when marked 'async'", start)
        dependencies = parser.delimited("[", parser.operand, " in operand list") if parser.peek("[") else []
        return ASYNC_TOKEN if is_async else None, dependencies

    @staticmethod
    def print(_printer: OpPrinter, token: Type | None, dependencies: Sequence[str]) -> str:
        return " ".join(["async"] * bool(token) + [f"[{joined(dependencies)}]"] * bool(dependencies))


@directive("gpu.LaunchDimType")
class _LaunchDimType:
    @staticmethod
    def parse(parser: OpParser, cluster: Use | None) -> tuple[Type | None, ...]:
        type_ = parser.type() if parser.accept(":") else INDEX
        return type_, *[type_ if cluster else None] * 3

    @staticmethod
    def print(_printer: OpPrinter, type_: Type, *_cluster: object) -> str:
        return "" if type_ is INDEX else f": {type_}"


@directive("gpu.LaunchFuncOperands")
class _KernelOperands:
    @staticmethod
    def parse(parser: OpParser) -> tuple[list[Use], list[Type]]:
        pairs = []
        if parser.accept("args"):
            pairs = parser.delimited("(", lambda: (parser.operand(), parser.colon_type()), " in argument list")
        return [use for use, _ in pairs], [type_ for _, type_ in pairs]

    @staticmethod
    def print(_printer: OpPrinter, operands: Sequence[str], types: Sequence[Type]) -> str:
        listed = joined(f"{name} : {type_}" for name, type_ in zip(operands, types, strict=True))
        return f"args({listed})" if operands else ""


@op_parser("gpu.launch")
def _parse_launch(parser: OpParser) -> None:
    token, dependencies = _AsyncDependencies.parse(parser)
    if parser.shape.bindings and not token:
        raise parser.shape.plain_error("custom op 'gpu.launch' gpu.launch requires 'async' keyword to return a value")
    if dependencies and not token:
        raise parser.shape.plain_error("custom op 'gpu.launch' dependencies require the 'async' keyword", Code.SYNTAX)
    parser.set_operands("asyncDependencies", dependencies)
    parser.typed["asyncToken"] = [token] if token else []
    if not token and "asyncObject" in parser.spec.operands and parser.accept("<"):
        parser.set_operands("asyncObject", [parser.operand()], [parser.colon_type()])
        parser.expect(">")
    indices: dict[int, RegionArgument] = {}
    for keyword in _CLAUSES:
        if keyword != "clusters" or parser.peek(keyword):
            indices |= _parse_clause(parser, keyword)
    if sum(argument.name.slot == NAMELESS for argument in indices.values()) > 1:
        raise parser.shape.plain_error("region entry argument '' is already in use", Code.REDEFINITION)
    if parser.accept("dynamic_shared_memory_size"):
        parser.set_operands("dynamicSharedMemorySize", [parser.operand()])
    for name in _OUTLINED_NAMES:
        start = parser.position
        if parser.accept(name):
            parser.expect("(")
            symbol = parser.attribute()
            if not isinstance(symbol, SymbolRefAttr) or len(symbol.path) > 1:
                raise parser.custom_error("invalid kind of attribute specified", start)
            parser.expect(")")
            parser.set_attribute(name, symbol, start)
    if "cooperative" in parser.spec.attributes:
        parser.flag_attribute("cooperative", "cooperative")
    buffers = attributions.parse(parser, with_attributes=False)
    parser.regions["body"] = [parser.region([indices[at] for at in sorted(indices)] + buffers)]
    parser.attribute_dictionary()


def _parse_clause(parser: OpParser, keyword: str) -> dict[int, RegionArgument]:
    """`blocks(%x, %y, %z) in (%sx = %a, %sy = %b, %sz = %c)`. Gives the body's arguments by their position."""
    operand, first_id, first_size = _CLAUSES[keyword]

    def index() -> RegionArgument:
        return parser.argument(typed=False)._replace(type=INDEX)

    start = parser.position
    parser.expect(keyword)
    ids = parser.delimited("(", index, " in operand list")
    # MLIR 22 does not count the ids: a missing one has no name, and a later name takes the place of an extra one.
    if len(ids) != 3 and (len(ids) not in _UNCOUNTED_IDS or parser.environment.since("2026-08")):
        message = f"custom op 'gpu.launch' {keyword} expects 3 arguments, but got {len(ids)}"
        raise parser.shape.plain_error(message, Code.SYNTAX, (start, parser.token_end))
    ids += [RegionArgument(Use(NAMELESS, 0, (parser.token_end - 1,) * 2), INDEX)] * (3 - len(ids))
    parser.expect("in")
    arguments = dict(enumerate(ids, first_id))
    for at, axis in enumerate("XYZ"):
        parser.expect("," if at else "(")
        arguments[first_size + at] = index()
        parser.expect("=")
        parser.set_operands(operand + axis, [parser.operand()])
    parser.expect(")")
    return arguments


def index_count(has_clusters: bool) -> int:
    """How many of a launch body's arguments are ids and sizes."""
    return 18 if has_clusters else 12


@op_printer("gpu.launch")
def _print_launch(printer: OpPrinter) -> str:
    form, body = printer.form, printer.regions[0]
    names = [name for name, _ in body.arguments]
    words = [_AsyncDependencies.print(printer, next(iter(form.result_types), None), printer.named("asyncDependencies"))]
    if form.types("asyncObject"):
        words.append(f"<{printer.named('asyncObject')[0]} : {form.type('asyncObject')}>")
    for keyword, (operand, first_id, first_size) in _CLAUSES.items():
        if form.has(operand + "X"):
            sizes = (f"{names[first_size + at]} = {printer.named(operand + axis)[0]}" for at, axis in enumerate("XYZ"))
            words.append(f"{keyword}({joined(names[first_id : first_id + 3])}) in ({joined(sizes)})")
    words += (f"dynamic_shared_memory_size {size}" for size in printer.named("dynamicSharedMemorySize"))
    words += (f"{name}({form.attributes[name]})" for name in _OUTLINED_NAMES if name in form.attributes)
    flags = [name for name in ("cooperative",) if form.spec and name in form.spec.attributes and form.has(name)]
    buffers = attributions.text(printer, body.arguments[index_count(form.has("clusterSizeX")) :])
    attributes = printer.attribute_dictionary({attributions.WORKGROUP_COUNT, *_OUTLINED_NAMES, *flags})
    return f" {' '.join(filter(None, words + flags))}{buffers} {body.text(entry_label=False)}{attributes}"
