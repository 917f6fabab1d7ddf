"""The three affine ops that GPU code keeps after its loops are gone."""

from __future__ import annotations

from ..hooks import op_parser, op_printer, rule
from ..ir.attributes import AffineMapAttr
from ..ir.interned import joined
from ..ir.types import INDEX
from ..problems import Code
from ..syntax.op_parser import ALL_OPERANDS, ALL_RESULTS, OpParser
from ..syntax.op_printer import OpPrinter
from ..syntax.shape import Shape

_OPS = ("affine.apply", "affine.min", "affine.max")


@op_parser(*_OPS)
def _parse(parser: OpParser) -> None:
    start, map_ = parser.position, parser.attribute()
    if not isinstance(map_, AffineMapAttr) and not map_.foreign:
        raise parser.custom_error("invalid kind of attribute specified", start)
    parser.set_attribute("map", map_, start)
    start = parser.position
    dimensions = parser.delimited("(", parser.operand, " in operand list")
    symbols = parser.delimited("[", parser.operand, " in operand list") if parser.peek("[") else []
    if parser.shape.name == "affine.apply" and isinstance(map_, AffineMapAttr):
        if (len(dimensions), len(symbols)) != (map_.dimensions, map_.symbols):
            raise parser.custom_error("dimension or symbol index mismatch", start)
        parser.typed[ALL_RESULTS] = [INDEX] * len(map_.results)
    parser.set_operands(ALL_OPERANDS, dimensions + symbols)
    parser.attribute_dictionary()


@op_printer(*_OPS)
def _print(printer: OpPrinter) -> str:
    map_ = printer.form.value("map")
    dimensions, symbols = printer.operands[: map_.dimensions], printer.operands[map_.dimensions :]
    listed = f"({joined(dimensions)})" + f"[{joined(symbols)}]" * bool(symbols)
    return f" {map_}{listed}{printer.attribute_dictionary({'map'})}"


@rule(*_OPS)
def _map_fits_op(op: Shape) -> None:
    map_ = op.value("map")
    if len(op.operand_types) != map_.dimensions + map_.symbols:
        raise op.error("operand count and affine map dimension and symbol count must match", Code.OPERAND, "map")
    if op.name == "affine.apply" and len(map_.results) != 1:
        raise op.error("mapping must produce one value", Code.ATTRIBUTE, "map")
    if not map_.results:
        raise op.error("affine map expect at least one result", Code.ATTRIBUTE, "map")
