"""`vector.transfer_read` and `vector.transfer_write`, whose custom forms imply a map, bounds and a mask type."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import op_parser, op_printer, rule
from ...ir.affine import Constant, Dimension
from ...ir.attributes import FALSE, TRUE, AffineMapAttr, ArrayAttr
from ...ir.interned import joined
from ...ir.types import I1, UNKNOWN, MemRefType, ShapedType, TensorType, Type, VectorType
from ...problems import Code, InvalidError, Span
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Shape
from .dimensions import Extent, extents, minor_bits, vector_of
from .memory import base_of, check_index_count, moved_vector

_READ, _WRITE = "vector.transfer_read", "vector.transfer_write"
_NO_MASK = "does not support masks with vector element type"


def mask_type(moved: Type, permutation: AffineMapAttr) -> VectorType:
    """A mask follows the order of the memory's dimensions, and has none for a broadcast."""
    pairs = reversed(list(zip(permutation.results, extents(moved), strict=False)))
    by_position = {each.position: extent for each, extent in pairs if isinstance(each, Dimension)}
    return vector_of([by_position[at] for at in sorted(by_position)] or [Extent(1)], I1)


def _minor_identity(dimensions: int, results: int) -> AffineMapAttr:
    return AffineMapAttr(dimensions, 0, tuple(map(Dimension, range(dimensions - results, dimensions))))


def _syntax_error(parser: OpParser, span: Span, message: str) -> InvalidError:
    return InvalidError(span, f"custom op '{parser.shape.name}' {message}")


@op_parser(_READ, _WRITE)
def _parse(parser: OpParser) -> None:
    reads = parser.shape.name == _READ
    if not reads:
        parser.set_operands("valueToStore", [parser.operand()])
        parser.expect(",")
    parser.set_operands("base", [parser.operand()])
    parser.set_operands("indices", parser.delimited("[", parser.operand, " in operand list"))
    if reads:
        parser.expect(",")
        parser.set_operands("padding", [parser.operand()])
    parser.set_operands("mask", [parser.operand()] if parser.accept(",") else [])
    parser.attribute_dictionary()
    start = parser.position
    parser.expect(":")
    types, span = parser.types(), (start, parser.token_end)
    if len(types) != 2:
        raise _syntax_error(parser, span, "requires two types")
    base, moved = types if reads else reversed(types)
    wrong_base = not (base.foreign or isa(base, "ranked memref", "ranked tensor"))
    wrong_vector = not (moved.foreign or isinstance(moved, VectorType))
    if wrong_base and (reads or not wrong_vector):
        raise _syntax_error(parser, span, "requires memref or ranked tensor type")
    if wrong_vector:
        raise _syntax_error(parser, span, "requires vector type")
    parser.typed["base"] = [base]
    result = next(iter(parser.spec.results))
    if reads:
        parser.typed |= {"padding": [base.element if isinstance(base, ShapedType) else UNKNOWN], result: [moved]}
    else:
        returns = isinstance(base, TensorType) or (not isinstance(base, MemRefType) and bool(parser.shape.bindings))
        parser.typed |= {"valueToStore": [moved], result: [base] * returns}
    _add_implied(parser, base, moved, span)


def _add_implied(parser: OpParser, base: Type, moved: Type, span: Span) -> None:
    attributes = parser.shape.attributes
    if not isinstance(base, ShapedType) or not isinstance(moved, VectorType):  # foreign, so nothing reads these
        attributes.setdefault("permutation_map", _minor_identity(0, 0))
        attributes.setdefault("in_bounds", ArrayAttr(()))
        return
    if "permutation_map" not in attributes:
        if (rank := moved.rank - len(extents(base.element))) > base.rank:
            message = "expected a custom permutation_map when rank(source) != rank(destination)"
            raise _syntax_error(parser, span, message)
        attributes["permutation_map"] = _minor_identity(base.rank, rank)
    for name, kind in (("in_bounds", ArrayAttr), ("permutation_map", AffineMapAttr)):
        if name in attributes and not attributes[name].foreign and not isinstance(attributes[name], kind):
            raise parser.shape.error(f"requires attribute '{name}'", Code.ATTRIBUTE, name)
    permutation = attributes["permutation_map"]
    results = len(permutation.results) if isinstance(permutation, AffineMapAttr) else 0
    attributes.setdefault("in_bounds", ArrayAttr((FALSE,) * results))
    if parser.uses["mask"] and isinstance(permutation, AffineMapAttr):
        if isinstance(base.element, VectorType):
            raise _syntax_error(parser, parser.uses["mask"][0].span, _NO_MASK)
        if moved.rank != results:
            message = "expected the same rank for the vector and the results of the permutation map"
            raise _syntax_error(parser, span, message)
        parser.typed["mask"] = [mask_type(moved, permutation)]


@op_printer(_READ, _WRITE)
def _print(printer: OpPrinter) -> str:
    form, permutation = printer.form, printer.form.value("permutation_map")
    implied = {
        "permutation_map": permutation is _minor_identity(permutation.dimensions, len(permutation.results)),
        "in_bounds": TRUE not in form.value("in_bounds"),
    }
    dictionary = printer.attribute_dictionary([name for name, is_implied in implied.items() if is_implied])
    access = f"{printer.named('base')[0]}[{joined(printer.named('indices'))}]"
    if form.name == _READ:
        operands, types = [access, *printer.named("padding")], [form.type("base"), *form.result_types]
    else:
        operands, types = [*printer.named("valueToStore"), access], form.operand_types[:2]
    return f" {joined([*operands, *printer.named('mask')])}{dictionary} : {joined(types)}"


@rule(_READ, _WRITE)
def _transfer(op: Shape) -> None:
    base, permutation = base_of(op), op.value("permutation_map")
    if base.ranked:
        check_index_count(op)
    if op.name == _WRITE and Constant(0) in permutation.results:
        raise op.error("should not have broadcast dimensions", Code.ATTRIBUTE, "permutation_map")
    if op.has("masked"):
        raise op.error("masked attribute has been removed. Use in_bounds instead.", Code.ATTRIBUTE, "masked")
    if not base.ranked or isinstance(base, VectorType):
        raise op.error("requires source to be a memref or ranked tensor type", Code.OPERAND, "base")
    _check_elements(op, base, permutation)
    _check_inputs(op, base, permutation)
    if op.name == _READ:
        _check_padding(op, base.element)
    _check_projection(op, permutation)
    if op.name == _WRITE:
        _check_written_tensor(op, base)


def _check_written_tensor(op: Shape, base: ShapedType) -> None:
    if len(op.result_types) != (tensors := int(isinstance(base, TensorType))):
        raise op.error(
            f"expected the number of tensor results ({len(op.result_types)}) to be equal to the number of output "
            f"tensors ({tensors})",
            Code.RESULT,
        )
    if tensors and base is not op.result_types[0]:
        message = (
            f"expected type of operand #1 ('{base}') to match type of corresponding result ('{op.result_types[0]}')"
        )
        raise op.error(message, Code.TYPE_MISMATCH, "base")


def _check_elements(op: Shape, base: ShapedType, permutation: AffineMapAttr) -> None:
    moved, nested = moved_vector(op)[1], isinstance(base.element, VectorType)
    if minor_bits(moved) % max(1, minor_bits(base.element)):
        unit = "minor 1-D vector of the source" if nested else "source element type"
        message = (
            f"requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the {unit}"
        )
        raise op.error(message, Code.TYPE_MISMATCH, "base")
    if (rank := moved.rank - len(extents(base.element))) < 0:
        raise op.error("requires source vector element and vector result ranks to match.", Code.TYPE_MISMATCH, "base")
    if len(permutation.results) != rank:
        raise _map_error(op, "a permutation_map with result dims of the same rank as the vector type")
    if nested and op.has("mask"):
        raise op.error(_NO_MASK, Code.OPERAND, "mask")


def _check_inputs(op: Shape, base: ShapedType, permutation: AffineMapAttr) -> None:
    if permutation.symbols:
        raise _map_error(op, "permutation_map without symbols")
    if permutation.dimensions != base.rank:
        raise _map_error(op, "a permutation_map with input dims of the same rank as the source type")
    if op.has("mask") and op.type("mask") is not (inferred := mask_type(moved_vector(op)[1], permutation)):
        message = f"inferred mask type ('{inferred}') and mask operand type ('{op.type('mask')}') don't match"
        raise op.error(message, Code.TYPE_MISMATCH, "mask")
    if (count := len(op.value("in_bounds"))) != len(permutation.results):
        raise op.error(
            f"expects the in_bounds attr of same rank as permutation_map results: {permutation} "
            f"vs inBounds of size: {count}",
            Code.ATTRIBUTE,
            "in_bounds",
        )


def _check_padding(op: Shape, element: Type) -> None:
    padding = op.type("padding")
    if isinstance(element, VectorType):
        if padding is not element:
            raise op.error("requires source element type and padding type to match.", Code.TYPE_MISMATCH, "padding")
    elif not isa(padding, "integer", "index", "float", "!llvm.ptr", "!llvm.byte"):
        raise op.error("requires valid padding vector elemental type", Code.OPERAND, "padding")
    elif padding is not element:
        raise op.error("requires formal padding and source of the same elemental type", Code.TYPE_MISMATCH, "padding")


def _check_projection(op: Shape, permutation: AffineMapAttr) -> None:
    indexed = [each for each in permutation.results if each is not Constant(0)]
    for at, each in enumerate(indexed):
        if not isinstance(each, Dimension):
            raise _map_error(
                op, "a projected permutation_map (at most one dim or the zero constant can appear in each result)"
            )
        if each in indexed[:at]:
            raise _map_error(op, "a permutation_map that is a permutation (found one dim used more than once)")


def _map_error(op: Shape, wanted: str) -> InvalidError:
    return op.error(f"requires {wanted}", Code.ATTRIBUTE, "permutation_map")
