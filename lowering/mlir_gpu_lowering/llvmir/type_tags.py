"""LLVM's rules for the tags of type-based alias analysis, which MLIR does not check."""

from __future__ import annotations

from mlir_gpu_grammar.ir.attributes import DialectAttr

from .validity import forbid


def check_type_tag(tag: DialectAttr) -> None:
    access, type_, offset = tag["access_type"], tag["base_type"], tag["offset"] % 2**64
    forbid(not _is_scalar(access), "a TBAA access type that is not a scalar: one with a single member, at offset 0")
    reached = False
    while members := _members(type_):
        starts = [start for _, start in members]
        forbid(starts != sorted(starts), "a TBAA type whose members' offsets go down")
        astray = offset < starts[0] or (offset and _is_scalar(type_))
        forbid(astray, "a TBAA tag whose offset is not that of a member")
        reached |= type_ is access
        type_, offset = next((member, offset - start) for member, start in reversed(members) if start <= offset)
    forbid(not reached, "a TBAA tag whose base type does not have its access type at that offset")


def _members(type_: DialectAttr) -> list[tuple[DialectAttr, int]]:
    listed = () if type_.name == "llvm.tbaa_root" else type_["members"] or ()
    return [(member["typeDesc"], member["offset"] % 2**64) for member in listed]


def _is_scalar(type_: DialectAttr) -> bool:
    match _members(type_):
        case [(parent, 0)]:
            return not _members(parent) or _is_scalar(parent)
    return False
