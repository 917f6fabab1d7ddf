"""`gpu.func`: what marks a kernel for each vendor, and the buffers that it is given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from mlir_gpu_grammar.dialects.gpu.attributions import by_space
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import MemRefType, Type
from mlir_gpu_grammar.syntax.form import OpForm

from ....ir import LoweringError, Op, Value
from ... import functions
from ...converter import Converter, converts
from ...descriptors import describe_static, layout_of, stack_slot
from ...types import pointer_of
from .ids import known_sizes
from .memory import SHARED, workgroup_buffer
from .targets import on_amd

_KERNEL_ATTRIBUTES = {  # the marker, and where each known size goes
    "nvidia": ("nvvm.kernel", {"block": "nvvm.maxntid", "cluster": "nvvm.cluster_dim"}),
    "amd": ("rocdl.kernel", {"block": "rocdl.reqd_work_group_size"}),
}
_OF_EVERY_FIELD = {"llvm.noundef", "llvm.inreg"}
# Not `noalias`: a descriptor's two pointers alias each other.
_OF_POINTERS = {
    f"llvm.{name}"
    for name in ("readonly", "writeonly", "readnone", "nonnull", "dereferenceable", "dereferenceable_or_null")
}


@converts("gpu.func")
def _function(converter: Converter, op: Op) -> None:
    attributes = functions.discardable_attributes(op.form)
    for name in ("workgroup_attributions", "sym_name"):
        attributes.pop(name, None)
    functions.check_carried_over(converter, attributes)
    if op.form.has("gpu.kernel") or op.form.has("kernel"):
        attributes = _kernel_attributes(converter, op.form) | attributes
    functions.define_function(converter, op, attributes, lambda: list(_attributions(converter, op)), _spread)


def _kernel_attributes(converter: Converter, form: OpForm) -> dict[str, a.Attribute]:
    marker, names = _KERNEL_ATTRIBUTES[converter.module.vendor]
    found: dict[str, a.Attribute] = {marker: a.UNIT}
    found |= {name: sizes for level, name in names.items() if (sizes := known_sizes(form, level))}
    if form.has("nvvm.reqntid"):  # PTX allows only one of the two, and this one says more
        found.pop("nvvm.maxntid", None)
    if on_amd(converter) and (block := known_sizes(form, "block")):
        found["rocdl.flat_work_group_size"] = a.string_attr("{0},{0}".format(prod(block.value)))
    return found


def _spread(written: functions.Attributes, fields: Sequence[Type]) -> list[functions.Attributes]:
    def suits(name: str, field: Type) -> bool:
        return len(fields) == 1 or name in _OF_EVERY_FIELD or (name in _OF_POINTERS and isinstance(field, PointerType))

    return [{name: value for name, value in written.items() if suits(name, field)} for field in fields]


def _attributions(converter: Converter, op: Op) -> Iterator[Value]:
    arguments = op.regions[0].blocks[0].arguments[len(op.form.value("function_type").inputs) :]
    for space, buffers in by_space(op.form, arguments).items():
        dictionaries = op.form.value(f"{space}_attrib_attrs") or ()
        for at, buffer in enumerate(buffers):
            type_ = buffer.source_type
            if not isinstance(type_, MemRefType) or not type_.static:
                raise LoweringError(f"a {space} attribution needs a static shape, which '{type_}' lacks")
            alignment = dictionaries[at].value.get("llvm.align") if at < len(dictionaries) else None
            pointer, count = pointer_of(type_), _extent(type_)
            if space == "private":
                start = stack_slot(converter, type_.element, count, pointer, alignment)
            else:
                start = workgroup_buffer(converter, type_.element, count, SHARED, alignment)
                if pointer is not SHARED:
                    start = _generic(converter, start, type_)
            yield describe_static(converter, type_, start)


def _generic(converter: Converter, shared: Value, type_: MemRefType) -> Value:
    """For a workgroup attribution whose type does not say that it is shared."""
    if pointer_of(type_).address_space:
        raise LoweringError(f"the workgroup attribution '{type_}' is not in shared memory")
    return converter.op("llvm.addrspacecast", shared, type=pointer_of(type_))


def _extent(type_: MemRefType) -> int:
    """In elements, with the gaps that a strided layout leaves."""
    layout = layout_of(type_)
    if min((layout.offset, *layout.strides)) < 0:
        raise LoweringError(f"an attribution needs a static layout with no negative stride, which '{type_}' lacks")
    last = layout.offset + sum((size - 1) * stride for size, stride in zip(type_.shape, layout.strides, strict=True))
    return last + 1 if type_.element_count else 0


@converts("gpu.return")
def _return(converter: Converter, op: Op) -> None:
    functions.return_values(converter, op.operands)
