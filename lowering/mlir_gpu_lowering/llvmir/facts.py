"""Facts about LLVM itself, which `scripts/catalog` derives from its TableGen records."""

from __future__ import annotations

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mlir_gpu_grammar.catalog import VERSIONS

_DATA = Path(__file__).parent / "data"


class Signature(NamedTuple):
    """Types are LLVM's spellings, `any` for one that is mangled into the name, or `_` for one that follows from it.

    In the data, a type may be followed by `:` and its detail, and by `!` or `!low..limit` where a constant is needed.
    """

    results: list[str]
    parameters: list[str]
    details: list[str]  # for results, then parameters: the kind of an `any`, or which `any` a `_` is the same as
    constants: dict[int, range | None]  # the parameters that must be constants, and the values that they may have


@cache
def _facts() -> Any:
    return json.loads((_DATA / "llvm-22.json").read_bytes())


@cache
def _later_intrinsics() -> Any:
    return tomllib.loads((_DATA / "later-intrinsics.toml").read_text(encoding="utf-8"))


@cache
def signature_of(intrinsic: str, version: str = VERSIONS[0]) -> Signature | None:
    position = VERSIONS.index(version)
    if text := (_later_intrinsics()[version] if position else _facts()["intrinsics"]).get(intrinsic):
        return _signature(text)
    earlier = signature_of(intrinsic, VERSIONS[position - 1]) if position else None
    if earlier and not on_record(intrinsic, version):
        return earlier._replace(constants=dict.fromkeys(earlier.constants))  # its ranges may have widened
    return earlier


@cache
def names_in(version: str) -> frozenset[str]:
    """Every intrinsic of NVIDIA, of AMD, or of no target."""
    if not (position := VERSIONS.index(version)):
        return frozenset(_facts()["intrinsics"])
    changes = json.loads((_DATA / f"names-{version}.json").read_bytes())
    return names_in(VERSIONS[position - 1]).difference(changes["removed"]).union(changes["added"])


def intrinsic_names() -> list[str]:
    """Those of LLVM 22."""
    return list(_facts()["intrinsics"])


def on_record(intrinsic: str, version: str) -> bool:
    """Whether its signature in that version is certain, and not just taken over from LLVM 22."""
    return version == VERSIONS[0] or intrinsic.startswith("llvm.amdgcn.")


def _signature(text: str) -> Signature:
    signature = Signature([], [], [], {})
    for types, slots in zip((signature.results, signature.parameters), text.split(" <- "), strict=True):
        for at, slot in enumerate(filter(None, slots.split(";"))):
            typed, constant, bounds = slot.partition("!")
            type_, _, detail = typed.partition(":")
            types.append(type_)
            signature.details.append(detail)
            if constant:
                signature.constants[at] = range(*map(int, bounds.split(".."))) if bounds else None
    return signature


def attribute_rank(name: str) -> int | None:
    """Where LLVM prints one of its own attributes. None for any other name."""
    return _facts()["attributes"].get(name)  # type: ignore[no-any-return]
