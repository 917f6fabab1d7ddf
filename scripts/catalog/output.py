from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .definitions import compact

CATALOG = "grammar/mlir_gpu_grammar/catalog/data"


def write(path: Path, tables: dict[str, Any]) -> None:
    """One entry a line, sorted, so that a diff shows what changed."""
    blocks = (
        f'"{name}": {{\n' + ",\n".join(f"{json.dumps(key)}: {json.dumps(table[key])}" for key in sorted(table)) + "\n}"
        for name, table in compact(tables).items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(blocks) + "\n}\n")
