"""Changes to the ops of gpu, nvgpu, nvvm, amdgpu and rocdl."""

from __future__ import annotations

import re

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.types import I8, I16, I32, I64, IntegerType, Type, VectorType, element_of
from mlir_gpu_grammar.syntax.form import OpForm

from ..draft import Draft
from ..values import NoEquivalentError, built, wrapped_enum
from .table import Change, Table, renamed_attribute, renamed_op

_ATOMICS = " ".join(
    f"amdgpu.raw_buffer_atomic_{kind} rocdl.raw*.buffer.atomic.{kind}" for kind in ("fadd", "fmax", "smax", "umin")
)
_TENSOR_COPIES = "rocdl.tensor.load.to.lds* rocdl.tensor.store.from.lds*"
_LATER_GROUPS = {"dgroup2": 4, "dgroup3": 4, "dgroup4": 8}  # of a tensor descriptor, with their lengths
_SIZE_GETTERS = {"workgroup": "__ockl_get_local_size", "grid": "__ockl_get_num_groups"}
_NO_OPERAND_SIGNS = "rocdl.wmma.*.16x16x32.*f16 rocdl.wmma.f32.16x16x4.f32"
_ONE_REGISTER = VectorType((1,), I32)
_FOUR_INDEX_SETS, _TWO_INDEX_SETS = VectorType((4,), I8), VectorType((2,), I16)


def _split_off_reduction(draft: Draft, before: OpForm) -> None:
    if before.has("reductionOp"):
        draft.name = "nvvm.barrier.reduction"


def _guard_location(draft: Draft, _before: OpForm) -> None:
    """MLIR 22 takes the location after a barrier's custom form for its kind of reduction."""
    if draft.op.tail.location and not draft.generic:
        if any(draft.operands.values()):
            draft.generic = True
        else:
            draft.name = "nvvm.barrier0"


def _flag_approximation(draft: Draft, before: OpForm) -> None:
    """MLIR 22 accepts only the approximation that flushes to zero."""
    draft.attributes.pop("rounding", None)
    del draft.attributes["ftz"]
    draft.settled |= {"rounding": built("#nvvm.fp_rnd_mode", {"value": "none"}, "2026-08")}
    draft.settled |= {"approx": a.TRUE, "ftz": a.TRUE}


def _round_approximately(draft: Draft, before: OpForm) -> None:
    for name in ("rounding", "approx", "ftz"):
        draft.attributes.pop(name, None)
    draft.settled |= {"rounding": built("#nvgpu.rcp_rounding_mode", {"value": "approx"}, "22"), "ftz": a.UNIT}


def _refuse_percent_signs(_draft: Draft, before: OpForm) -> None:
    if found := re.search(r"%[^\d\s][\w.]*", before.value("ptxCode")):
        raise NoEquivalentError(f"the '%' of '{found[0]}' would become a '$' there")


def _retyped_register(old: Type, new: Type) -> Change:
    """For a load or store of tensor memory that moves a single register."""

    def retype(draft: Draft, before: OpForm) -> None:
        if before.type("res") is old:
            draft.cast_result(new)
        elif before.type("val") is old:
            draft.cast_operand("val", new)

    return retype


def _has_byte_sources(form: OpForm) -> bool:
    return getattr(element_of(form.type("sourceA")), "width", 0) == 8


def _indices_by_size(draft: Draft, before: OpForm) -> None:
    """The same 32 bits, whose type now tells how many sets of indices they hold for a matrix of this size."""
    types = {(True, 2048): I32, (False, 512): _FOUR_INDEX_SETS}
    variant = _has_byte_sources(before), before.value("m") * before.value("k")
    draft.cast_operand("sparseIdx", types.get(variant, _TWO_INDEX_SETS))


def _indices_by_width(draft: Draft, before: OpForm) -> None:
    draft.cast_operand("sparseIdx", _TWO_INDEX_SETS if _has_byte_sources(before) else _FOUR_INDEX_SETS)


def _add_old_value(draft: Draft, before: OpForm) -> None:
    result = "res" if draft.name.startswith("rocdl") else "oldValue"
    draft.results = {result: before.operand_types[:1]}


def _drop_old_value(draft: Draft, _before: OpForm) -> None:
    if draft.results_are_used():
        raise NoEquivalentError("it has no result there, and this one's is used")
    draft.results, draft.result_names = {}, []


def _pad_descriptor(draft: Draft, _before: OpForm) -> None:
    draft.name = draft.name.removesuffix(".d2")
    for name, length in _LATER_GROUPS.items():
        if name not in draft.operands:
            type_ = VectorType((length,), I32)
            draft.operands[name] = [draft.add(f"zeros{length}", f"llvm.mlir.zero : {type_}", type_)]


def _drop_padding(draft: Draft, _before: OpForm) -> None:
    if draft.constant(draft.operands["dgroup4"][0]) == 0:
        del draft.operands["dgroup4"]


def _widen_record_count(draft: Draft, _before: OpForm) -> None:
    text, type_ = draft.operands["numRecords"][0]
    if isinstance(type_, IntegerType) and type_.width < 64:
        draft.operands["numRecords"] = [draft.add("records", f"llvm.zext {text} : {type_} to i64", I64)]


def _policy_as_scope(draft: Draft, _before: OpForm) -> None:
    policy = draft.attributes.pop("cachePolicy", a.IntegerAttr(I32, 0))
    if isinstance(policy, a.DialectAttr) and (enum := wrapped_enum(f"#{policy.name}", "2026-08")):
        policy = a.integer_attr(I32, enum.number(policy.value))
    draft.settled["scope"] = policy


def _negate_operands(draft: Draft, before: OpForm) -> None:
    for flag, name in (("signA", "a"), ("signB", "b")):
        if draft.attributes.pop(flag, None) is a.TRUE:
            text, type_ = draft.operands[name][0]
            draft.operands[name] = [draft.add("negated", f"llvm.fneg {text} : {type_}", type_)]


def _call_size_getter(draft: Draft, before: OpForm) -> None:
    """The call that MLIR 22 itself makes of the op."""
    _, level, _, axis = draft.name.split(".")
    getter, type_ = _SIZE_GETTERS[level], before.type("res")
    if not isinstance(type_, IntegerType) or type_.width > 64:
        raise NoEquivalentError(f"it becomes a call of @{getter}, which gives no {type_}")
    draft.declare(getter, "(i32) -> i64")
    index = draft.add_constant(a.IntegerAttr(I32, "xyz".index(axis)))
    promised = {}
    if isinstance(bounds := draft.attributes.pop("range", None), a.DialectAttr):
        lower, upper = (bounds[end] % 2 ** bounds["type"].width for end in ("lower", "upper"))
        wide = dict(bounds.parameters) | {"type": I64, "lower": lower, "upper": upper}
        promised["llvm.range"] = a.DialectAttr(bounds.name, tuple(wide.items()), bounds.syntax)
    if type_ is I64:
        draft.name, draft.operands, draft.results = "llvm.call", {"callee_operands": [index]}, {"result": [I64]}
        draft.settled |= {"callee": a.SymbolRefAttr((getter,)), "op_bundle_sizes": a.DenseArrayAttr(I32, ())}
        draft.settled |= {"res_attrs": a.ArrayAttr((a.dictionary_attr(promised),))} if promised else {}
    else:
        result = f"(i64 {a.dictionary_attr(promised)})" if promised else "i64"
        size = draft.add(f"{level}_{axis}", f"llvm.call @{getter}({index.text}) : (i32) -> {result}", I64)
        draft.name, draft.operands = "llvm.trunc", {"arg": [size]}


CHANGES: Table = {
    ("22", "2026-08"): {
        "amdgpu.sparse_mfma": _indices_by_size,
        "nvvm.tcgen05.ld nvvm.tcgen05.st": _retyped_register(I32, _ONE_REGISTER),
        "gpu.func": renamed_attribute("gpu.kernel", "kernel"),
        "nvgpu.rcp": _flag_approximation,
        "nvvm.barrier0": renamed_op("nvvm.barrier"),
        "nvvm.barrier": _split_off_reduction,
        "rocdl.flat.prefetch rocdl.global.prefetch": renamed_attribute("scope", "cachePolicy"),
        "rocdl.grid.dim.? rocdl.workgroup.dim.?": _call_size_getter,
        _ATOMICS: _add_old_value,
        _NO_OPERAND_SIGNS: _negate_operands,
        _TENSOR_COPIES: _pad_descriptor,
    },
    ("2026-08", "22"): {
        "amdgpu.sparse_mfma": _indices_by_width,
        "nvvm.tcgen05.ld nvvm.tcgen05.st": _retyped_register(_ONE_REGISTER, I32),
        "gpu.func": renamed_attribute("kernel", "gpu.kernel"),
        "nvgpu.rcp": _round_approximately,
        "nvvm.barrier": _guard_location,
        "nvvm.barrier.reduction": renamed_op("nvvm.barrier"),
        "nvvm.inline_ptx": _refuse_percent_signs,
        "rocdl.flat.prefetch rocdl.global.prefetch": _policy_as_scope,
        _ATOMICS: _drop_old_value,
        _TENSOR_COPIES: _drop_padding,
    },
    ("2026-11", "2026-08"): {"rocdl.make.buffer.rsrc": _widen_record_count},
}
