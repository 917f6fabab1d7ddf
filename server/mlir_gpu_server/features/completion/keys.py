"""The keys of attribute dictionaries, and of the lists of `key = value` in types, attributes and ops."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_grammar.catalog.specs import OpSpec
from mlir_gpu_grammar.dialects.llvm.function_rules import PARAMETER_ATTRIBUTES
from mlir_gpu_grammar.syntax.lexical import attribute_end

from ..op_syntax.site import Site
from ..op_syntax.templates import template_of
from .items import Completion, Kind
from .snippets import entry, numbered, segment_sizes

_LATER_KEY = re.compile(r'[\s,]*"?([\w$.]*)"?\s*(=\s*)?')
_SIZES, _COUNT, _FLAG = " = array<i32: ${1:128}, ${2:1}, ${3:1}>", " = ${1:1} : i32", " = ${1|true,false|}"
_FUNCTIONS = ("llvm.func", "func.func", "gpu.func")
_MODULES = ("builtin.module", "gpu.module")
_ATOMICS = ("llvm.atomicrmw", "llvm.cmpxchg")
_PARAMETER_VALUES = {"a unit": "", "a type": " = ${1:i32}", "an integer": " = ${1:16} : i64"}


class _Discardable(NamedTuple):
    """Attributes that a dialect puts on the ops of others."""

    names: str
    value: str
    ops: tuple[str, ...]
    since: str = VERSIONS[0]


_DISCARDABLE = (
    _Discardable("nvvm.kernel rocdl.kernel", "", ("llvm.func",)),
    _Discardable("nvvm.maxntid nvvm.reqntid nvvm.cluster_dim rocdl.reqd_work_group_size", _SIZES, _FUNCTIONS),
    _Discardable("nvvm.minctasm nvvm.maxnreg nvvm.cluster_max_blocks", _COUNT, _FUNCTIONS),
    _Discardable("nvvm.blocksareclusters", "", _FUNCTIONS),
    _Discardable("rocdl.max_flat_work_group_size rocdl.waves_per_eu", _COUNT, _FUNCTIONS),
    _Discardable("rocdl.flat_work_group_size", ' = "${1:1},${2:256}"', _FUNCTIONS),
    _Discardable("rocdl.uniform_work_group_size rocdl.unsafe_fp_atomics", _FLAG, _FUNCTIONS),
    _Discardable("gpu.kernel", "", _FUNCTIONS[:2]),
    _Discardable("gpu.known_block_size gpu.known_grid_size gpu.known_cluster_size", _SIZES, _FUNCTIONS[:2]),
    _Discardable("llvm.emit_c_interface", "", ("func.func",)),
    _Discardable("nvvm.managed", "", ("llvm.mlir.global",), "2026-08"),
    _Discardable("rocdl.last_use", "", ("llvm.load",)),
    _Discardable("rocdl.no_remote_memory rocdl.no_fine_grained_memory rocdl.ignore_denormal_mode", "", _ATOMICS),
    _Discardable("gpu.container_module", "", ("builtin.module",)),
    _Discardable("llvm.data_layout llvm.target_triple", ' = "${1:}"', _MODULES),
    _Discardable("rocdl.xnack rocdl.sramecc", _FLAG, _MODULES, "2026-11"),
)


def keys(site: Site) -> list[Completion]:
    """Those that are not written yet, each with its value unless one follows."""
    found = site.expectations
    written = found.written_keys | set(_later_keys(site.after))
    items = [item for item in _offered(site) if item.name not in written]
    if site.after.lstrip().startswith("="):
        return [item._replace(snippet="", text="") for item in items]
    return items


def _offered(site: Site) -> Iterator[Completion]:
    found, op, spec = site.expectations, site.op, site.spec
    own = template_of(spec, site.catalog, op.shape.generic).keys if op and spec else {}
    keyed = own.get("keyed-list") or own.get("prop-dict") or {}
    for key in found.keys:
        is_own = spec and key in keyed and not found.inside and not found.value_name
        yield _own(site, spec, key, keyed[key], keyed=True) if spec and is_own else _key(key, " = ")
    if found.dictionary == "argument":
        yield from (_key(key, _PARAMETER_VALUES[kinds[0]]) for key, kinds in PARAMETER_ATTRIBUTES.items())
        yield _key("nvvm.grid_constant", "")
    if not op or found.dictionary not in ("own", "properties"):
        return
    if spec:
        kinds = ("generic-dict", "prop-dict") if found.dictionary == "properties" else ("generic-dict", "attr-dict")
        names = [name for kind in kinds for name in own.get(kind, ()) if name not in found.shape.attributes]
        names.sort(key=lambda name: not spec.attributes[name].required)
        yield from (_own(site, spec, name, name, keyed=False) for name in names)
        if op.shape.generic and "AttrSizedOperandSegments" in spec.traits:
            yield Completion("operandSegmentSizes", Kind.KEY, snippet=numbered(segment_sizes(spec)))
    if found.dictionary == "own":
        name = "func.func" if not spec and op.name.endswith(".func") else op.name
        for each in _DISCARDABLE:
            if name in each.ops and site.catalog.since(each.since):
                yield from (_key(key, each.value) for key in each.names.split())


def _own(site: Site, spec: OpSpec, key: str, name: str, keyed: bool) -> Completion:
    declared, snippet = spec.attributes[name], numbered(entry(spec, key, name, site.catalog, keyed))
    allowed = declared.constraint.summary + " (required)" * declared.required
    with_value = snippet != key
    return Completion(key, Kind.KEY, allowed, f"op {spec.name} {name}", snippet * with_value, f"{key} = " * with_value)


def _key(key: str, value: str) -> Completion:
    snippet = key + value if "$" in value else ""
    return Completion(key, Kind.KEY, topic=f"value {key}", snippet=snippet, text=value and f"{key} = ")


def _later_keys(text: str) -> Iterator[str]:
    at = 0
    while (found := _LATER_KEY.match(text, at)) and found.end() > at:
        yield found[1]
        at = attribute_end(text, found.end(), False)[0] if found[2] else found.end()
