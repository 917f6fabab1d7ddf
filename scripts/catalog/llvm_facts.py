"""What the lowering needs to know of LLVM itself: its intrinsics' signatures and the order of its attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .records import Record, Records

_SCALARS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double", "f80": "x86_fp80", "f128": "fp128"}
_ATTRIBUTE_KINDS = ("EnumAttr", "TypeAttr", "IntAttr", "ConstantRangeAttr", "ConstantRangeListAttr")
_OVERLOADS = {"iAny": "any:integer", "fAny": "any:float", "vAny": "any:vector", "pAny": "any:pointer"}
_TARGETS = ("", "nvvm", "amdgcn")


def intrinsic_name(record: Record) -> str:
    return str(record.LLVMName or "llvm." + record.record_name[4:].replace("_", "."))


def signatures(records: Records) -> dict[str, str]:
    """As `result;result <- parameter;parameter`, in the notation of `llvmir/facts.py`."""
    return {
        intrinsic_name(record): f"{';'.join(map(_type, record.RetTypes))} <- {';'.join(_parameters(record))}"
        for record in records.of_class("Intrinsic")
        if record.TargetPrefix in _TARGETS
    }


def _parameters(intrinsic: Record) -> Iterator[str]:
    constants = {each.ArgNo for each in intrinsic.IntrProperties if each.is_a("ImmArg")}
    ranges = {each.ArgNo: f"{each.Lower}..{each.Upper}" for each in intrinsic.IntrProperties if each.is_a("Range")}
    for number, type_ in enumerate(intrinsic.ParamTypes, 1):
        yield _type(type_) + f"!{ranges.get(number, '')}" * (number in constants)


def attribute_ranks(records: Records) -> dict[str, int]:
    ordered = [r for kind in _ATTRIBUTE_KINDS for r in sorted(records.of_class(kind), key=lambda r: r.record_name)]
    return {record.AttrString: rank for rank, record in enumerate(ordered)}


def _type(record: Record) -> str:
    if record.is_a("LLVMAnyType", "LLVMVectorOfAnyPointersToElt"):
        return _OVERLOADS.get(record.VT.record_name, "any")
    if record.classes[-1] == "LLVMMatchType":
        return f"_:{record.Number}"
    if record.is_a("LLVMQualPointerType"):
        return f"ptr addrspace({record.Sig[1]})" if len(record.Sig) > 1 else "ptr"
    if record.record_name == "llvm_vararg_ty":
        return "..."
    simple = re.fullmatch(r"(?:v(\d+))?(i\d+|b?f\d+)", record.VT.record_name)
    if not simple:
        return "_"
    scalar = _SCALARS.get(simple[2], simple[2])
    return f"<{simple[1]} x {scalar}>" if simple[1] else scalar
