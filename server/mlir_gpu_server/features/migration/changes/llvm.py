"""Changes to the ops of the LLVM dialect, and to the attributes that `func.func` hands on to it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from mlir_gpu_grammar.catalog import catalog
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.llvm_types import ArrayType
from mlir_gpu_grammar.ir.types import I32, I64, IndexType, IntegerType, VectorType
from mlir_gpu_grammar.syntax.form import OpForm

from ..draft import Draft
from ..values import NoEquivalentError, built
from .table import Table

_SYMBOLS = "llvm.mlir.global llvm.mlir.alias"
_GENERAL_DYNAMIC = a.IntegerAttr(I64, 1)  # the TLS mode that a plain `thread_local` means
_DENORMAL_MODES = {
    "ieee": "ieee",
    "preserve-sign": "preservesign",
    "positive-zero": "positivezero",
    "dynamic": "dynamic",
}
_DENORMAL_ATTRIBUTES = {"default": "denormal_fp_math", "float": "denormal_fp_math_f32"}
# Function attributes that some version lacks, with LLVM's names for them, which `passthrough` takes in all.
_ONLY_IN_22 = {name: name.replace("_", "-") for name in ("no_infs_fp_math", "no_nans_fp_math")}
_SINCE_AUGUST = {
    **{name: name for name in ("noreturn", "returns_twice", "hot", "cold", "noduplicate", "nocallback")},
    **{name: name for name in ("optsize", "minsize", "no_caller_saved_registers")},
    **{name: name.replace("_", "-") for name in ("modular_format", "save_reg_params", "zero_call_used_regs")},
}
_SINCE_NOVEMBER = {
    name: name.replace("_", "-")
    for name in ("uniform_work_group_size", "disable_tail_calls", "sample_profile_suffix_elision_policy")
}


def _pass_through(draft: Draft, names: dict[str, str]) -> None:
    entries: list[a.Attribute] = []
    for name in (name for name in names if name in draft.attributes):
        key, value = a.string_attr(names[name]), draft.attributes.pop(name)
        text = value if isinstance(value, a.StringAttr) else a.string_attr(value.text)
        entries.append(key if value is a.UNIT else a.ArrayAttr((key, text)))
    if entries:
        written: Any = draft.attributes.get("passthrough", a.ArrayAttr(()))
        draft.attributes["passthrough"] = a.ArrayAttr((*written.value, *entries))


def _function_for_august(draft: Draft, before: OpForm) -> None:
    _pass_through(draft, _ONLY_IN_22)
    if draft.attributes.pop("function_entry_count", None):
        count = {"entry_count": before.value("function_entry_count") % 2**64}
        draft.settled["function_entry_count"] = built("#llvm.function_entry_count", count, "2026-08")
    written, modes = "ieee", {}
    for kind, name in _DENORMAL_ATTRIBUTES.items():  # the mode for f32 is by default that of all floats
        written = before.value(name) or written
        output, _, input_ = written.partition(",")
        for side, mode in (("output", output), ("input", input_ or output)):
            if mode not in _DENORMAL_MODES:
                raise NoEquivalentError(f"'{mode}' is not a denormal mode")
            modes[f"{kind}_{side}_mode"] = _DENORMAL_MODES[mode]
        if draft.attributes.pop(name, None):
            draft.settled["denormal_fpenv"] = a.UNIT
    if "denormal_fpenv" in draft.settled:
        draft.settled["denormal_fpenv"] = built("#llvm.denormal_fpenv", modes, "2026-08")


def _function_for_22(draft: Draft, _before: OpForm) -> None:
    _pass_through(draft, _SINCE_AUGUST)
    if isinstance(count := draft.attributes.pop("function_entry_count", None), a.DialectAttr):
        if count["imports"] or count["count_type"] != "real":
            raise NoEquivalentError("'function_entry_count' is a plain count there")
        draft.settled["function_entry_count"] = a.integer_attr(I64, count["entry_count"])
    if isinstance(modes := draft.attributes.pop("denormal_fpenv", None), a.DialectAttr):
        spellings, implied = {keyword: text for text, keyword in _DENORMAL_MODES.items()}, "ieee,ieee"
        for kind, name in _DENORMAL_ATTRIBUTES.items():
            text = ",".join(spellings[modes[f"{kind}_{side}_mode"]] for side in ("output", "input"))
            draft.settled |= {name: a.string_attr(text)} if text != implied else {}
            implied = text


def _function_from_november(draft: Draft, _before: OpForm) -> None:
    _pass_through(draft, _SINCE_NOVEMBER)


def _rename_handed_on(draft: Draft, before: OpForm, old_prefix: str, new_prefix: str) -> None:
    """From 2026-08, `func.func` hands an attribute on to `llvm.func` only if it is written with `llvm.` before it."""
    early, late = (catalog(version).op("llvm.func") for version in ("22", "2026-08"))
    assert early
    assert late
    assert before.spec
    for name, declared in early.attributes.items():
        alike = name in late.attributes and late.attributes[name].constraint is declared.constraint
        if alike and name not in ("linkage", *before.spec.attributes) and old_prefix + name in draft.attributes:
            draft.attributes[new_prefix + name] = draft.attributes.pop(old_prefix + name)


def _name_tls_mode(draft: Draft, _before: OpForm) -> None:
    if draft.attributes.pop("thread_local_", None):
        draft.settled["tls_mode"] = _GENERAL_DYNAMIC


def _flag_thread_local(draft: Draft, _before: OpForm) -> None:
    if draft.attributes.get("tls_mode") is _GENERAL_DYNAMIC:
        del draft.attributes["tls_mode"]
        draft.settled["thread_local_"] = a.UNIT


def _give_value_its_type(draft: Draft, before: OpForm) -> None:
    """Earlier versions extend or truncate an integer to the result's type."""
    element = before.type("res")
    while isinstance(element, ArrayType | VectorType):
        element = element.element
    match draft.attributes["value"] if isinstance(element, IntegerType) else None:
        case a.IntegerAttr(value=number):
            draft.attributes["value"] = a.integer_attr(element, number)
        case a.DenseElementsAttr(shaped, numbers) if isinstance(shaped.element, IntegerType | IndexType):
            retyped = replace(shaped, element=element)
            draft.attributes["value"] = a.dense_attr(retyped, [a.wrapped(element, number) for number in numbers])


def _splat_exponent(draft: Draft, before: OpForm) -> None:
    (text, element), value = draft.operands["power"][0], before.type("val")
    if isinstance(value, VectorType) and not isinstance(element, VectorType):
        type_ = replace(value, element=element)
        poison = draft.add("poison", f"llvm.mlir.poison : {type_}", type_).text
        zero = draft.add_constant(a.IntegerAttr(I32, 0)).text
        first = draft.add("first", f"llvm.insertelement {text}, {poison}[{zero} : i32] : {type_}", type_).text
        splat = f"llvm.shufflevector {first}, {poison} {[0] * value.element_count} : {type_}"
        draft.operands["power"] = [draft.add("splat", splat, type_)]


def _drop_predication(draft: Draft, _before: OpForm) -> None:
    """These ops cannot trap and leave their disabled lanes poison, so the plain op may stand for them."""
    later = catalog("2026-11")
    if not later.op(draft.name):
        stem = draft.name.rpartition(".")[2]
        draft.name = f"llvm.{stem}" if later.op(f"llvm.{stem}") else f"llvm.intr.{stem}"
        plain = later.op(draft.name)
        assert plain
        draft.operands = dict(zip(plain.operands, draft.operands.values(), strict=False))


CHANGES: Table = {
    ("22", "2026-08"): {
        "func.func": lambda draft, before: _rename_handed_on(draft, before, "", "llvm."),
        "llvm.func": _function_for_august,
        _SYMBOLS: _name_tls_mode,
    },
    ("2026-08", "22"): {
        "func.func": lambda draft, before: _rename_handed_on(draft, before, "llvm.", ""),
        "llvm.func": _function_for_22,
        _SYMBOLS: _flag_thread_local,
    },
    ("2026-08", "2026-11"): {
        "llvm.intr.ldexp": _splat_exponent,
        "llvm.intr.vp.*": _drop_predication,
        "llvm.mlir.constant": _give_value_its_type,
    },
    ("2026-11", "2026-08"): {"llvm.func": _function_from_november},
}
