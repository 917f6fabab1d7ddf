"""Times each request and subcommand on the given files: `python benchmarks/latency.py FILE...`, in milliseconds."""

from __future__ import annotations

import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lsp_session import Session

_ROUNDS = 9
_USE = re.compile(r" +%\w+ = [\w.]+ (%\w+)[^{]*$")


def measure(path: Path) -> dict[str, float]:
    text, times = path.read_text(), defaultdict[str, list[float]](list)
    sites = [(number, use.start(1)) for number, line in enumerate(text.split("\n")) if (use := _USE.match(line))]

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[name].append((time.perf_counter() - start) * 1000)

    with Session() as session:
        with timed("open"):
            session.open(text)
        for line, column in sites[:: len(sites) // _ROUNDS + 1]:
            with timed("edit"):
                session.edit((line, 0), (line, 0), f"%new = llvm.mlir.constant({line} : i32) : i32\n")
            for method in ("hover", "definition", "references", "completion"):
                with timed(method):
                    session.at(method, line + 1, column + 1, context={"includeDeclaration": True, "triggerKind": 1})
            with timed("preview"):
                session.lower(emit="llvm")
            session.edit((line, 0), (line + 1, 0), "")
    for command in ("check", "lower") * 3:
        with timed(command):
            subprocess.run([sys.executable, "-m", "mlir_gpu_server", command, path], capture_output=True, check=False)
    return {name: statistics.median(values) for name, values in times.items()}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(argument, *(f"{name} {value:.2f}" for name, value in measure(Path(argument)).items()), sep="\n  ")
