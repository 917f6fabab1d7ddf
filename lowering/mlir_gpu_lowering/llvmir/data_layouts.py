"""Finds a module's target triple and data layout strings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mlir_gpu_grammar.dialects.dlti.entries import entries_of
from mlir_gpu_grammar.dialects.llvm.data_layout import layout_fault
from mlir_gpu_grammar.ir import attributes as a
from mlir_gpu_grammar.ir.interned import quoted
from mlir_gpu_grammar.ir.llvm_types import PointerType
from mlir_gpu_grammar.ir.types import INDEX, FloatType, IntegerType, Type

from ..ir import LoweringError
from ..units import Unit

_NVPTX = "i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
_TARGET_LAYOUTS = {
    "nvptx64": f"e-p6:32:32-{_NVPTX}",
    "nvptx": f"e-p:32:32-p6:32:32-p7:32:32-{_NVPTX}",
    "amdgcn": (
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48"
        "-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
        "-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
    ),
}
_NUMBERS = {
    "dlti.program_memory_space": "P",
    "dlti.global_memory_space": "G",
    "dlti.alloca_memory_space": "A",
    "dlti.stack_alignment": "S",
}


def _text(unit: Unit, name: str) -> str:
    attribute = unit.attributes.get(name)
    return attribute.value if isinstance(attribute, a.StringAttr) else ""


def _target_triple(unit: Unit) -> str:
    targets = unit.attributes.get("targets")
    known = (
        (each for each in targets.value if isinstance(each, a.DialectAttr)) if isinstance(targets, a.ArrayAttr) else ()
    )
    return next((target["triple"] for target in known if target["triple"]), "")


def triple_of(unit: Unit) -> str:
    return _target_triple(unit) or _text(unit, "llvm.target_triple")


def target_layout(unit: Unit) -> str:
    """MLIR gives this to a `gpu.module` only after translating it, so it decides no alignment."""
    return _TARGET_LAYOUTS.get(_target_triple(unit).partition("-")[0], "")


def own_layout(unit: Unit) -> str:
    """The one that the module's ops are translated with."""
    if unit.module and unit.module.shape.opaque and re.search("data_layout|dl_spec", unit.module.text):
        raise LoweringError("its data layout cannot be read")
    text = _text(unit, "llvm.data_layout") if "llvm.data_layout" in unit.attributes else _from_entries(unit)
    if fault := layout_fault(text, unit.section.catalog.since("2026-08")):
        raise LoweringError(f"LLVM does not accept the data layout {quoted(text)}: {fault}")
    return text


def _from_entries(unit: Unit) -> str:
    """MLIR takes the first `#dlti.dl_spec` among a module's attributes, whatever its name."""
    specs = (each for _, each in sorted(unit.attributes.items()) if isinstance(each, a.DialectAttr))
    entries = next((entries_of(each) for each in specs if each.name == "dlti.dl_spec"), {})
    named = (part for key, value in entries.items() if isinstance(key, str) for part in _named_entry(key, value))
    typed = (_type_entry(key, value) for key, value in entries.items() if isinstance(key, Type) and key is not INDEX)
    return "-".join([*named, *typed])


def _named_entry(key: str, value: a.Attribute) -> Iterator[str]:
    match key, value:
        case "dlti.endianness", a.StringAttr():
            yield "e" if value.value == "little" else "E"
        case "dlti.mangling_mode", a.StringAttr():
            yield f"m:{value.value}"
        case "dlti.legal_int_widths", a.DenseArrayAttr():
            yield "n" + ":".join(map(str, value.value))
        case "dlti.function_pointer_alignment", a.DialectAttr():
            if value["alignment"]:
                yield f"F{'n' if value['function_dependent'] else 'i'}{value['alignment']}"
        case _, a.IntegerAttr() if key in _NUMBERS:
            if value.value:
                yield f"{_NUMBERS[key]}{value.value}"
        case _:
            raise LoweringError(f'an LLVM data layout cannot express "{key}" = {value}')


def _type_entry(type_: Type, value: a.Attribute) -> str:
    bits = value.elements if isinstance(value, a.DenseElementsAttr) else ()
    if isinstance(type_, PointerType) and bits:
        return f"p{type_.address_space}:" + ":".join(map(str, (*bits, bits[0])[:4]))
    is_integer = isinstance(type_, IntegerType) and not type_.signedness
    if bits and (is_integer or (isinstance(type_, FloatType) and type_.name[1:].isdigit())):
        return f"{type_}:" + ":".join(map(str, dict.fromkeys(bits)))
    raise LoweringError(f"an LLVM data layout cannot describe '{type_}'")
