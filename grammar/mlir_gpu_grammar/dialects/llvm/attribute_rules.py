"""Rules for the parameters of the LLVM dialect's attributes, other than debug information."""

from __future__ import annotations

from ...catalog.predicates import isa
from ...hooks import rule, value_rule
from ...ir.attributes import ArrayAttr, Attribute, DialectAttr, DistinctAttr, StringAttr
from ...problems import Code
from ...syntax.cursor import Cursor
from ...syntax.shape import Shape

# Other dialects' attributes that are module flags, with their keys, and those that stand for an integer in one.
_DIALECT_FLAGS = {
    "rocdl.buffer_oob_mode_flag": "amdgpu.buffer.oob.mode",
    "rocdl.tbuffer_oob_mode_flag": "amdgpu.tbuffer.oob.mode",
}
_INTEGER_LIKE = ("#rocdl.buffer_oob_mode",)


@value_rule("#llvm.alias_scope")
def _scope_id(scope: DialectAttr, cursor: Cursor) -> None:
    if not isinstance(scope["id"], StringAttr | DistinctAttr):
        raise cursor.error("id of an alias scope must be a StringAttr or a DistrinctAttr")  # sic


@value_rule("#llvm.target_features")
def _features(features: DialectAttr, cursor: Cursor) -> None:
    for feature in (each.value for each in features.value):
        if not feature:
            raise cursor.error("target features can not be null or empty")
        if feature[0] not in "+-":
            raise cursor.error("target features must start with '+' or '-'")
        if "," in feature:
            raise cursor.error("target features can not contain ','")


def _is_array_of(value: Attribute, kind: str) -> bool:
    return isinstance(value, ArrayAttr) and all(isa(element, kind) for element in value.value)


@value_rule("#llvm.mlir.module_flag")
def _flag_value(flag: DialectAttr, cursor: Cursor) -> None:
    key, value = flag["key"], flag["value"]
    if key.value == "CG Profile":
        if not _is_array_of(value, "#llvm.cgprofile_entry"):
            raise cursor.error("'CG Profile' key expects an array of '#llvm.cgprofile_entry'")
    elif key.value == "ProfileSummary":
        if not isa(value, "#llvm.profile_summary"):
            raise cursor.error("'ProfileSummary' key expects a '#llvm.profile_summary' attribute")
    elif not isa(value, "#integer", "#string"):
        later = cursor.environment.since("2026-08")
        if not later or not (isa(value, *_INTEGER_LIKE) or (_is_array_of(value, "#string") and value.value)):
            kinds = (
                "integer, integer-like dialect attributes, string, and string-array" if later else "integer and string"
            )
            raise cursor.error(f"only {kinds} values are currently supported for unknown key '{key}'")


@rule("llvm.module_flags")
def _flags(op: Shape) -> None:
    keys = set()
    for flag in op.value("flags"):
        if not isa(flag, "#llvm.mlir.module_flag", *(f"#{name}" for name in _DIALECT_FLAGS)):
            raise op.error("expected a module flag attribute", Code.ATTRIBUTE, "flags")
        key = _DIALECT_FLAGS.get(flag.name) or flag["key"].value
        if flag["behavior"] == "require":
            continue
        if key in keys and op.since("2026-08"):
            message = f"expected module flag key '{key}' to be unique for non-require flags"
            raise op.error(message, Code.ATTRIBUTE, "flags")
        keys.add(key)


@value_rule("#llvm.md_addrspacecast")
def _cast_operand(cast: DialectAttr, cursor: Cursor) -> None:
    if not isa(cast["arg"], "#llvm.md_global_value", "#llvm.md_null", "#llvm.md_addrspacecast"):
        raise cursor.error(
            f"expected #llvm.md_global_value, #llvm.md_null, or #llvm.md_addrspacecast operand, but got {cast['arg']}"
        )


@value_rule("#llvm.func_metadata")
def _metadata_name(entry: DialectAttr, cursor: Cursor) -> None:
    if not (name := entry["metadataName"].value):
        raise cursor.error("function_metadata entry name must not be empty")
    if name in ("dbg", "prof"):
        raise cursor.error(f"reserved function_metadata entry '{name}' is not supported by the generic carrier")


@value_rule("#llvm.memprof_mib")
def _call_stack(block: DialectAttr, cursor: Cursor) -> None:
    if not block["call_stack"]:
        raise cursor.error("call stack of a memprof MemInfoBlock must not be empty")
