"""Reductions, rotations and broadcasts across a workgroup or a subgroup."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...document.tree import Operation
from ...hooks import context_rule, directive, rule
from ...ir.attributes import DialectAttr
from ...ir.types import differ, element_of
from ...problems import Code
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.parameters import enum_attribute, enum_of
from ...syntax.shape import Shape

_REDUCTION = "#gpu.all_reduce_op"
_KINDS = {  # of element that each reduction needs; the others take any
    **dict.fromkeys(("minnumf", "maxnumf", "minimumf", "maximumf", "minimumnumf", "maximumnumf"), "float"),
    **dict.fromkeys(("minsi", "minui", "maxsi", "maxui", "and", "or", "xor"), "integer"),
}


@directive("gpu.AllReduceOperation")
class _Reduction:
    @staticmethod
    def parse(parser: OpParser) -> tuple[DialectAttr | None]:
        start = parser.position
        if not (keyword := parser.optional_keyword()):
            return (None,)
        if keyword not in enum_of(_REDUCTION, parser).cases:
            raise parser.custom_error("invalid op kind", start)
        return (enum_attribute(_REDUCTION, keyword, parser),)

    @staticmethod
    def print(_printer: OpPrinter, reduction: DialectAttr | None) -> str:
        return reduction.value if reduction else ""


def _check_element(op: Shape) -> None:
    reduction, type_ = op.value("op"), op.type("result")
    if not isa(element_of(type_), _KINDS.get(reduction, "type")):
        message = f"`{reduction}` reduction operation is not compatible with type '{type_}'"
        raise op.plain_error(message, Code.TYPE_MISMATCH, "op")


@context_rule("gpu.all_reduce")
def _all_reduce(op: Operation) -> None:
    body, type_ = op.regions[0], op.shape.type("result")
    entry = body.first_block
    if (entry is None) != op.shape.has("op"):
        raise op.plain_error("expected either an op attribute or a non-empty body", Code.REGION)
    if entry is None:
        return _check_element(op.shape)
    if entry.shape and entry.shape.invalid:
        return None
    if len(entry.arguments) != 2:
        raise op.plain_error("expected two region arguments", Code.REGION)
    if any(differ(argument, type_) for argument in entry.argument_types):
        raise op.plain_error("incorrect region argument type", Code.TYPE_MISMATCH)
    ends = [block.terminator for block in body.blocks]
    yields = [end for end in ends if end and end.name == "gpu.yield"]
    for given in (each.shape.operand_types for each in yields if not each.shape.opaque):
        if len(given) != 1:
            raise op.plain_error("expected one gpu.yield operand", Code.TERMINATOR)
        if differ(given[0], type_):
            raise op.plain_error("incorrect gpu.yield type", Code.TYPE_MISMATCH)
    if not yields and all(end and not end.shape.invalid for end in ends):
        raise op.plain_error("expected gpu.yield op in region", Code.TERMINATOR)
    return None


@rule("gpu.subgroup_reduce")
def _subgroup_reduce(op: Shape) -> None:
    _check_element(op)
    _check_power_of_two(op, "size")
    if op.value("cluster_stride") != 1 and not op.has("cluster_size"):
        message = "cluster stride can only be specified if cluster size is specified"
        raise op.error(message, Code.ATTRIBUTE, "cluster_stride")
    _check_power_of_two(op, "stride")


def _check_power_of_two(op: Shape, measure: str) -> None:
    name = f"cluster_{measure}"
    if op.has(name) and (unsigned := op.value(name) % 2**32).bit_count() != 1:
        raise op.error(f"cluster {measure} {unsigned} is not a power of two", Code.ATTRIBUTE, name)


@rule("gpu.rotate")
def _rotate(op: Shape) -> None:
    if op.value("offset") >= op.value("width"):
        raise op.error(f"offset must be in the range [0, {op.value('width')})", Code.ATTRIBUTE, "offset")


@rule("gpu.subgroup_broadcast")
def _broadcast(op: Shape) -> None:
    specific = op.value("broadcast_type") == "specific_lane"
    if specific != op.has("lane"):
        verb = "must" if specific else "can only"
        at = "broadcast_type" if specific else "lane"
        raise op.error(f"lane {verb} be specified for `specific_lane` broadcast", Code.OPERAND, at)
