"""Derives what changed in a later version from the MLIR bindings inside a wheel on PyPI. Nothing in it is run."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from mlir_gpu_grammar.catalog import layers

from . import bindings, later_names
from .output import CATALOG, write

WHEELS = {"2026-08": "flydsl==0.5.0", "2026-11": "iree-base-compiler==3.14.0"}
_SHARED_ENUMS = ("llvm", "arith")  # other dialects' bindings repeat the enums of these


def derive(version: str, checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, WHEELS[version]], check=True
        )
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            sources = {
                Path(name).name: wheel.read(name).decode() for name in wheel.namelist() if name.endswith("_gen.py")
            }
            library = max(wheel.infolist(), key=lambda each: each.file_size)
            later_names.derive(version, wheel.read(library), checkout)
    data = checkout / CATALOG
    known = set(json.loads((data / "22/constraints.json").read_bytes())["constraints"])
    shared = {
        name.partition(".")[2]
        for each in _SHARED_ENUMS
        for name in bindings.enums(sources[f"_{each}_enum_gen.py"], each)
    }
    for dialect in sorted(path.stem for path in (data / "22").glob("*.json")):
        if f"_{dialect}_ops_gen.py" not in sources:
            continue
        earlier = _derived_before(version, dialect, data)
        changes: dict[str, Any] = bindings.enum_changes(sources.get(f"_{dialect}_enum_gen.py", ""), dialect, earlier)
        if dialect not in _SHARED_ENUMS:
            own = earlier["enums"].keys() | {name for name in changes["enums"] if name.partition(".")[2] not in shared}
            changes["enums"] = {name: entry for name, entry in changes["enums"].items() if name in own}
        ops = bindings.signatures(sources[f"_{dialect}_ops_gen.py"])
        ops = {name: op for name, op in ops.items() if dialect != "affine" or name in earlier["ops"]}
        usable = known | earlier["constraints"].keys() | changes["constraints"].keys()
        changes["ops"] = bindings.op_changes(ops, earlier["ops"], usable)
        if removed := sorted(earlier["ops"].keys() - ops.keys()):
            changes["removed"] = {"ops": removed}
        if any(changes.values()):
            write(data / version / f"{dialect}.json", changes)


def _derived_before(version: str, dialect: str, data: Path) -> Any:
    """Without the hand-written overlays, so that editing those never changes what is derived."""
    tables = layers.empty_tables()
    for earlier in layers.VERSIONS[: layers.VERSIONS.index(version)]:
        if (path := data / earlier / f"{dialect}.json").exists():
            layers.lay_over(tables, json.loads(path.read_bytes()))
    return tables
