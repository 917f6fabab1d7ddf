"""What a front end may ask of the back end. Importing this loads nothing else of it."""

from __future__ import annotations

from typing import NamedTuple

ASSEMBLIES = ("ptx", "amdgcn")
EMITS = ("llvm", "mlir", *ASSEMBLIES)
LEVELS = (0, 1, 2, 3)
DEFAULT_LEVEL = 2  # for assembly: that of `#nvvm.target` and `#rocdl.target`


class Options(NamedTuple):
    level: int | None = None  # None leaves LLVM IR as MLIR writes it
    target: str | None = None  # wins over a target in the IR
    fallback_target: str | None = None  # loses to it


NO_OPTIONS = Options()
