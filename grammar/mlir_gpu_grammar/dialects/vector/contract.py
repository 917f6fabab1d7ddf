"""`vector.contract`: its syntax, and how its indexing maps must tie the operands' dimensions together."""

from __future__ import annotations

from ...hooks import op_parser, op_printer, rule
from ...ir.affine import AffineExpr, Dimension
from ...ir.attributes import (
    AffineMapAttr,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    StringAttr,
    dictionary_text,
    string_attr,
)
from ...ir.interned import joined
from ...ir.types import IntegerType, VectorType
from ...problems import Code
from ...syntax.form import OpForm
from ...syntax.op_parser import ALL_OPERANDS, OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.parameters import enum_attribute, enum_of
from ...syntax.shape import Shape
from .dimensions import Extent, extents, vector
from .reductions import check_written_kind, combines

_ITERATOR = "#vector.iterator_type"


@op_parser("vector.contract")
def _parse(parser: OpParser) -> None:
    start, traits = parser.position, parser.attribute()
    if not isinstance(traits, DictionaryAttr):
        raise parser.custom_error("invalid kind of attribute specified", start)
    span, operands = (start, parser.token_end), [parser.operand()]
    while len(operands) < 3 or parser.peek(","):
        parser.expect(",")
        operands.append(parser.operand())
    parser.attribute_dictionary()
    parser.expect(":")
    types = parser.types()
    if len(types) < 2:
        raise parser.missing("','")
    if not parser.accept("into"):
        raise parser.custom_error("expected 'into'")
    result = parser.type()
    for name, value in traits.entries:
        parser.set_attribute(name, value)
        parser.shape.attribute_spans[name] = span
    _read_iterator_types(parser, span)
    check_written_kind(parser.shape)
    if len(operands) == 5:
        raise parser.shape.error("expected 3 operands, but found 5", Code.OPERAND)
    if len(operands) != 3:
        message = "custom op 'vector.contract' expected zero or exactly 2 vector mask operands"
        raise parser.shape.plain_error(message, Code.OPERAND, operands[3].span)
    parser.set_operands(ALL_OPERANDS, operands, [*types[:2], result])
    parser.typed[next(iter(parser.spec.results))] = [result]


def _read_iterator_types(parser: OpParser, span: tuple[int, int]) -> None:
    """The custom form spells them as strings."""
    shape = parser.shape
    if not isinstance(written := shape.attributes.get("iterator_types"), ArrayAttr):
        message = "custom op 'vector.contract' expected \"iterator_types\" array attribute"
        raise shape.plain_error(message, Code.ATTRIBUTE, span)
    names = [each.value if isinstance(each, StringAttr) else each.text for each in written.value]
    for name in names:
        if name not in enum_of(_ITERATOR, parser).cases:
            message = f"custom op 'vector.contract' unexpected iterator_type ({name})"
            raise shape.plain_error(message, Code.ATTRIBUTE, span)
    shape.attributes["iterator_types"] = ArrayAttr(tuple(enum_attribute(_ITERATOR, name, parser) for name in names))


@op_printer("vector.contract")
def _print(printer: OpPrinter) -> str:
    form = printer.form
    assert form.spec
    traits: dict[str, Attribute] = {
        name: form.attributes[name] for name in form.spec.attributes if printer.is_set(name)
    }
    traits["iterator_types"] = ArrayAttr(tuple(string_attr(each.value) for each in form.value("iterator_types")))
    traits.pop("kind", None)
    return (
        f" {dictionary_text(sorted(traits.items()))[:-1]}, kind = #vector.kind<{form.value('kind')}>}}"
        f" {joined(printer.operands)}{printer.attribute_dictionary(form.spec.attributes)}"
        f" : {joined(form.operand_types[:2])} into {form.result_types[0]}"
    )


def indexed_extents(op: OpForm, operand: int) -> dict[AffineExpr, Extent]:
    """The extent that one operand gives to each iterator that indexes it."""
    return dict(zip(op.value("indexing_maps")[operand].results, extents(op.operand_types[operand]), strict=True))


@rule("vector.contract")
def _contract(op: Shape) -> None:
    if isinstance(element := vector(op, "lhs").element, IntegerType) and element.signedness:
        raise op.error("only supports signless integer types", Code.OPERAND, "lhs")
    _check_maps(op)
    left, right = indexed_extents(op, 0), indexed_extents(op, 1)
    iterators: dict[AffineExpr, str] = {Dimension(at): each.value for at, each in enumerate(op.value("iterator_types"))}
    contracted = {each for each in left.keys() & right.keys() if iterators[each] == "reduction"}
    for at, each in enumerate(iterators):
        if iterators[each] == "reduction" and each not in contracted and op.since("2026-11"):
            raise op.error(f"reduction dim at index {at} must appear in both LHS and RHS", at="indexing_maps")
    if not contracted:
        raise op.error("expected at least one contracting dimension pair", Code.ATTRIBUTE, "iterator_types")
    if unequal := {each for each in left.keys() & right.keys() if left[each].size != right[each].size}:
        noun = "contracting" if unequal & contracted else "batch"
        raise op.error(f"invalid {noun} dimension map", Code.TYPE_MISMATCH, "rhs")
    known = right | left
    if problem := _wrong_result(op, known, reduces_all=known.keys() == contracted):
        raise op.error(problem, Code.TYPE_MISMATCH, "acc")
    if not combines(op):
        raise op.error("unsupported contraction type", Code.ATTRIBUTE, "kind")
    if known.keys() != iterators.keys():
        maps = op.value("indexing_maps")
        whole = AffineMapAttr(len(iterators), 0, tuple(each for map_ in maps for each in map_.results))
        raise op.error(f"invalid indexing maps are non-invertible: ({whole.body()})", at="indexing_maps")


def _wrong_result(op: Shape, known: dict[AffineExpr, Extent], reduces_all: bool) -> str:
    result, accumulator, invalid = op.result_types[0], op.type("acc"), "invalid accumulator/result vector shape"
    if result is not accumulator and op.since("2026-11"):
        return "expected same accumulator and result type"
    if reduces_all:
        if not isinstance(result, VectorType) and not isinstance(accumulator, VectorType):
            return ""
        if not op.since("2026-11"):
            return invalid
        return "expected scalar or 0-D vector result when there are no batch or free dimensions" * bool(extents(result))
    if not isinstance(result, VectorType) or not isinstance(accumulator, VectorType):
        return invalid
    if len(known) != len(op.value("iterator_types")):
        return "expected all dimensions to be either a LHS or a RHS dimension"
    sizes = tuple(known[each].size for each in op.value("indexing_maps")[2].results)
    expected = VectorType(sizes, result.element, True, result.scalable)
    return "" if result is accumulator is expected else f"{invalid}, expected: '{expected}'"


def _check_maps(op: Shape) -> None:
    maps, iterators = op.value("indexing_maps"), len(op.value("iterator_types"))
    if len(maps) != 3 or not all(isinstance(each, AffineMapAttr) for each in maps):
        raise op.error("expected an indexing map for each vector operand", Code.ATTRIBUTE, "indexing_maps")
    for at, (map_, type_) in enumerate(zip(maps, op.operand_types, strict=True)):
        rank = len(extents(type_))
        if map_.symbols:
            wanted = "have no symbols"
        elif map_.dimensions != iterators:
            wanted = f"have {iterators} number of inputs"
        elif len(map_.results) != rank:
            wanted = f"have {rank} number of outputs"
        elif len({each for each in map_.results if isinstance(each, Dimension)}) != rank:
            wanted = "be a projected permutation of its inputs"
        else:
            continue
        raise op.error(f"expected indexing map {at} to {wanted}", Code.ATTRIBUTE, "indexing_maps")
