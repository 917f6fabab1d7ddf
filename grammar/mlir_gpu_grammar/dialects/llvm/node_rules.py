"""What the nodes of debug information, alias analysis and loop metadata may refer to."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import value_rule
from ...ir.attributes import Attribute, DialectAttr, DistinctAttr
from ...syntax.cursor import Cursor


def _debug_nodes(names: str) -> tuple[str, ...]:
    return tuple(f"#llvm.di_{name}" for name in names.split())


_TYPES = _debug_nodes("null_type basic_type composite_type derived_type string_type subroutine_type")
_SCOPES = _debug_nodes(
    "common_block compile_unit composite_type derived_type file lexical_block lexical_block_file module namespace "
    "subprogram"
)
_VARIABLES = _debug_nodes("global_variable local_variable")
_NODES = (*_TYPES, *_SCOPES, *_VARIABLES, *_debug_nodes("annotation imported_entity label subrange generic_subrange"))

# A parameter's name means the same in every node that has it.
_KINDS = {
    "scope": _SCOPES,
    "stringLength": _VARIABLES,
    "typeDesc": ("#llvm.tbaa_root", "#llvm.tbaa_type_desc"),
    "partial_profile_ratio": ("#float",),
    **dict.fromkeys(("hint", "element_type"), ("#type",)),
    **dict.fromkeys(("type", "types", "baseType", "charType"), _TYPES),
    **dict.fromkeys(("elements", "entity", "annotations", "importedEntities"), _NODES),
}
# The prefix of each DWARF constant, and what MLIR calls it.
_DWARF = {
    "tag": ("DW_TAG_", "tag"),
    "encoding": ("DW_ATE_", "encoding"),
    "callingConvention": ("DW_CC_", "calling convention"),
    "sourceLanguage": ("DW_LANG_", "language"),
    "language": ("DW_LANG_", "language"),
    "opcode": ("DW_OP_", "operation encoding"),
}


@value_rule(
    *_NODES,
    *_debug_nodes("expression_elem source_language_name"),
    *(f"#llvm.{name}" for name in ("access_group", "loop_annotation", "tbaa_member", "profile_summary")),
    *("#llvm.vec_type_hint", "#llvm.mlir.workgroup_attribution"),
)
def _parameter_kinds(node: DialectAttr, cursor: Cursor) -> None:
    for name, value in node.parameters:
        if isinstance(value, str) and name in _DWARF and not value.startswith(_DWARF[name][0]):
            raise cursor.error(f"invalid debug info debug info {_DWARF[name][1]} name: {value}")
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, Attribute) and not _fits(name, part):
                raise cursor.error(f"invalid kind of attribute specified for '{name}'")


def _fits(parameter: str, value: Attribute) -> bool:
    if parameter in _DWARF:
        return parameter == "sourceLanguage" and isa(value, "#llvm.di_source_language_name")
    if parameter in ("id", "recId"):
        return isinstance(value, DistinctAttr)
    if parameter in ("startLoc", "endLoc"):
        return value.text.startswith("loc(fused")
    return parameter not in _KINDS or isa(value, *_KINDS[parameter])


@value_rule("#llvm.di_derived_type")
def _extra_data(node: DialectAttr, cursor: Cursor) -> None:
    if not (extra := node["extraData"]) or isa(extra, *_NODES):
        return
    if not cursor.environment.since("2026-08"):
        raise cursor.error("invalid kind of attribute specified for 'extraData'")
    if not isa(extra, "#integer"):
        raise cursor.error("extraData must be a DINodeAttr or an IntegerAttr")


@value_rule("#llvm.di_compile_unit")
def _has_a_language(unit: DialectAttr, cursor: Cursor) -> None:
    if not unit["sourceLanguage"] and not unit["isRecSelf"] and cursor.environment.since("2026-11"):
        raise cursor.error("sourceLanguage must be set")


@value_rule("#llvm.di_source_language_name")
def _one_way_to_name_a_language(source: DialectAttr, cursor: Cursor) -> None:
    if bool(source["language"]) == bool(source["name"]):
        raise cursor.error("expected exactly one of language or name")
    if bool(source["name"]) != (source["version"] is not None):
        raise cursor.error("DW_LNAME requires a version" if source["name"] else "DW_LANG cannot have a version")
