"""A warp's matrix fragments: `ldmatrix`, and the dense and the sparse `mma.sync`."""

from __future__ import annotations

from itertools import count, islice
from typing import NamedTuple

from mlir_gpu_grammar.ir.attributes import UNIT, IntegerAttr, string_attr
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import F16, F64, I32, FloatType, IntegerType, VectorType, element_of

from ....ir import LoweringError, Op, Value
from ...converter import Converter, converts
from ...descriptors import Descriptor
from ...words import bitcast
from .registers import elements_of, from_elements, from_rows, nvvm_keyword, rows_of


class _Factor(NamedTuple):
    """What the tensor cores do with factors of one element type."""

    ptx: str
    sums: tuple[str, ...]
    dense: tuple[str, ...]
    sparse: tuple[str, ...]


_HALF = ("m16n8k8", "m16n8k16"), ("m16n8k16", "m16n8k32")
_FP8 = ("f16", "f32"), ("m16n8k16", "m16n8k32"), ("m16n8k64",)
_BYTE = ("s32",), ("m8n8k16", "m16n8k16", "m16n8k32"), ("m16n8k32", "m16n8k64")
_NIBBLE = ("s32",), ("m8n8k32", "m16n8k32", "m16n8k64"), ("m16n8k64", "m16n8k128")
_FACTORS = {
    "f64": _Factor("f64", ("f64",), ("m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16"), ()),
    "f32": _Factor("tf32", ("f32",), ("m16n8k4", "m16n8k8"), ("m16n8k8", "m16n8k16")),
    "f16": _Factor("f16", ("f16", "f32"), *_HALF),
    "bf16": _Factor("bf16", ("f32",), *_HALF),
    "f8E4M3FN": _Factor("e4m3", *_FP8),
    "f8E5M2": _Factor("e5m2", *_FP8),
    **dict.fromkeys(("i8", "si8"), _Factor("s8", *_BYTE)),
    "ui8": _Factor("u8", *_BYTE),
    **dict.fromkeys(("i4", "si4"), _Factor("s4", *_NIBBLE)),
    "ui4": _Factor("u4", *_NIBBLE),
}


@converts("nvgpu.ldmatrix")
def _ldmatrix(converter: Converter, op: Op) -> Value:
    tiles, type_ = op.form.value("numTiles"), op.results[0].source_type
    assert isinstance(type_, VectorType) and isinstance(type_.element, IntegerType | FloatType)
    source = Descriptor(converter, op.operand("srcMemref"))
    if tiles not in (1, 2, 4):
        raise LoweringError(f"ldmatrix loads 1, 2 or 4 tiles, not {tiles}")
    if 32 % type_.element.width:
        raise LoweringError(f"elements of '{type_.element}' do not fill a register")
    if len(op.named("indices")) > source.type.rank:
        raise LoweringError(f"there are more indices than '{source.type}' has dimensions")
    loaded = converter.op(
        "nvvm.ldmatrix",
        source.address(op.named("indices")),
        type=StructType((I32,) * tiles) if tiles > 1 else I32,
        num=IntegerAttr(I32, tiles),
        layout=nvvm_keyword(converter, "mma_layout", "col" if op.form.value("transpose") else "row"),
        shape=converter.attribute("#nvvm.ld_st_matrix_shape<m = 8, n = 8>"),
        eltType=nvvm_keyword(converter, "ld_st_matrix_elt_type", "b16"),
    )
    return from_rows(
        converter, type_, [converter.extract(loaded, at) for at in range(tiles)] if tiles > 1 else [loaded]
    )


class _Product:
    """The operands of either `mma` as registers, once the hardware is known to have the instruction."""

    def __init__(self, converter: Converter, op: Op) -> None:
        self._converter, form = converter, op.form
        element, accumulator = element_of(form.type("matrixA")), form.type("matrixC")
        assert isinstance(accumulator, VectorType)
        self._accumulator, factor = accumulator, _FACTORS[element.text]
        self.sizes = [size.value for size in form.value("mmaShape")]
        self.shape = "m{}n{}k{}".format(*self.sizes)
        self.factor, self.saturates = factor.ptx, isinstance(element, IntegerType)
        self.sum = "s32" if accumulator.element.text in ("i32", "si32") else accumulator.element.text
        shapes = factor.sparse if form.has("sparseMetadata") else factor.dense
        if factor.ptx == "tf32" and not form.has("tf32Enabled"):
            raise LoweringError("tensor cores multiply 'f32' only as TF32, which 'tf32Enabled' must allow")
        if self.shape not in shapes:
            raise LoweringError(
                f"tensor cores multiply '{element}' in the shapes {', '.join(shapes)}, not {self.shape}"
            )
        if self.sum not in factor.sums:
            raise LoweringError(f"tensor cores cannot add products of '{element}' to '{accumulator.element}'")
        if form.type("res") is not accumulator:
            raise LoweringError(f"the result must have the type of the accumulator, '{accumulator}'")
        self.a, self.b = self._factor(op.operand("matrixA")), self._factor(op.operand("matrixB"))
        self.c = (rows_of if self.sum == "f16" else elements_of)(converter, op.operand("matrixC"))
        self.result_type = StructType(tuple(register.type for register in self.c))

    def _factor(self, fragment: Value) -> list[Value]:
        element = element_of(fragment.source_type)
        if element is F64:
            return elements_of(self._converter, fragment)
        rows = rows_of(self._converter, fragment)
        return rows if element is F16 else [bitcast(self._converter, row, I32) for row in rows]

    def fragment(self, result: Value) -> Value:
        registers = [self._converter.extract(result, at) for at in range(len(self.c))]
        return (from_rows if self.sum == "f16" else from_elements)(self._converter, self._accumulator, registers)


@converts("nvgpu.mma.sync")
def _dense_mma(converter: Converter, op: Op) -> Value:
    product = _Product(converter, op)
    factor = nvvm_keyword(converter, "mma_type", product.factor)
    made = converter.create(
        "nvvm.mma.sync",
        {"operandA": product.a, "operandB": product.b, "operandC": product.c},
        [product.result_type],
        shape=converter.attribute("#nvvm.shape<m = {}, n = {}, k = {}>".format(*product.sizes)),
        intOverflowBehavior=nvvm_keyword(converter, "mma_int_overflow", "satfinite") if product.saturates else None,
        layoutA=nvvm_keyword(converter, "mma_layout", "row"),
        layoutB=nvvm_keyword(converter, "mma_layout", "col"),
        multiplicandAPtxType=factor,
        multiplicandBPtxType=factor,
    )
    return product.fragment(made.results[0])


@converts("nvgpu.mma.sp.sync")
def _sparse_mma(converter: Converter, op: Op) -> Value:
    """As inline assembly, which is what MLIR makes of it."""
    product, selector, numbers = _Product(converter, op), op.form.value("sparsitySelector"), count()
    if selector and len(product.a) == 4 and product.factor not in ("f16", "bf16", "tf32"):
        raise LoweringError(f"all threads hold metadata in the shape {product.shape}, so the selector must be 0")
    name = (
        f"mma.sp.sync.aligned.{product.shape}.row.col{'.satfinite' * product.saturates}"
        f".{product.sum}.{product.factor}.{product.factor}.{product.sum}"
    )
    lists = [
        "{" + ",".join(f"${number}" for number in islice(numbers, len(registers))) + "}"
        for registers in (product.c, product.a, product.b, product.c)
    ]
    reads = [*product.a, *product.b, *product.c, bitcast(converter, op.operand("sparseMetadata"), I32)]
    result = converter.op(
        "llvm.inline_asm",
        *reads,
        type=product.result_type,
        asm_string=string_attr(f"{name} {','.join(lists)},${next(numbers)},{selector:#x};"),
        constraints=string_attr(",".join(["=r"] * len(product.c) + ["r"] * len(reads))),
        has_side_effects=UNIT,
    )
    return product.fragment(result)
