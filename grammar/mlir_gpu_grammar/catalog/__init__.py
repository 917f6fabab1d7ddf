"""The ops, types, attributes and enums of each MLIR version, as data."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from .layers import VERSIONS as VERSIONS
from .layers import tables
from .specs import Constraint, Entry, EnumSpec, OpSpec, ValueSpec

S = TypeVar("S")

PREFERRED_VERSION = "2026-08"  # what `auto` picks when several versions fit equally well
DIALECTS = frozenset(
    {"builtin", "dlti", "llvm", "nvvm", "rocdl", "gpu", "nvgpu", "amdgpu", "func", "arith", "cf", "scf"}
    | {"memref", "vector", "math", "index", "ub"}
)
_PARTLY_KNOWN = frozenset({"affine"})  # the ops that the catalog lacks are foreign, not unknown
_specs: dict[int, Any] = {}  # by the identity of their entries, which `tables` keeps alive


def dialect_of(name: str) -> str:
    return name.partition(".")[0]


class Catalog:
    def __init__(self, version: str) -> None:
        self.version = version

    def op(self, name: str) -> OpSpec | None:
        dialect = dialect_of(name)
        return self._spec("ops", name, lambda entry: OpSpec(name, entry, lambda key: self._constraint(dialect, key)))

    def value(self, name: str) -> ValueSpec | None:
        """A dialect's `!type` or `#attribute`."""
        return self._spec("types" if name[0] == "!" else "attributes", name[1:], lambda e: ValueSpec.of(name, e))

    def enum(self, name: str) -> EnumSpec:
        spec = self._spec("enums", name, lambda entry: EnumSpec(**entry, name=name))
        assert spec, name
        return spec

    def op_names(self) -> Iterable[str]:
        return (name for dialect in sorted(DIALECTS | _PARTLY_KNOWN) for name in tables(self.version, dialect)["ops"])

    def strict(self, dialect: str) -> bool:
        """Whether the dialect's formats keep an op's own attributes out of its `attr-dict`."""
        return bool(tables(self.version, dialect)["dialects"].get(dialect, {}).get("strict_properties"))

    def since(self, version: str) -> bool:
        return VERSIONS.index(self.version) >= VERSIONS.index(version)

    def _spec(self, table: str, name: str, build: Callable[[Entry], S]) -> S | None:
        dialect = dialect_of(name)
        known = dialect in DIALECTS or dialect in _PARTLY_KNOWN
        entry = tables(self.version, dialect)[table].get(name) if known else None
        return None if entry is None else _built(entry, build)

    def _constraint(self, dialect: str, name: str) -> Constraint:
        entry = tables(self.version, dialect)["constraints"].get(name)
        return _built(entry or tables(self.version, "constraints")["constraints"][name], lambda e: Constraint(**e))


def _built(entry: Entry, build: Callable[[Entry], S]) -> S:
    if id(entry) not in _specs:
        _specs[id(entry)] = build(entry)
    return _specs[id(entry)]  # type: ignore[no-any-return]


@cache
def catalog(version: str) -> Catalog:
    return Catalog(version)


def in_any_version(name: str) -> OpSpec | None:
    return next(filter(None, (catalog(version).op(name) for version in VERSIONS)), None)
