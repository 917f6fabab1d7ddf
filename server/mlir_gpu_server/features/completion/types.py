"""Builtin and dialect types, with those that the op's operands and constraints suggest first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from mlir_gpu_grammar import limits
from mlir_gpu_grammar.catalog import DIALECTS, Catalog
from mlir_gpu_grammar.catalog.layers import tables
from mlir_gpu_grammar.ir.types import UNKNOWN, Type

from ..op_syntax.parts import place_of
from ..op_syntax.samples import sample_types
from ..op_syntax.site import Site
from .items import Completion, Kind
from .names import aliases
from .snippets import numbered, value_snippet
from .values import operand_types, related_type

_SCALARS = (
    "i1 i8 i16 i32 i64 i128 index f16 bf16 f32 f64 tf32 f8E4M3FN f8E5M2 f8E4M3FNUZ f8E5M2FNUZ f8E8M0FNU f6E2M3FN "
    "f6E3M2FN f4E2M1FN none"
)
_BODIES = {
    "vector": "<${1:4}x${2:f32}>",
    "memref": "<${1:?}x${2:f32}>",
    "tensor": "<${1:?}x${2:f32}>",
    "complex": "<${1:f32}>",
    "tuple": "<${1:i32}>",
    "!llvm.struct": "<(${1:i32})>",
    "!llvm.array": "<${1:4} x ${2:i32}>",
    "!llvm.func": "<${1:void} (${2:i32})>",
    "!gpu.mma_matrix": '<${1:16x16}x${2:f16}, "${3|AOp,BOp,COp|}">',
}
_LLVM = "!llvm."
_MOST_SAMPLES = 6  # a constraint that allows more says little


def types(site: Site) -> list[Completion]:
    texts = (type_.text for type_ in _suggested(site) if type_ and type_ is not UNKNOWN)
    suggested = [Completion(text, Kind.TYPE) for text in texts if len(text) <= limits.MESSAGE_LENGTH]
    known = _builtin() if not site.sigil else []
    if not site.sigil and site.expectations.value_name.startswith(_LLVM):  # where they need no prefix
        own = (item for item in dialect_values("!", site.catalog) if item.name.startswith(_LLVM))
        known = known + [
            item._replace(name=item.name[len(_LLVM) :], snippet=item.snippet[len(_LLVM) :]) for item in own
        ]
    return suggested + aliases(site, "!") + known + dialect_values("!", site.catalog)


def _suggested(site: Site) -> Iterator[Type | None]:
    is_element = site.expectations.value_name or site.before.rstrip().endswith(("<", "x"))
    if is_element or not (spec := site.spec) or not (part := (place := place_of(site)).at_cursor("!")):
        return
    known = operand_types(site, place)
    listed = [type_ for group in known.values() for type_ in group] if part.name == "operands" else []
    yield from known.get(part.name, listed)[part.number :][:1]
    name = next(iter(spec.results), "") if part.name == "results" else part.name
    yield related_type(spec, name, {other: group[0] for other, group in known.items()})
    declared = (spec.operands | spec.results).get(name)
    if declared and len(samples := sample_types(declared.constraint, site.catalog)) <= _MOST_SAMPLES:
        yield from samples


@cache
def _builtin() -> list[Completion]:
    shaped = [Completion(name, Kind.TYPE, snippet=name + body) for name, body in _BODIES.items() if name[0] != "!"]
    return [Completion(name, Kind.TYPE) for name in _SCALARS.split()] + shaped


@cache
def dialect_values(sigil: str, catalog: Catalog) -> list[Completion]:
    """Every dialect's `!types` or `#attributes`."""
    table, kind = ("types", Kind.TYPE) if sigil == "!" else ("attributes", Kind.ATTRIBUTE)
    items = []
    for dialect in sorted(DIALECTS - {"builtin"}):
        for name in sorted(sigil + name for name in tables(catalog.version, dialect)[table]):
            spec = catalog.value(name)
            assert spec
            snippet = name + _BODIES[name] if name in _BODIES else numbered(value_snippet(spec, catalog))
            items.append(Completion(name, kind, topic=f"value {name}", snippet=snippet if snippet != name else ""))
    return items
