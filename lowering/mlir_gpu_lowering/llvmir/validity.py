"""What MLIR's verifier allows of a symbol and LLVM's does not. One such symbol would spoil its whole module."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping

from mlir_gpu_grammar.ir.attributes import Attribute, DialectAttr, TypeAttr
from mlir_gpu_grammar.ir.llvm_types import (
    LABEL,
    METADATA,
    VALUELESS,
    VOID,
    ArrayType,
    LLVMFunctionType,
    PointerType,
    StructType,
    is_llvm_float,
    parts_of,
)
from mlir_gpu_grammar.ir.types import IntegerType, Type, VectorType
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError, Op
from .attributes import PARAMETER_ATTRIBUTES, calling_convention, known_parameter_attributes
from .context import ModuleContext
from .values import Constant, is_zero

_WITHOUT_RESULTS = ("amdgpu_kernel", "spir_kernel")
_FIXED_ARITY = (
    *_WITHOUT_RESULTS,
    *("amdgpu_vs", "amdgpu_hs", "amdgpu_gs", "amdgpu_cs"),
    *("fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device"),
)
_ON_THE_STACK = ("byval", "sret", "inalloca", "preallocated")
_ARGUMENTS_ONLY = ("dead_on_return", "dead_on_unwind", "elementtype", "writable")
_POINTERS_ONLY = (  # MLIR checks some of these, but not on a type that has yet to be converted
    *_ON_THE_STACK,
    *("align", "allocptr", "byref", "dead_on_return", "dead_on_unwind", "dereferenceable", "dereferenceable_or_null"),
    *("elementtype", "nest", "noalias", "nocapture", "nofreeobj", "nonnull", "readnone", "readonly", "writable"),
    "writeonly",
)
_EXCLUSIVE = (
    ("byval", "inalloca", "preallocated", "nest", "byref", "sret"),
    ("byval", "inalloca", "preallocated", "nest", "byref", "inreg"),
    ("readnone", "readonly", "writeonly"),
    ("readnone", "readonly", "writable"),
    ("inalloca", "readonly"),
    ("sret", "returned"),
    ("signext", "zeroext"),
    ("noinline", "alwaysinline"),
    ("optnone", "optsize"),
    ("optnone", "minsize"),
    ("hot", "cold"),
)

_DENORMAL_MODE = "(?:ieee|preserve-sign|positive-zero|dynamic)?"
_STRING_VALUES = {
    **dict.fromkeys(("denormal-fp-math", "denormal-fp-math-f32"), f"{_DENORMAL_MODE}(?:,{_DENORMAL_MODE})?"),
    **dict.fromkeys(("patchable-function-prefix", "patchable-function-entry", "warn-stack-size"), "[0-9]+"),
    "modular-format": "(?:[^,]*,){4}.*",
    "frame-pointer": "all|non-leaf|none|reserved|non-leaf-no-reserve",
}


def forbid(condition: object, what: str) -> None:
    if condition:
        raise LoweringError(f"LLVM does not allow {what}")


def _forbid_exclusive(names: Collection[str]) -> None:
    for group in _EXCLUSIVE:
        present = [f"'{name}'" for name in group if name in names]
        forbid(len(present) > 1, f"{' and '.join(present)} together")


def _is_opaque(type_: Type) -> bool:
    return isinstance(type_, StructType) and type_.opaque


def is_unsized(type_: Type) -> bool:
    if isinstance(type_, ArrayType | StructType):
        return _is_opaque(type_) or any(map(is_unsized, set(parts_of(type_))))
    return type_ in VALUELESS or isinstance(type_, LLVMFunctionType)


def check_value_type(type_: Type) -> None:
    forbid(_is_opaque(type_), "a value of an opaque struct")
    forbid(isinstance(type_, LLVMFunctionType), "a value of a function type")


def check_addressable(symbol: OpForm) -> None:
    forbid(symbol.name == "llvm.func" and symbol.value("sym_name").startswith("llvm."), "the address of an intrinsic")


def check_symbol(form: OpForm, defined: bool = True) -> None:
    linkage, visibility = form.value("linkage"), form.value("visibility_")
    forbid(linkage in ("private", "internal") and visibility, f"{linkage} linkage with {visibility} visibility")
    forbid(form.has("comdat") and (not defined or linkage == "available_externally"), "a declaration in a comdat")


def check_global(form: OpForm, value: Constant | None) -> None:
    forbid(bool(value) and is_unsized(form.value("global_type")), "the definition of a global that has no size")
    check_symbol(form, value is not None)
    if value:
        check_value_type(value.type)
    if form.value("linkage") == "common":
        forbid(not (value and is_zero(value)), "common linkage without a zero initializer")
        forbid(form.value("constant") or form.has("comdat"), "common linkage for a constant or in a comdat")


def check_symbol_type(name: str, type_: Type) -> None:
    """These spoil a declaration too."""
    forbid(isinstance(type_, VectorType) and type_.scalable, "a global that is a scalable vector")
    if isinstance(type_, LLVMFunctionType):
        forbid(isinstance(type_.result, LLVMFunctionType), "a function as a result")
        forbid(type_.result is LABEL or type_.result is METADATA, "a label or metadata as a result")
        for each in type_.inputs:
            forbid(each is VOID, "a void argument")
            forbid(each is LABEL, "a label as an argument")
            check_value_type(each)
        for each in () if name.startswith("llvm.") else (*type_.results, *type_.inputs):
            if each in VALUELESS:
                raise LoweringError(f"LLVM allows '{each}' only in the signature of an intrinsic")


def check_function(form: OpForm, defined: bool) -> None:
    check_symbol(form, defined)
    linkage = form.value("linkage")
    forbid(not defined and form.has("function_entry_count"), "an entry count on a declaration")
    forbid(defined and linkage in ("extern_weak", "appending"), f"a body with {linkage} linkage")
    forbid(defined and form.value("sym_name").startswith("llvm."), "a body for a name that starts with 'llvm.'")


def check_returns(function: Op) -> None:
    """MLIR does not check an `llvm.return` in another dialect's function."""
    wanted = function.form.value("function_type").result
    for last in (block.ops[-1] for block in function.regions[0].blocks):
        if last.name == "llvm.return" and (given := last.operands[0].type if last.operands else VOID) is not wanted:
            raise LoweringError(f"it returns '{given}', but its function's result is '{wanted}'", last.origin)


def check_function_attributes(attributes: Mapping[str, str], type_: LLVMFunctionType) -> None:
    """From each one's name to its text."""
    names = {name for name, text in attributes.items() if text[0] != '"'}
    _forbid_exclusive(names)
    forbid("optnone" in names and "noinline" not in names, "'optnone' without 'noinline'")
    for name in sorted(names - {"alignstack", "nofree", "preallocated"}):
        forbid(f"llvm.{name}" in PARAMETER_ATTRIBUTES, f"'{name}' on a whole function")
    for name, pattern in _STRING_VALUES.items():
        if text := attributes.get(name):
            forbid(not re.fullmatch(pattern, text.partition("=")[2].strip('"')), text)
    numbers = {name: [int(each) for each in re.findall(r"-?\d+", attributes[name])] for name in names}
    least, most = numbers.get("vscale_range", (1, 0))
    sound = least > 0 and least.bit_count() == 1 and (not most or (most >= least and most.bit_count() == 1))
    forbid(not sound, "a 'vscale_range' that does not go up from one power of two to another, or to 0")
    positions = numbers.get("allocsize", [])
    integers = {at for at, input_ in enumerate(type_.inputs) if isinstance(input_, IntegerType)}
    forbid(set(positions) - integers, "an 'allocsize' that names anything but integer arguments")
    forbid(len(set(positions)) < len(positions), "an 'allocsize' that names one argument twice")


def check_signature(module: ModuleContext, form: OpForm) -> None:
    convention, type_ = calling_convention(module, form), form.value("function_type")
    forbid(convention in _WITHOUT_RESULTS and type_.result is not VOID, f"a result with the convention {convention}")
    forbid(convention in _FIXED_ARITY and type_.variadic, f"variadic arguments with the convention {convention}")
    for each in form.value("res_attrs") or ():
        _check_parameter(attributes := known_parameter_attributes(module, each), type_.result)
        for name in attributes:
            forbid(name in _ARGUMENTS_ONLY, f"'llvm.{name}' on a result")
    parameters = [known_parameter_attributes(module, each) for each in form.value("arg_attrs") or ()]
    for position, (attributes, input_) in enumerate(zip(parameters, type_.inputs, strict=False)):
        _check_parameter(attributes, input_)
        _check_position(form, attributes, position)
        for name, value in attributes.items():
            if name in ("byval", "byref", "inalloca", "preallocated") and isinstance(value, TypeAttr):
                forbid(module.layout.size(value.value) >= 2**32, f"'llvm.{name}' of 4 GiB or more")
        for name in attributes if convention == "amdgpu_kernel" else ():
            on_stack = name in _ON_THE_STACK or (name == "byref" and input_ is PointerType(module.layout.alloca_space))
            forbid(on_stack, f"'llvm.{name}' on an AMD kernel, whose arguments are not on the stack")
    for name in ("sret", "nest", "returned"):
        forbid(sum(name in each for each in parameters) > 1, f"'llvm.{name}' on several arguments")


def check_call_parameters(module: ModuleContext, form: OpForm, name: str, types: Iterable[Type]) -> None:
    """`name` is `arg_attrs` or `res_attrs`."""
    for each, type_ in zip(form.value(name) or (), types, strict=False):
        _check_parameter(known_parameter_attributes(module, each), type_)


def _check_position(form: OpForm, names: Collection[str], position: int) -> None:
    type_ = form.value("function_type")
    input_, is_intrinsic = type_.inputs[position], form.value("sym_name").startswith("llvm.")
    forbid("sret" in names and (position > 1 or type_.results), "'llvm.sret' past the second argument or with a result")
    forbid("inalloca" in names and position < len(type_.inputs) - 1, "'llvm.inalloca' before the last argument")
    forbid("elementtype" in names and not is_intrinsic, "'llvm.elementtype' except on an intrinsic")
    both_vectors = isinstance(input_, VectorType) and isinstance(type_.result, VectorType)
    forbid("returned" in names and input_ is not type_.result and not both_vectors, f"'llvm.returned' on '{input_}'")


def _check_parameter(attributes: Mapping[str, Attribute], type_: Type) -> None:
    _forbid_exclusive(attributes)
    scalar = type_.element if isinstance(type_, VectorType) else type_
    for name, value in attributes.items():
        misfits = (
            name in _POINTERS_ONLY and not isinstance(scalar if name == "align" else type_, PointerType),
            name in ("allocalign", "signext", "zeroext") and not isinstance(type_, IntegerType),
            name == "range" and not (isinstance(value, DialectAttr) and value["type"] is scalar),
            name == "nofpclass" and not (is_llvm_float(scalar) or isinstance(type_, ArrayType | StructType)),
            name != "elementtype" and isinstance(value, TypeAttr) and is_unsized(value.value),
        )
        forbid(any(misfits), f"this 'llvm.{name}' on '{type_}'")
