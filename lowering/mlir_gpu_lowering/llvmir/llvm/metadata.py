"""Aliasing facts, branch weights and the other attributes that become metadata."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mlir_gpu_grammar.ir.attributes import ArrayAttr, Attribute, DialectAttr, StringAttr
from mlir_gpu_grammar.ir.llvm_types import METADATA

from ...ir import LoweringError, Op
from ..attachments import Attachment, attaches
from ..builder import Builder, translates
from ..context import ModuleContext
from ..metadata import metadata_string
from ..type_tags import check_type_tag
from ..values import Number, Val, i32, i64

_EMPTY_NODES = {
    "invariant": "invariant.load",
    "invariantGroup": "invariant.group",
    "noundef": "noundef",
    "ignore_denormal_mode": "atomic.ignore.denormal.mode",
}


@attaches(*_EMPTY_NODES)
def _flag(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    if op.form.value(name) and op.name.startswith("llvm."):
        yield _EMPTY_NODES[name], builder.module.node()


@attaches("nontemporal")
def _nontemporal(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    if op.form.value(name) and op.name.startswith("llvm."):
        yield "nontemporal", builder.module.node(i32(1))


@attaches("range")
def _range(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    if op.name == "llvm.load":  # on a call, it is an attribute of the result
        bounds = op.form.value(name)
        yield "range", builder.module.node(*(Number(bounds["type"], bounds[end]) for end in ("lower", "upper")))


@attaches("dereferenceable")
def _dereferenceable(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    fact = op.form.value(name)
    yield "dereferenceable" + "_or_null" * bool(fact["mayBeNull"]), builder.module.node(i64(fact["bytes"]))


@attaches("branch_weights")
def _weights(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    if weights := op.form.value(name):
        yield "prof", builder.module.node(metadata_string("branch_weights"), *map(i32, weights))


@attaches("access_groups")
def _access_groups(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    if groups := [builder.module.distinct_node(group) for group in op.form.value(name)]:
        yield "llvm.access.group", builder.module.node(*groups) if len(groups) > 1 else groups[0]


@attaches("alias_scopes", "noalias_scopes")
def _alias_scopes(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    if scopes := op.form.value(name):
        yield "alias.scope" if name == "alias_scopes" else "noalias", _scope_list(builder.module, scopes)


def _scope_list(module: ModuleContext, scopes: Sequence[DialectAttr]) -> str:
    return module.node(*(_scope(module, scope) for scope in scopes))


def _scope(module: ModuleContext, scope: DialectAttr) -> str:
    """Or a domain. One without a name is identified by a reference to itself."""
    rest = [_scope(module, scope["domain"])] if scope["domain"] else []
    rest += [metadata_string(scope["description"].value)] if scope["description"] else []
    if isinstance(scope["id"], StringAttr):
        return module.node(metadata_string(scope["id"].value), *rest)
    return module.distinct_node(scope, lambda itself: [itself, *rest])


@translates("llvm.intr.experimental.noalias.scope.decl")
def _scope_declaration(builder: Builder, op: Op) -> None:
    scopes = _scope_list(builder.module, [op.form.value("scope")])
    builder.intrinsic("llvm.experimental.noalias.scope.decl", [Val(METADATA, scopes)])


@attaches("tbaa")
def _tbaa(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    # LLVM has room for one tag, so MLIR writes none where there are several.
    if len(tags := op.form.value(name)) == 1:
        check_type_tag(tags[0])
        types = (_tbaa_type(builder.module, tags[0][part]) for part in ("base_type", "access_type"))
        yield "tbaa", builder.module.node(*types, i64(tags[0]["offset"]), *[i64(1)] * bool(tags[0]["constant"]))


def _tbaa_type(module: ModuleContext, type_: DialectAttr) -> str:
    if type_.name == "llvm.tbaa_root":
        name = type_["id"]
        return (
            module.node(metadata_string(name.value)) if name else module.distinct_node(type_, lambda itself: [itself])
        )
    members = [(_tbaa_type(module, member["typeDesc"]), i64(member["offset"])) for member in type_["members"] or ()]
    return module.node(metadata_string(type_["id"]), *(part for member in members for part in member))


@attaches("llvm.mmra")
def _relaxations(builder: Builder, op: Op, name: str) -> Iterator[Attachment]:
    written = op.form.attributes[name]
    tags = map(_relaxation, written.value if isinstance(written, ArrayAttr) else [written])
    if nodes := [builder.module.node(*map(metadata_string, tag)) for tag in tags]:
        yield "mmra", builder.module.node(*nodes) if len(nodes) > 1 else nodes[0]


def _relaxation(tag: Attribute) -> tuple[str, str]:
    if not isinstance(tag, DialectAttr) or tag.name != "llvm.mmra_tag":
        raise LoweringError("'llvm.mmra' must be an MMRA tag or an array of them")
    return tag["prefix"], tag["suffix"]


@attaches("llvm.*")
def _ignored(_builder: Builder, _op: Op, _name: str) -> list[Attachment]:
    """As in MLIR."""
    return []
