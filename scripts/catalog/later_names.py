"""The intrinsics that a later LLVM adds and removes, from the table of names in its compiled library."""

from __future__ import annotations

import json
import re
from pathlib import Path

from mlir_gpu_grammar.catalog import VERSIONS
from mlir_gpu_lowering.llvmir.facts import names_in
from mlir_gpu_lowering.llvmir.intrinsic_names import OTHER_TARGET

_DATA = "lowering/mlir_gpu_lowering/llvmir/data"
_TABLE = re.compile(rb"\0not_intrinsic\0((?:llvm\.[\w.]+\0)+)")


def derive(version: str, library: bytes, checkout: Path) -> None:
    if not (table := _TABLE.search(library)):
        raise SystemExit(f"the library of {version} has no table of intrinsics")
    now, before = (
        {name for name in names if name and not re.match(OTHER_TARGET, name)}
        for names in (table[1].decode().split("\0"), names_in(VERSIONS[VERSIONS.index(version) - 1]))
    )
    changes = {"added": sorted(now - before), "removed": sorted(before - now)}
    (checkout / _DATA / f"names-{version}.json").write_text(json.dumps(changes, indent=0) + "\n")
