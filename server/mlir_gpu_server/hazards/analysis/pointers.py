"""Follows a pointer or memref back to the memory that it was derived from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from math import gcd
from typing import NamedTuple

from mlir_gpu_grammar.dialects.llvm.directives import DYNAMIC_INDEX
from mlir_gpu_grammar.document.tree import Block, Operation, Value
from mlir_gpu_grammar.ir.layouts import strides_of
from mlir_gpu_grammar.ir.llvm_types import ArrayType, PointerType, StructType
from mlir_gpu_grammar.ir.types import DYNAMIC, MemRefType, Type, VectorType
from mlir_gpu_lowering.ir import LoweringError
from mlir_gpu_lowering.llvmir.layout import DataLayout

from ..program import definer, integer_of

GLOBALS = ("llvm.mlir.global", "memref.global")
ALLOCAS = ("llvm.alloca", "memref.alloca")
_ALLOCATIONS = (*ALLOCAS, "memref.alloc", "gpu.dynamic_shared_memory", "nvgpu.mbarrier.create")
_ADDRESSES = {"llvm.mlir.addressof": "global_name", "memref.get_global": "name"}
_SAME_ADDRESS = {
    *("llvm.addrspacecast", "llvm.bitcast", "llvm.freeze", "vector.type_cast"),
    *("memref.memory_space_cast", "memref.cast", "memref.assume_alignment"),
    *("memref.collapse_shape", "memref.expand_shape", "memref.reshape", "memref.transpose"),
}
_MOST_STEPS = 200
_MOST_TERMS_DEEP = 4


class Offset(NamedTuple):
    """The numbers `fixed + n * step`, for any whole n."""

    fixed: int = 0
    step: int = 0

    def plus(self, other: Offset) -> Offset:
        return Offset(self.fixed + other.fixed, gcd(self.step, other.step))

    def times(self, other: Offset) -> Offset:
        step = gcd(self.fixed * other.step, other.fixed * self.step, self.step * other.step)
        return Offset(self.fixed * other.fixed, step)

    def either(self, other: Offset) -> Offset:
        return Offset(self.fixed, gcd(self.step, other.step, self.fixed - other.fixed))

    def breaks(self, alignment: int) -> bool:
        """Whether none of them is a multiple of it."""
        return self.fixed % gcd(self.step, alignment) != 0


_ANY = Offset(0, 1)
_Step = tuple[Value | None, Offset]


class Origin(NamedTuple):
    root: Operation | Value  # a global, an op that allocates, or an argument or attribution of a function or launch
    offsets: Offset  # in bytes

    @property
    def offset(self) -> int | None:
        """In bytes, where it is constant."""
        return None if self.offsets.step else self.offsets.fixed


def origin_of(value: Value | None) -> Origin | None:
    """None unless every path leads to the same root."""
    origin: Origin | None = None
    seen: dict[Value, Offset] = {}
    pending: list[_Step] = [(value, Offset())]
    for _ in range(_MOST_STEPS):
        if not pending:
            return origin
        value, offsets = pending.pop()
        if value is None:
            return None
        if value in seen and (offsets := seen[value].either(offsets)) == seen[value]:
            continue
        seen[value] = offsets
        if (root := root_of(value)) is None:
            pending += ((source, offsets.plus(shift)) for source, shift in sources_of(value))
        elif origin and origin.root is not root:
            return None
        else:
            origin = Origin(root, origin.offsets.either(offsets) if origin else offsets)
    return None


def origin_of_operand(op: Operation, name: str) -> Origin | None:
    """With the indices that the op applies to a memref, which the catalog lists right after it."""
    assert op.shape.spec
    origin, type_ = origin_of(operand(op, name)), op.shape.type(name)
    if origin is None or not isinstance(type_, MemRefType):
        return origin
    names = list(op.shape.spec.operands)
    following = next(iter(names[names.index(name) + 1 :]), "")
    indices = map(_number, op.operands(following)) if following.lower().endswith("indices") else ()
    return Origin(origin.root, origin.offsets.plus(_element_offset(type_, indices)))


def operand(op: Operation, name: str) -> Value | None:
    """None too where the op has no such operand, as in another MLIR version."""
    return next(iter(op.operands(name)), None) if name in op.shape.operand_groups else None


def root_of(value: Value) -> Operation | Value | None:
    """What it is the start of, if it is derived from no other value."""
    if isinstance(block := value.owner, Block):
        owner = block.region.owner
        takes_memory = owner and owner.shape.sound and (owner.has_trait("Function") or owner.name == "gpu.launch")
        return value if takes_memory and block is block.region.first_block else None
    if (op := definer(value)) and op.name in _ADDRESSES:
        found, _ = op.find_symbol(op.shape.attributes[_ADDRESSES[op.name]])  # type: ignore[arg-type]
        return found if found and found.shape.sound and found.name in GLOBALS else None
    return op if op and op.name in _ALLOCATIONS else None


def sources_of(value: Value) -> Sequence[_Step]:
    """The values that it may be derived from in one step, and how far it lies from each. None stands for any."""
    if isinstance(value.owner, Block):
        return [(each, Offset()) for each in _incoming(value.owner, value.binding.first)]
    if (op := definer(value)) is None:
        return [(None, _ANY)]
    if op.name in ("llvm.select", "arith.select"):
        return [(_use(op, 1), Offset()), (_use(op, 2), Offset())]
    shift = Offset() if op.name in _SAME_ADDRESS else _shift(op)
    return [(None, _ANY) if shift is None else (_use(op, 0), shift)]


@cache
def gpu_layout() -> DataLayout:
    return DataLayout("i64:64-i128:128")


@lru_cache(1024)
def size_of(type_: Type) -> int | None:
    """In bytes, unless that depends on the target, as for a pointer into shared memory or a vector of three."""
    try:
        return gpu_layout().size(type_) if _is_portable(type_) else None
    except LoweringError:
        return None


def _is_portable(type_: Type) -> bool:
    if isinstance(type_, StructType):
        return all(map(_is_portable, set(type_.fields)))
    if isinstance(type_, ArrayType | VectorType):
        return _is_portable(type_.element) and (isinstance(type_, ArrayType) or type_.element_count.bit_count() == 1)
    return not isinstance(type_, PointerType) or type_.address_space in (0, 1)


def _use(op: Operation, position: int) -> Value | None:
    return op.region.resolve(op.names[op.shape.uses[position].slot])


def _incoming(block: Block, position: int) -> Iterator[Value | None]:
    owner = block.region.owner
    if block is block.region.first_block:
        end = block.terminator
        if owner and owner.name == "scf.for" and owner.shape.sound and position and end and end.name == "scf.yield":
            yield from (_nth(owner.operands("initArgs"), position - 1), _passed(end, slice(None), position - 1))
        else:
            yield None
        return
    edges = block.region.edges_to(block.shape.label.label) if block.shape else ()
    if len(edges) > _MOST_STEPS:
        yield None
        return
    for branch, number in edges:
        shape = branch.shape
        names = list(shape.spec.successors) if shape.sound and shape.spec else []
        plain = shape.spec and names and not any(shape.spec.successors.values())
        group = shape.spec.forwards.get(names[number]) if plain and shape.spec else None
        yield _passed(branch, shape.operand_groups[group], position) if group else None


def _passed(op: Operation, group: slice, position: int) -> Value | None:
    uses = range(len(op.shape.uses))[group]
    return _use(op, uses[position]) if position < len(uses) else None


def _nth(values: Sequence[Value | None], position: int) -> Value | None:
    return values[position] if position < len(values) else None


def _shift(op: Operation) -> Offset | None:
    """How far its result lies from its first operand. None if it is not derived from that."""
    if op.name == "llvm.getelementptr":
        return _field_offset(op.shape.value("elem_type"), _mixed(op, "rawConstantIndices", "dynamicIndices"))
    source = op.shape.type("source")
    if not isinstance(source, MemRefType):
        return None
    if op.name == "memref.view":
        return _number(operand(op, "byte_shift"))
    if op.name == "memref.subview":
        return _element_offset(source, _mixed(op, "static_offsets", "offsets"))
    if op.name == "memref.reinterpret_cast":  # its offset replaces that of its source
        layout = strides_of(source) if source.ranked else None
        old = Offset(-layout.offset) if layout and layout.offset != DYNAMIC else _ANY
        return _bytes(source.element, old.plus(next(_mixed(op, "static_offsets", "offsets"), _ANY)))
    return None


def _mixed(op: Operation, attribute: str, operands: str) -> Iterator[Offset]:
    dynamic, mark = iter(op.operands(operands)), DYNAMIC_INDEX if op.name.startswith("llvm.") else DYNAMIC
    return (_number(next(dynamic, None)) if each == mark else Offset(each) for each in op.shape.value(attribute))


def _bytes(element: Type, count: Offset) -> Offset:
    size = size_of(element)
    return count.times(_ANY if size is None else Offset(size))


def _field_offset(type_: Type, indices: Iterator[Offset]) -> Offset:
    total = _bytes(type_, next(indices, Offset()))
    for index in indices:
        if isinstance(type_, ArrayType | VectorType):
            total = total.plus(_bytes(type_ := type_.element, index))
        elif isinstance(type_, StructType) and size_of(type_) and 0 <= index.fixed < len(type_.fields):
            total, type_ = total.plus(Offset(gpu_layout().offsets(type_)[index.fixed])), type_.fields[index.fixed]
        else:
            return _ANY
    return total


def _element_offset(memref: MemRefType, indices: Iterable[Offset]) -> Offset:
    layout, total = strides_of(memref) if memref.ranked else None, Offset()
    if layout is None or getattr(memref.element, "width", 8) % 8:  # narrower elements may yet be packed
        return _ANY
    for index, stride in zip(indices, layout.strides, strict=False):
        total = total.plus(index.times(_ANY if stride == DYNAMIC else Offset(stride)))
    return _bytes(memref.element, total)


def _number(value: Value | None, depth: int = _MOST_TERMS_DEEP) -> Offset:
    """What sums and products of constants say about an index, as in `16 * thread + 4`."""
    if (constant := integer_of(value)) is not None:
        return Offset(constant)
    op = definer(value) if depth else None
    match op and op.name:
        case "llvm.add" | "arith.addi" | "index.add" if op:
            return _number(_use(op, 0), depth - 1).plus(_number(_use(op, 1), depth - 1))
        case "llvm.mul" | "arith.muli" | "index.mul" if op:
            return _number(_use(op, 0), depth - 1).times(_number(_use(op, 1), depth - 1))
        case "llvm.shl" | "arith.shli" | "index.shl" if op and 0 <= (bits := integer_of(_use(op, 1)) or -1) < 64:
            return _number(_use(op, 0), depth - 1).times(Offset(1 << bits))
    return _ANY
