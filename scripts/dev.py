"""Runs a command from a checkout, after installing the project and its tools into `.venv` if need be.

python3 scripts/dev.py mlir-gpu ARGUMENTS    the command line
python3 scripts/dev.py test [ARGUMENTS]      pytest
python3 scripts/dev.py lint                  ruff and mypy
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def _install() -> None:
    stamp, wanted = ENVIRONMENT / "installed-from.toml", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():  # making it again fails from inside it
        venv.create(ENVIRONMENT, with_pip=True)
    install = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[dev]"]
    if subprocess.call(install, stdout=sys.stderr):
        sys.exit("The installation failed.")
    stamp.write_bytes(wanted)


def _run(program: str, *arguments: str, cwd: Path | None = ROOT) -> int:
    path = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    return subprocess.call([str(PROGRAMS / program), *arguments], cwd=cwd, env=os.environ | {"PATH": path})


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in ("mlir-gpu", "test", "lint"):
        sys.exit(__doc__)
    _install()
    command, *arguments = sys.argv[1:]
    if command == "lint":
        return _run("ruff", "check") or _run("ruff", "format", "--check") or _run("mypy")
    return _run("pytest", *arguments) if command == "test" else _run(command, *arguments, cwd=None)


if __name__ == "__main__":
    sys.exit(main())
