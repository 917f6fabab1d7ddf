"""Finds NVIDIA's assembler, and reads what it says."""

from __future__ import annotations

import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_PROGRAM = "ptxas.exe" if sys.platform == "win32" else "ptxas"
_IN_WHEEL = "nvidia/cu13/bin"  # of `nvidia-cuda-nvcc`, which the `ptxas` extra installs
_MESSAGE = re.compile(r"(?m)^ptxas (?:.*?, line (\d+); )?(fatal|error|warning|info) *: (?:\((C\d+)\) )?(.*)")
_ADVICE = re.compile(r"Advisory: |Potential Performance Loss: ")


def find_ptxas(workspace: Iterable[Path] = ()) -> Path | None:
    """On PATH, or else from the extra. Opening a project must not run a program that came with it."""
    untrusted = [each.resolve() for each in (Path(), *workspace)]
    own = Path(sysconfig.get_path("platlib"), _IN_WHEEL)  # as trustworthy as we are, wherever we are installed
    for folder in (*map(Path, os.get_exec_path()), own, *(Path(each, _IN_WHEEL) for each in sys.path)):
        program = folder / _PROGRAM
        if folder.is_absolute() and os.path.isfile(program) and os.access(program, os.X_OK):
            places = folder.resolve(), program.resolve().parent
            if folder is own or not any(_holds(project, place) for project in untrusted for place in places):
                return program
    return None


def _holds(project: Path, folder: Path) -> bool:
    """Editors often start in the home folder or the root. What is installed below those is not a project's."""
    too_wide = project == project.parent or project == Path(os.path.expanduser("~")).resolve()
    return folder == project if too_wide else folder.is_relative_to(project)


class Message(NamedTuple):
    line: int | None  # of the PTX, from 0
    text: str
    is_error: bool


def messages_in(said: str) -> Iterator[Message]:
    """Errors and advisories, without the statistics."""
    for line, kind, number, text in _MESSAGE.findall(said):
        if (kind != "info" or number or _ADVICE.match(text)) and "aborted due to errors" not in text:
            line = line or next(iter(re.findall(r"around line (\d+)", text)), "")
            text = re.sub(r" in around line \d+", "", _ADVICE.sub("", text)).strip().rstrip(".")
            yield Message(int(line) - 1 if line else None, text, kind in ("fatal", "error"))
