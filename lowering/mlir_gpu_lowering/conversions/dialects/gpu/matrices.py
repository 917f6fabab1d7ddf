"""`!gpu.mma_matrix` and its ops, as NVIDIA's `wmma` instructions. A matrix is the registers that one thread holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from mlir_gpu_grammar.dialects.nvvm.matrix_fragments import WMMA_VARIANTS, Fragment, wmma_fragment
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import StructType
from mlir_gpu_grammar.ir.types import I32, I64, DialectType, FloatType, IntegerType, Type, VectorType

from ....ir import LoweringError, Op, Value
from ...converter import Converter, Values, converts
from ...descriptors import Descriptor
from ...types import DIALECT_TYPES, llvm_type
from ...words import bitcast
from ..nvgpu.registers import nvvm_keyword
from .targets import WARP_SIZE, on_amd

_ROLES = {"AOp": ("a", 0, 2), "BOp": ("b", 2, 1), "COp": ("c", 0, 1)}  # and which of (m, n, k) its sides are
_MULTIPLICANDS = {"f16": "f16", "f32": "tf32", "f64": "f64", "si8": "s8", "ui8": "u8"}
_ACCUMULATORS = {"f16": "f16", "f32": "f32", "f64": "f64", "i32": "s32", "si32": "s32", "ui32": "s32"}
_ELEMENTWISE = {name: name for name in ("addf", "mulf", "subf", "divf", "addi", "muli", "subi")} | {
    "maxf": "maximumf",
    "minf": "minimumf",
    "divs": "divsi",
    "divu": "divui",
    "negatef": "negf",
    "negates": "subi",
}


class _Matrix(NamedTuple):
    geometry: tuple[int, ...]
    role: str
    ptx_type: str
    fragment: Fragment
    element: Type  # signless

    @property
    def type(self) -> Type:
        return self.fragment.register if self.ptx_type == "f64" and self.role != "c" else self.fragment.struct

    @property
    def per_register(self) -> int:
        assert isinstance(self.element, IntegerType | FloatType)
        return max(32 // self.element.width, 1)

    @property
    def unpacked(self) -> Type:
        """A register as the elements that it holds."""
        return VectorType((self.per_register,), self.element) if self.per_register > 1 else self.element


def _matrix(type_: Type) -> _Matrix:
    assert isinstance(type_, DialectType)
    (role, rows, columns), element = _ROLES[type_["operand"]], type_["elementType"]
    ptx_type = (_ACCUMULATORS if role == "c" else _MULTIPLICANDS).get(element.text, "")
    for geometry in WMMA_VARIANTS:
        fits = (geometry[rows], geometry[columns]) == tuple(type_["shape"])
        if fits and (fragment := wmma_fragment(geometry, role, ptx_type)):
            return _Matrix(geometry, role, ptx_type, fragment, llvm_type(element))
    raise LoweringError(f"NVIDIA's wmma instructions have no matrix like '{type_}'")


DIALECT_TYPES["gpu.mma_matrix"] = lambda type_: _matrix(type_).type


def _registers(converter: Converter, matrix: Value) -> list[Value]:
    if not isinstance(matrix.type, StructType):
        return [matrix]
    return [converter.extract(matrix, at) for at in range(len(matrix.type.fields))]


def _unpacked(converter: Converter, matrix: Value) -> list[Value]:
    type_ = _matrix(matrix.source_type).unpacked
    return [converter.viewed_as(bitcast(converter, each, type_), type_) for each in _registers(converter, matrix)]


def _assembled(converter: Converter, matrix: _Matrix, parts: Values) -> Value:
    registers = [bitcast(converter, part, matrix.fragment.register) for part in parts]
    if not isinstance(matrix.type, StructType):
        return registers[0]
    result = converter.poison(matrix.type)
    for at, register in enumerate(registers):
        result = converter.insert(result, register, at)
    return result


def _wmma(
    converter: Converter,
    name: str,
    geometry: Sequence[int],
    operands: dict[str, Values],
    results: Values,
    **keywords: str,
) -> Values:
    """`keywords` are its layouts, element types and role."""
    if on_amd(converter):
        raise LoweringError("subgroup matrices are lowered only for NVIDIA; on AMD, use amdgpu.mfma or amdgpu.wmma")
    attributes: dict[str, a.Attribute] = {
        letter: a.IntegerAttr(I32, size) for letter, size in zip("mnk", geometry, strict=True)
    }
    for key, keyword in keywords.items():
        mnemonic = {"layout": "layout", "eltype": "type", "frag": "frag"}[key.rstrip("AB")]
        attributes[key] = nvvm_keyword(converter, f"mma_{mnemonic}", keyword)
    return converter.create(f"nvvm.wmma.{name}", operands, [each.type for each in results], (), **attributes).results


def _layout(op: Op, transposed: str) -> str:
    return "col" if op.form.has(transposed) else "row"


def _place(converter: Converter, op: Op, memref: str) -> dict[str, Values]:
    address = Descriptor(converter, op.operand(memref)).address(op.named("indices"))
    if getattr(address.type, "address_space", None) not in (0, 1, 3):
        raise LoweringError("a subgroup matrix must lie in generic, global or workgroup memory")
    return {"ptr": [address], "stride": [converter.constant(I32, op.form.value("leadDimension"))]}


@converts("gpu.subgroup_mma_load_matrix")
def _load(converter: Converter, op: Op) -> Values:
    matrix, operands = _matrix(op.results[0].source_type), _place(converter, op, "srcMemref")
    layout = _layout(op, "transpose")
    if matrix.fragment == Fragment(1, I32) and not on_amd(converter):
        # `nvvm.wmma.load` must give a struct, but LLVM's intrinsic gives a lone register as it is.
        name = "llvm.nvvm.wmma.m{}n{}k{}.load.{}.{}.stride.{}".format(
            *matrix.geometry, matrix.role, layout, matrix.ptx_type
        )
        arguments = {"args": [*operands["ptr"], *operands["stride"]]}
        call = converter.create("llvm.call_intrinsic", arguments, [I32], intrin=a.string_attr(name))
        return [_assembled(converter, matrix, call.results)]
    keywords = {"layout": layout, "eltype": matrix.ptx_type, "frag": matrix.role}
    return _wmma(converter, "load", matrix.geometry, operands, op.results, **keywords)


@converts("gpu.subgroup_mma_store_matrix")
def _store(converter: Converter, op: Op) -> None:
    matrix = _matrix(op.operand("src").source_type)
    operands = _place(converter, op, "dstMemref") | {"args": _registers(converter, op.operand("src"))}
    _wmma(converter, "store", matrix.geometry, operands, (), layout=_layout(op, "transpose"), eltype=matrix.ptx_type)


@converts("gpu.subgroup_mma_compute")
def _compute(converter: Converter, op: Op) -> Values:
    left, right, sum_ = (_matrix(each.source_type) for each in op.operands)
    geometry = (*sum_.geometry[:2], left.geometry[2])
    if left.ptx_type != right.ptx_type or sum_.ptx_type not in WMMA_VARIANTS.get(geometry, {}).get(left.ptx_type, ()):
        raise LoweringError(f"no wmma instruction adds {left.ptx_type} times {right.ptx_type} to {sum_.ptx_type}")
    registers = [register for each in op.operands for register in _registers(converter, each)]
    keywords = {"layoutA": _layout(op, "a_transpose"), "layoutB": _layout(op, "b_transpose")}
    keywords |= {"eltypeA": left.ptx_type, "eltypeB": sum_.ptx_type}
    return _wmma(converter, "mma", geometry, {"args": registers}, op.results, **keywords)


@converts("gpu.subgroup_mma_constant_matrix")
def _constant(converter: Converter, op: Op) -> Value:
    matrix, (value,) = _matrix(op.results[0].source_type), op.operands
    register = value
    if matrix.per_register > 1:
        register = converter.poison(matrix.unpacked)
        for at in range(matrix.per_register):
            register = converter.op("llvm.insertelement", register, value, converter.constant(I32, at))
    return _assembled(converter, matrix, [register] * matrix.fragment.size)


@converts("gpu.subgroup_mma_elementwise")
def _elementwise(converter: Converter, op: Op) -> Value:
    kind, type_ = op.form.value("opType"), op.results[0].source_type
    if kind not in _ELEMENTWISE or any(each.source_type is not type_ for each in op.operands):
        raise LoweringError("PTX does not say how the elements of one type of matrix line up with those of another")
    matrix, count = _matrix(type_), 1 if kind.startswith("negate") else 2
    if len(op.operands) != count or kind.endswith("f") != isinstance(matrix.element, FloatType):
        taken = f"{'one matrix' if count == 1 else 'two matrices'} of {'floats' if kind.endswith('f') else 'integers'}"
        raise LoweringError(f"'{kind}' takes {taken}")
    zero = [converter.constant(matrix.unpacked, 0)] if kind == "negates" else []
    rows = zip(*(_unpacked(converter, each) for each in op.operands), strict=True)
    return _assembled(converter, matrix, [converter.op(f"arith.{_ELEMENTWISE[kind]}", *zero, *row) for row in rows])


def _located(converter: Converter, op: Op) -> tuple[list[tuple[Value, Value]], Value]:
    """Each register with whether it holds the thread's element, and the element's place in that register."""
    source, indices = op.operand("matrix"), op.named("indices")
    matrix = _matrix(source.source_type)
    _, rows, columns = _ROLES[f"{matrix.role.upper()}Op"]
    if matrix.fragment.size * matrix.per_register * WARP_SIZE != matrix.geometry[rows] * matrix.geometry[columns]:
        raise LoweringError(f"several threads hold each element of a '{source.source_type}'")
    if len(indices) != 1:
        raise LoweringError("a thread's elements form one row on NVIDIA chips, so they take one index")
    size = converter.constant(I64, matrix.per_register)
    number, place = (converter.op(name, indices[0], size) for name in ("llvm.udiv", "llvm.urem"))
    registers = enumerate(_unpacked(converter, source))
    return [(each, converter.compare("eq", number, converter.constant(I64, at))) for at, each in registers], place


@converts("gpu.subgroup_mma_extract_thread_local")
def _extract(converter: Converter, op: Op) -> Value:
    ((found, _), *others), place = _located(converter, op)
    for register, chosen in others:
        found = converter.op("llvm.select", chosen, register, found, type=found.type)
    if isinstance(found.type, VectorType):
        return converter.op("llvm.extractelement", found, place, type=found.type.element)
    return found


@converts("gpu.subgroup_mma_insert_thread_local")
def _insert(converter: Converter, op: Op) -> Value:
    (registers, place), value, parts = _located(converter, op), op.operand("value"), []
    for register, chosen in registers:
        packed = isinstance(register.type, VectorType)
        changed = converter.op("llvm.insertelement", register, value, place) if packed else value
        parts.append(converter.op("llvm.select", chosen, changed, register, type=register.type))
    return _assembled(converter, _matrix(op.results[0].source_type), parts)
