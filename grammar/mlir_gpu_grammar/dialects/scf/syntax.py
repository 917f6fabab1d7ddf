"""The syntax of scf's loops and conditionals."""

from __future__ import annotations

from collections.abc import Sequence

from ...hooks import directive, op_parser, op_printer
from ...ir.attributes import DenseArrayAttr
from ...ir.interned import joined
from ...ir.types import I64, INDEX, FunctionType, Type, result_list
from ...syntax.op_parser import OpParser, RegionArgument
from ...syntax.op_printer import OpPrinter, PrintedRegion
from ...syntax.shape import RegionHead, Use
from ..index_lists import DynamicIndexList, mixed_text, parse_i64
from ..region_branches import arrow_text

_FORALL_BOUNDS = ("LowerBound", "UpperBound", "Step")
_BOUNDS = {"=": "lowerBound", "to": "upperBound", "step": "step"}  # by the token before each


def _parse_name(parser: OpParser) -> Use:
    return parser.argument(typed=False).name


def _parse_assignments(parser: OpParser) -> tuple[list[Use], list[Use]]:
    """`(%argument = %initial, ...)`, as the arguments and the initial values."""

    def assignment() -> tuple[Use, Use]:
        name = _parse_name(parser)
        parser.expect("=")
        return name, parser.operand()

    pairs = parser.delimited("(", assignment)
    return [name for name, _ in pairs], [value for _, value in pairs]


def _typed(names: Sequence[Use], types: Sequence[Type]) -> list[RegionArgument]:
    """Where the counts differ, the op's operands and their types differ too, and that is the error."""
    return list(map(RegionArgument, names, types))


def _names(region: PrintedRegion) -> list[str]:
    return [name for name, _ in region.arguments]


def _assignments_text(prefix: str, names: Sequence[str], values: Sequence[str]) -> str:
    pairs = joined(f"{name} = {value}" for name, value in zip(names, values, strict=True))
    return f" {prefix}({pairs})" if values else ""


@op_parser("scf.for")
def _parse_for(parser: OpParser) -> None:
    parser.flag_attribute("unsigned", "unsignedCmp")
    variable, bounds = _parse_name(parser), {}
    for token, name in _BOUNDS.items():
        parser.expect(token)
        bounds[name] = parser.operand()
    start, names, initial, results = parser.position, list[Use](), list[Use](), list[Type]()
    if parser.accept("iter_args"):
        names, initial = _parse_assignments(parser)
        if not parser.peek("->"):
            parser.expect("->")
        results = parser.optional_arrow_types()
    if len(names) != len(results):
        message = "custom op 'scf.for' mismatch in number of loop-carried values and defined values"
        raise parser.shape.plain_error(message, at=(start, parser.token_end))
    type_ = parser.type() if parser.accept(":") else INDEX
    for name, bound in bounds.items():
        parser.set_operands(name, [bound], [type_])
    parser.set_operands("initArgs", initial, results)
    parser.typed["results"] = results
    parser.regions["region"] = [parser.region(_typed([variable, *names], [type_, *results]))]
    parser.attribute_dictionary()


@op_printer("scf.for")
def _print_for(printer: OpPrinter) -> str:
    form, body = printer.form, printer.regions[0]
    (variable, *names), (lower, upper, step, *initial) = _names(body), printer.operands
    text = f"{' unsigned' * form.has('unsignedCmp')} {variable} = {lower} to {upper} step {step}"
    text += _assignments_text("iter_args", names, initial) + arrow_text(form.result_types)
    if form.type("step") is not INDEX:
        text += f"  : {form.type('step')}"
    body_text = body.text(entry_label=False, terminator=bool(initial))
    return f"{text} {body_text}{printer.attribute_dictionary({'unsignedCmp'})}"


@op_parser("scf.parallel")
def _parse_parallel(parser: OpParser) -> None:
    if "unsignedCmp" in parser.spec.attributes:
        parser.flag_attribute("unsigned", "unsignedCmp")
    variables = parser.delimited("(", lambda: _parse_name(parser), " in argument list")
    for token, name in _BOUNDS.items():
        parser.expect(token)
        start = parser.position
        parser.set_operands(name, parser.delimited("(", parser.operand, " in operand list"))
        if len(parser.uses[name]) != len(variables):
            raise parser.custom_error(f"expected {len(variables)} operands", start)
    initial = parser.delimited("(", parser.operand, " in operand list") if parser.accept("init") else []
    parser.typed["results"] = parser.optional_arrow_types()
    parser.set_operands("initVals", initial, parser.typed["results"])
    parser.regions["region"] = [parser.region(_typed(variables, [INDEX] * len(variables)))]
    parser.attribute_dictionary()


@op_printer("scf.parallel")
def _print_parallel(printer: OpPrinter) -> str:
    form, body = printer.form, printer.regions[0]
    flag = {"unsignedCmp"} & form.attributes.keys() if printer.catalog.since("2026-11") else set()
    text = f"{' unsigned' * len(flag)} ({joined(_names(body))})"
    text += "".join(f" {token} ({joined(printer.named(name))})" for token, name in _BOUNDS.items())
    if results := form.result_types:
        text += f" init ({joined(printer.named('initVals'))}) -> {result_list(results)}"
    return f"{text} {body.text(entry_label=False)}{printer.attribute_dictionary(flag)}"


@op_parser("scf.forall")
def _parse_forall(parser: OpParser) -> None:
    variables = parser.delimited("(", lambda: _parse_name(parser), " in argument list")

    def bounds(token: str, name: str) -> None:
        parser.expect(token)
        start = parser.position
        parser.uses[f"dynamic{name}"], constants = DynamicIndexList.parse(parser, "(")
        parser.set_attribute(f"static{name}", constants, start)

    if parser.peek("in"):
        bounds("in", "UpperBound")
        parser.set_attribute("staticLowerBound", DenseArrayAttr(I64, (0,) * len(variables)))
        parser.set_attribute("staticStep", DenseArrayAttr(I64, (1,) * len(variables)))
    else:
        for token, name in zip(_BOUNDS, _FORALL_BOUNDS, strict=True):
            bounds(token, name)
    names, outputs, results = list[Use](), list[Use](), list[Type]()
    if parser.accept("shared_outs"):
        names, outputs = _parse_assignments(parser)
        results = parser.optional_arrow_types()
    parser.set_operands("outputs", outputs, results)
    parser.typed["results"] = results
    parser.regions["region"] = [parser.region(_typed(variables + names, [INDEX] * len(variables) + results))]
    parser.attribute_dictionary()


@op_printer("scf.forall")
def _print_forall(printer: OpPrinter) -> str:
    form, body = printer.form, printer.regions[0]
    lower, upper, step = (mixed_text(printer.named(f"dynamic{n}"), form.value(f"static{n}")) for n in _FORALL_BOUNDS)
    names, rank = _names(body), len(form.value("staticStep"))
    normalised = set(form.value("staticLowerBound")) <= {0} and set(form.value("staticStep")) <= {1}
    text = f" ({joined(names[:rank])}) " + (
        f"in ({upper})" if normalised else f"= ({lower}) to ({upper}) step ({step})"
    )
    text += _assignments_text("shared_outs", names[rank:], printer.named("outputs")) + arrow_text(form.result_types)
    attributes = printer.attribute_dictionary({f"static{name}" for name in _FORALL_BOUNDS})
    return f"{text} {body.text(entry_label=False, terminator=bool(form.result_types))}{attributes}"


@op_parser("scf.while")
def _parse_while(parser: OpParser) -> None:
    names, initial = _parse_assignments(parser) if parser.peek("(") else ([], [])
    start = parser.position
    parser.expect(":")
    type_ = parser.function_type()
    if len(type_.inputs) != len(initial):
        message = f"expected as many input types as operands (expected {len(initial)} got {len(type_.inputs)})"
        raise parser.custom_error(message, start)
    parser.set_operands("inits", initial, type_.inputs)
    parser.typed["results"] = list(type_.results)
    parser.regions["before"] = [parser.region(_typed(names, type_.inputs))]
    parser.expect("do")
    parser.regions["after"] = [parser.region()]
    parser.attribute_dictionary(keyword=True)


@op_printer("scf.while")
def _print_while(printer: OpPrinter) -> str:
    form, (before, after) = printer.form, printer.regions
    type_ = FunctionType(tuple(form.operand_types), tuple(form.result_types))
    head = f"{_assignments_text('', _names(before), printer.operands)} : {type_}"
    return f"{head} {before.text(entry_label=False)} do {after.text()}{printer.attribute_dictionary(keyword=True)}"


@op_parser("scf.if")
def _parse_if(parser: OpParser) -> None:
    parser.set_operands("condition", [parser.operand()])
    parser.typed["results"] = parser.optional_arrow_types()
    parser.regions["thenRegion"] = [parser.region()]
    if parser.accept("else"):
        parser.regions["elseRegion"] = [parser.region()]
    parser.attribute_dictionary()


@op_printer("scf.if")
def _print_if(printer: OpPrinter) -> str:
    results = printer.form.result_types
    branches = " else ".join(region.text(terminator=bool(results)) for region in printer.regions if not region.empty)
    return f" {printer.operands[0]}{arrow_text(results)} {branches}{printer.attribute_dictionary()}"


@op_parser("scf.execute_region")
def _parse_execute_region(parser: OpParser) -> None:
    parser.typed["result0"] = parser.optional_arrow_types()
    parser.flag_attribute("no_inline", "no_inline")
    parser.regions["region"] = [parser.region()]
    parser.attribute_dictionary()


@op_printer("scf.execute_region")
def _print_execute_region(printer: OpPrinter) -> str:
    form = printer.form
    head = f" -> {result_list(form.result_types)}" if form.result_types else ""
    head += " no_inline" * form.has("no_inline")
    return f"{head} {printer.regions[0].text()}{printer.attribute_dictionary({'no_inline'})}"


@directive("scf.SwitchCases")
class _SwitchCases:
    @staticmethod
    def parse(parser: OpParser) -> tuple[DenseArrayAttr, list[RegionHead]]:
        values, regions = [], []
        while parser.accept("case"):
            values.append(parse_i64(parser))
            regions.append(parser.region())
        return DenseArrayAttr(I64, tuple(values)), regions

    @staticmethod
    def print(_printer: OpPrinter, values: DenseArrayAttr, regions: Sequence[PrintedRegion]) -> str:
        return "".join(f"\ncase {value} {region.text()}" for value, region in zip(values.value, regions, strict=True))


@directive("scf.DefaultCase")
class _DefaultCase:
    @staticmethod
    def parse(parser: OpParser) -> tuple[RegionHead]:
        return (parser.region(),)

    @staticmethod
    def print(printer: OpPrinter, region: PrintedRegion) -> str:
        return region.text(terminator=bool(printer.form.result_types))
