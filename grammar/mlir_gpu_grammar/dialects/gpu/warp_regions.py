"""`gpu.warp_execute_on_lane_0`, whose body sees whole vectors that are spread over the lanes outside it."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, op_parser, op_printer
from ...ir.attributes import integer_attr
from ...ir.interned import joined
from ...ir.types import I64, Type, VectorType, differ
from ...problems import Code
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter


@op_parser("gpu.warp_execute_on_lane_0")
def _parse(parser: OpParser) -> None:
    parser.expect("(")
    parser.set_operands("laneid", [parser.operand()])
    parser.expect(")")
    parser.expect("[")
    start = parser.position
    parser.set_attribute("warp_size", integer_attr(I64, parser.integer()), start)
    parser.expect("]")
    if parser.accept("args"):
        parser.expect("(")
        uses = parser.operands()
        parser.expect(":")
        parser.set_operands("args", uses, parser.types())
        parser.expect(")")
    parser.typed["results"] = parser.optional_arrow_types()
    parser.regions["warpRegion"] = [parser.region()]
    parser.attribute_dictionary()


@op_printer("gpu.warp_execute_on_lane_0")
def _print(printer: OpPrinter) -> str:
    form = printer.form
    text = f"({printer.named('laneid')[0]})[{form.value('warp_size')}]"
    if form.types("args"):
        text += f" args({joined(printer.named('args'))} : {joined(form.types('args'))})"
    if form.result_types:
        text += f" -> ({joined(form.result_types)})"
    body = printer.regions[0].text(terminator=bool(form.result_types))
    return f"{text} {body}{printer.attribute_dictionary({'warp_size'})}"


@context_rule("gpu.warp_execute_on_lane_0")
def _body_matches_op(op: Operation) -> None:
    block, given, results = op.regions[0].first_block, op.shape.types("args"), op.shape.result_types
    if block is None or (block.shape and block.shape.invalid):
        return
    if len(given) != len(block.arguments):
        raise op.error("expected same number op arguments and block arguments.", Code.REGION, "args")
    end = block.terminator
    if end and end.shape.invalid:
        return
    # A foreign op may be followed by an implicit yield, but that one has no operands.
    if end and end.name != "gpu.yield" and results:
        raise op.error("expected body to be terminated with 'gpu.yield'", Code.TERMINATOR)
    yielded = end.shape.operand_types if end and end.name == "gpu.yield" else []
    if len(yielded) != len(results):
        raise op.error("expected same number of yield operands and return values.", Code.RESULT)
    for whole, spread in zip(block.argument_types + yielded, given + results, strict=True):
        if differ(whole, spread):
            _check_distribution(op, whole, spread)


def _check_distribution(op: Operation, whole: Type, spread: Type) -> None:
    if not isinstance(whole, VectorType) or not isinstance(spread, VectorType):
        raise op.error("expected vector type for distributed operands.", Code.TYPE_MISMATCH)
    if whole.rank != spread.rank or whole.element is not spread.element:
        raise op.error("expected distributed vectors to have same rank and element type.", Code.TYPE_MISMATCH)
    for number, (size, share) in enumerate(zip(whole.shape, spread.shape, strict=True)):
        if size % share:
            raise op.error(
                f"expected expanded vector dimension #{number} ({size}) to be a multipler of the distributed vector "
                f"dimension ({share})",
                Code.TYPE_MISMATCH,
            )
    if whole.element_count // spread.element_count != (lanes := op.shape.value("warp_size")):
        message = f"incompatible distribution dimensions from '{whole}' to '{spread}' with warp size = {lanes}"
        raise op.error(message, Code.TYPE_MISMATCH, "warp_size")
