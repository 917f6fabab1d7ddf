"""Times each request and subcommand on the given files: `python benchmarks/latency.py FILE...`, in milliseconds.

Each request is the first after an edit. `nothing` is a hover past the end of the file, for the cost of a round trip.
"""

from __future__ import annotations

import re
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from lsp_session import Session

_ROUNDS = 9
_VIEWPORT = 60  # lines
_USE = re.compile(r" +%\w+ = ([\w.]+) (%\w+)[^{]*$")
_COMMANDS = (
    "check|FILE",
    "lower|FILE",
    "format|--check|FILE",
    "migrate|--check|--to=2026-11|FILE",
    "explain|nvvm.barrier",
)


def _requests(session: Session, line: int, op: int, use: int) -> Iterator[tuple[str, Callable[[], object]]]:
    def lines(count: int) -> dict[str, object]:
        return {"start": {"line": line, "character": 0}, "end": {"line": line + count, "character": 0}}

    at, ask, tabs = session.at, session.ask, {"tabSize": 2, "insertSpaces": True}
    yield "nothing", partial(at, "hover", 10**9, 0)
    yield "hover on an op", partial(at, "hover", line, op)
    yield "completion of an op", partial(at, "completion", line, op + 5)
    for method in ("hover", "definition", "documentHighlight", "completion", "signatureHelp", "prepareRename"):
        yield method, partial(at, method, line, use)
    yield "references", partial(at, "references", line, use, context={"includeDeclaration": True})
    yield "rename", partial(at, "rename", line, use, newName="renamed")
    yield "selectionRange", partial(ask, "selectionRange", positions=[{"line": line, "character": use}])
    yield "codeAction", partial(ask, "codeAction", range=lines(0), context={"diagnostics": []})
    for method in ("semanticTokens/range", "inlayHint"):
        yield method, partial(ask, method, range=lines(_VIEWPORT))
    yield "rangeFormatting", partial(ask, "rangeFormatting", range=lines(_VIEWPORT), options=tabs)
    yield "formatting", partial(ask, "formatting", options=tabs)
    for method in ("semanticTokens/full", "documentSymbol", "foldingRange", "documentLink", "codeLens"):
        yield method, partial(ask, method)
    yield "workspace/symbol", partial(session.request, "workspace/symbol", query="k")
    yield "preview", partial(session.lower, emit="llvm")


def measure(path: Path) -> dict[str, float]:
    text, times = path.read_text(), defaultdict[str, list[float]](list)
    sites = [(number, use) for number, line in enumerate(text.split("\n")) if (use := _USE.match(line))]

    def timed(name: str, work: Callable[[], object]) -> None:
        start = time.perf_counter()
        work()
        times[name].append((time.perf_counter() - start) * 1000)

    with Session(backendChecks="off") as session:
        timed("open", partial(session.open, text))
        rounds = [
            [(line, *request) for request in _requests(session, line + 1, use.start(1), use.start(2) + 1)]
            for line, use in sites[:: len(sites) // _ROUNDS + 1]
        ]
        for alike in zip(*rounds, strict=True):  # so that no whole-file request has read a place before its own turn
            for line, name, request in alike:
                added = f"%new = llvm.mlir.constant({len(times['edit'])} : i32) : i32\n"
                timed("edit", partial(session.edit, (line, 0), (line, 0), added))
                timed(name, request)
                session.edit((line, 0), (line + 1, 0), "")
    for command in _COMMANDS * 3:
        arguments = [sys.executable, "-m", "mlir_gpu_server", *command.replace("FILE", str(path)).split("|")]
        timed(f"mlir-gpu {command.split('|')[0]}", partial(subprocess.run, arguments, capture_output=True))
    return {name: statistics.median(values) for name, values in times.items()}


if __name__ == "__main__":
    columns = [measure(Path(argument)) for argument in sys.argv[1:]]
    print(" " * 22, *(f"{Path(argument).name[-14:]:>14}" for argument in sys.argv[1:]))
    for row in dict.fromkeys(name for column in columns for name in column):
        print(f"{row:22}", *(f"{column.get(row, float('nan')):14.2f}" for column in columns))
