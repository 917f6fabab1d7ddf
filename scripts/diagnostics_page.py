"""Writes the tables of docs/diagnostics.md from the texts that `mlir-gpu explain` shows."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from pathlib import Path

from mlir_gpu_server import explanations

PAGE = Path(__file__).parent.parent / "docs" / "diagnostics.md"
_MARK = "<!-- scripts/diagnostics_page.py writes the rest -->\n"


def _table(title: str, files: Iterable[Path]) -> str:
    codes = (each for path in files for each in tomllib.loads(path.read_text(encoding="utf-8"))["codes"].items())
    rows = (f"| `{code}` | " + " ".join(entry["text"].split()).replace("|", r"\|") + " |\n" for code, entry in codes)
    return f"\n## {title}\n\n| Code | Means |\n|---|---|\n{''.join(rows)}"


def page() -> str:
    errors, tool = (explanations.DATA / f"codes.{topic}.toml" for topic in ("errors", "tool"))
    warnings = sorted({*explanations.DATA.glob("codes.*.toml")} - {errors, tool})
    tables = _table("Errors", [errors]), _table("Warnings", warnings), _table("About mlir-gpu's own work", [tool])
    return PAGE.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK + "".join(tables)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
