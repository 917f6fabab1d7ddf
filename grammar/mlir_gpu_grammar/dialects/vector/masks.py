"""The ops that make masks, and `vector.mask`, which applies one to the op in its region."""

from __future__ import annotations

from ...document.tree import Operation
from ...hooks import context_rule, op_parser, op_printer, rule
from ...ir.affine import Dimension
from ...ir.interned import joined
from ...ir.types import I1, VectorType, result_list
from ...problems import Code
from ...syntax.op_parser import OpParser
from ...syntax.op_printer import OpPrinter
from ...syntax.shape import Shape
from .contract import indexed_extents
from .dimensions import extents, vector, vector_of
from .transfers import mask_type

_MASKED_LIKE = {"vector.reduction": "vector", "vector.multi_reduction": "source", "vector.gather": "indices"}


@rule("vector.constant_mask")
def _constant_mask(op: Shape) -> None:
    if problem := _wrong_sizes(op.value("mask_dim_sizes"), vector(op)):
        report = op.error if vector(op).rank else op.plain_error
        raise report(problem, Code.ATTRIBUTE, "mask_dim_sizes")


def _wrong_sizes(sizes: tuple[int, ...], mask: VectorType) -> str:
    if not mask.rank:
        if len(sizes) != 1:
            return "array attr must have length 1 for 0-D vectors"
        return "" if sizes[0] in (0, 1) else "mask dim size must be either 0 or 1 for 0-D vectors"
    if len(sizes) != mask.rank:
        return "must specify array attr of size equal vector result rank"
    for size, extent in zip(sizes, extents(mask), strict=True):
        if not 0 <= size <= extent.size:
            return "array attr of size out of bounds of vector result dimension size"
        if extent.scalable and size not in (0, extent.size):
            return "only supports 'none set' or 'all set' scalable dimensions"
    if any(sizes) and not all(sizes):
        return "expected all mask dim sizes to be zeros, as a result of conjunction with zero mask dim"
    return ""


@rule("vector.create_mask")
def _create_mask(op: Shape) -> None:
    if len(op.operand_types) != max(1, rank := vector(op).rank):
        wanted = "an operand for each result vector dimension" if rank else "exactly one operand for 0-D create_mask"
        raise op.error(f"must specify {wanted}", Code.OPERAND)


@op_parser("vector.mask")
def _parse(parser: OpParser) -> None:
    mask = parser.operand()
    passthru = parser.operand() if parser.accept(",") else None
    parser.regions["maskRegion"] = [parser.region()]
    parser.attribute_dictionary()
    parser.set_operands("mask", [mask], [parser.colon_type()])
    results = parser.typed["results"] = parser.optional_arrow_types()
    if passthru and not results:
        message = "custom op 'vector.mask' expects a result if passthru operand is provided"
        raise parser.shape.plain_error(message, Code.RESULT, passthru.span)
    parser.set_operands("passthru", [passthru], results[:1] if passthru else [])


@op_printer("vector.mask")
def _print(printer: OpPrinter) -> str:
    form, region = printer.form, printer.regions[0]
    body = region.text(entry_label=False, terminator=region.op_count == 1)  # a masked op implies its yield
    results = f" -> {result_list(form.result_types)}" if form.result_types else ""
    return f" {joined(printer.operands)} {body}{printer.attribute_dictionary()} : {form.type('mask')}{results}"


@context_rule("vector.mask")
def _mask(op: Operation) -> None:
    block, results = op.regions[0].first_block, op.shape.result_types
    body = block.operations if block else []
    if any(inner.shape.opaque for inner in body):
        return
    terminator = body.pop() if body and body[-1].name == "vector.yield" else None
    if op.shape.generic and not terminator:
        raise op.error("expects a terminator within the mask region", Code.TERMINATOR)
    if len(body) > 1:
        raise op.error("expects only one operation to mask", Code.REGION)
    # The implicit terminator yields the results of the masked op.
    yielded = terminator.shape.operand_types if terminator else body[0].shape.result_types if body else []
    if len(yielded) != len(results):
        raise op.error("expects number of results to match mask region yielded values", Code.RESULT)
    if body and body[0].shape.sound:
        _check_masked(op, body[0], terminator)


def _check_masked(op: Operation, masked: Operation, terminator: Operation | None) -> None:
    shape, results = op.shape, masked.shape.result_types
    if not masked.has_trait("Maskable"):
        raise op.error("expects a MaskableOpInterface within the mask region", Code.REGION)
    if len(results) != len(shape.result_types):
        raise op.error("expects number of results to match maskable operation number of results", Code.RESULT)
    if terminator and any(value and value.owner is not masked for value in terminator.operands("operands")):
        raise op.error(
            "expects all the results from the MaskableOpInterface to match all the values returned by the terminator",
            Code.RESULT,
        )
    if results != shape.result_types:
        raise op.error("expects result type to match maskable operation result type", Code.TYPE_MISMATCH)
    if shape.type("mask") is not (expected := _expected_mask(masked.shape)):
        raise op.error(f"expects a '{expected}' mask for the maskable operation", Code.TYPE_MISMATCH, "mask")
    if shape.has("passthru"):
        if masked.name != "vector.transfer_read":
            raise op.error("doesn't expect a passthru argument for this maskable operation", Code.OPERAND, "passthru")
        if shape.type("passthru") is not results[0]:
            raise op.error("expects passthru type to match result type", Code.TYPE_MISMATCH, "passthru")


def _expected_mask(op: Shape) -> VectorType:
    if op.name == "vector.contract":
        known = indexed_extents(op, 0) | indexed_extents(op, 1)
        return vector_of((known[Dimension(at)] for at in range(len(known))), I1)
    if op.name.startswith("vector.transfer_"):
        return mask_type(vector(op, "valueToStore" if op.has("valueToStore") else None), op.value("permutation_map"))
    return vector(op, _MASKED_LIKE.get(op.name)).with_element(I1)
