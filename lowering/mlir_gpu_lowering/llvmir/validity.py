"""What MLIR's verifier allows of a symbol and LLVM's does not. One such symbol would spoil its whole module."""

from __future__ import annotations

from mlir_gpu_grammar.ir.llvm_types import VOID
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError
from .attributes import calling_convention
from .context import ModuleContext
from .values import Constant, is_zero

_WITHOUT_RESULTS = ("amdgpu_kernel", "spir_kernel")
_FIXED_ARITY = (
    *_WITHOUT_RESULTS,
    *("amdgpu_vs", "amdgpu_hs", "amdgpu_gs", "amdgpu_cs"),
    *("fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device"),
)


def _forbid(condition: object, what: str) -> None:
    if condition:
        raise LoweringError(f"LLVM does not allow {what}")


def check_symbol(form: OpForm, defined: bool = True) -> None:
    linkage = form.value("linkage")
    _forbid(
        linkage in ("private", "internal") and form.value("visibility_"),
        f"{linkage} linkage with {form.value('visibility_')} visibility",
    )
    _forbid(form.has("comdat") and (not defined or linkage == "available_externally"), "a declaration in a comdat")


def check_function(module: ModuleContext, form: OpForm, defined: bool) -> None:
    check_symbol(form, defined)
    convention, type_ = calling_convention(module, form), form.value("function_type")
    _forbid(convention in _WITHOUT_RESULTS and type_.result is not VOID, f"a result with the convention {convention}")
    _forbid(convention in _FIXED_ARITY and type_.variadic, f"variadic arguments with the convention {convention}")
    for attributes in (form.value("arg_attrs") or ()) if convention == "amdgpu_kernel" else ():
        for name in ("llvm.byval", "llvm.sret", "llvm.inalloca", "llvm.preallocated"):
            _forbid(name in attributes.value, f"'{name}' on an argument of an AMD kernel")
    _forbid(not defined and form.has("function_entry_count"), "an entry count on a declaration")
    _forbid(
        defined and form.value("linkage") in ("extern_weak", "appending"),
        f"a body with {form.value('linkage')} linkage",
    )
    _forbid(defined and form.value("sym_name").startswith("llvm."), "a body for a name that starts with 'llvm.'")


def check_global(form: OpForm, value: Constant | None) -> None:
    check_symbol(form, value is not None)
    if form.value("linkage") == "common":
        _forbid(not (value and is_zero(value)), "common linkage without a zero initializer")
        _forbid(form.value("constant") or form.has("comdat"), "common linkage for a constant or in a comdat")
