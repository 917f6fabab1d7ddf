"""Metadata that the file spells out, and the module's named metadata: flags, linker options and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import quoted
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import F64, IntegerType
from mlir_gpu_grammar.syntax.form import OpForm

from ..ir import LoweringError
from .context import ModuleContext
from .types import identifier, metadata_name, spell
from .validity import check_addressable
from .values import Constant, Number, from_attribute, i32, i64, zero

_MODULE_STRINGS = {
    "llvm.ident": "llvm.ident",
    "llvm.commandline": "llvm.commandline",
    "llvm.dependent_libraries": "llvm.dependent-libraries",
}
_CHIP_MODES = {"rocdl.sramecc": "amdgpu.sramecc", "rocdl.xnack": "amdgpu.xnack"}
_BOUNDS_FLAGS = {f"rocdl.{kind}_oob_mode_flag": f"amdgpu.{kind}.oob.mode" for kind in ("buffer", "tbuffer")}
_PROFILE_COUNTS = (
    *("total_count", "max_count", "max_internal_count", "max_function_count", "num_counts", "num_functions"),
    "is_partial_profile",
)


def metadata_string(text: str) -> str:
    return "!" + quoted(text)


def address_of(module: ModuleContext, name: str) -> Constant:
    module.require_symbol(name)
    check_addressable(module.symbols[name].form)
    return Constant(PointerType(module.address_spaces[name]), identifier("@", name))


def metadata_operand(module: ModuleContext, attribute: a.Attribute) -> str:
    """Of an `#llvm.md_*` attribute."""
    match attribute:
        case a.DialectAttr("llvm.md_string"):
            return metadata_string(attribute.value.value)
        case a.DialectAttr("llvm.md_node"):
            return module.node(*(metadata_operand(module, each) for each in attribute["operands"] or ()))
    return str(_constant(module, attribute))


def _constant(module: ModuleContext, attribute: a.Attribute) -> Constant:
    match attribute:
        case a.DialectAttr("llvm.md_const", value=a.IntegerAttr() as number) if isinstance(number.type, IntegerType):
            return Number(number.type, number.value)
        case a.DialectAttr("llvm.md_global_value"):
            return address_of(module, attribute.value.value)
        case a.DialectAttr("llvm.md_null"):
            return zero(PointerType(attribute["addressSpace"]))
        case a.DialectAttr("llvm.md_addrspacecast"):
            pointer, type_ = _constant(module, attribute["arg"]), PointerType(attribute["addressSpace"])
            if pointer.type is type_ or not isinstance(pointer.type, PointerType):
                raise LoweringError(f"{attribute} must cast a pointer to another address space")
            return Constant(type_, f"addrspacecast ({pointer} to {spell(type_)})")
    raise LoweringError(f"LLVM has no metadata for {attribute}")


def add_module_attributes(module: ModuleContext) -> None:
    attributes = module.unit.attributes
    for name, key in _CHIP_MODES.items():
        if isinstance(mode := attributes.get(name), a.IntegerAttr) and module.catalog.since("2026-11"):
            _add_flag(module, "error", key, i32(bool(mode.value)))
    for name, spelled in _MODULE_STRINGS.items():
        value = attributes.get(name)
        for text in value.value if isinstance(value, a.ArrayAttr) else (value,):
            if isinstance(text, a.StringAttr):
                module.named_metadata[spelled].append(module.node(metadata_string(text.value)))


def add_named_metadata(module: ModuleContext, form: OpForm) -> None:
    metadata_name(name := form.value("metadata_name"))
    nodes = [metadata_operand(module, node) for node in form.value("nodes")]
    module.named_metadata[name] += nodes


def add_linker_options(module: ModuleContext, form: OpForm) -> None:
    options = (metadata_string(option.value) for option in form.value("options"))
    module.named_metadata["llvm.linker.options"].append(module.node(*options))


def add_module_flags(module: ModuleContext, form: OpForm) -> None:
    for flag in form.value("flags"):
        if flag.name in _BOUNDS_FLAGS:
            _add_flag(module, "max", _BOUNDS_FLAGS[flag.name], _flag_value(module, flag))
        else:
            _add_flag(module, flag["behavior"], flag["key"].value, _flag_value(module, flag["value"]))


def _add_flag(module: ModuleContext, behavior: str, key: str, value: object) -> None:
    if key in module.flag_keys:
        raise LoweringError(f'the module flag "{key}" is set twice')
    is_number, is_node = isinstance(value, Number), re.fullmatch(r"!\d+", str(value))
    if (
        behavior == "require"
        or (behavior in ("min", "max") and not is_number)
        or ("append" in behavior and not is_node)
    ):
        raise LoweringError(f"LLVM does not allow the value of the module flag \"{key}\" with '{behavior}'")
    module.flag_keys.add(key)
    number = module.catalog.enum("llvm.ModFlagBehavior").cases[behavior]
    module.named_metadata["llvm.module.flags"].append(module.node(i32(number), metadata_string(key), value))


def _flag_value(module: ModuleContext, value: a.Attribute) -> object:
    match value:
        case a.StringAttr():
            return metadata_string(value.value)
        case a.IntegerAttr():
            return i32(value.value)
        case a.ArrayAttr() if value.value and isinstance(value.value[0], a.StringAttr):
            return module.node(*(_flag_value(module, each) for each in value.value))
        case a.ArrayAttr():
            return module.distinct_node(value, lambda _: [_flag_value(module, each) for each in value.value])
        case a.DialectAttr("llvm.cgprofile_entry"):
            ends = (value[end] and value[end].value for end in ("from", "to"))
            functions = (address_of(module, name) if name in module.symbols else "null" for name in ends)
            return module.node(*functions, i64(value["count"]))
        case a.DialectAttr("llvm.profile_summary"):
            return module.node(*(module.node(metadata_string(key), part) for key, part in _profile(module, value)))
        case a.DialectAttr(name) if "oob_mode" in name:
            return i32(module.catalog.enum("rocdl.BufferOOBMode").cases[value.value])
    raise LoweringError(f"a module flag cannot have the value {value}")


def _profile(module: ModuleContext, summary: a.DialectAttr) -> Iterator[tuple[str, object]]:
    yield "ProfileFormat", metadata_string(summary["format"])
    for name in _PROFILE_COUNTS:
        if summary[name] is not None:
            yield name.title().replace("_", ""), i64(summary[name])
    if summary["partial_profile_ratio"]:
        yield "PartialProfileRatio", from_attribute(F64, summary["partial_profile_ratio"])
    rows = (module.node(*(i64(count) for _, count in row.parameters)) for row in summary["detailed_summary"])
    yield "DetailedSummary", module.node(*rows)
