"""Shows how cost grows with size: `python benchmarks/scaling.py [--count N] [PATTERN]`.

Each shape is measured at a quarter of the count and at all of it, each time in a new process. A cell holds the CPU
milliseconds at the larger size, and their growth: 4 is linear, 16 is quadratic, and 1 is right for an edit.
"""

from __future__ import annotations

import argparse
import gc
import multiprocessing
import re
import resource
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_lowering.preview import lower
from mlir_gpu_server.features import completion, formatting, hover, inlay_hints, semantic_tokens
from mlir_gpu_server.features.navigation import folding, names, outline
from mlir_gpu_server.lsp.client_text import ClientText
from mlir_gpu_server.lsp.open_file import OpenFile
from mlir_gpu_server.lsp.positions import Positions
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile
from scaling_shapes import SHAPES

_MEMORY = "MB"


class _TooSlow(BaseException):
    """Not an `Exception`, which the checks would contain."""


def _give_up(*_: object) -> None:
    raise _TooSlow


def _steps(text: str) -> Iterator[tuple[str, Callable[[], object]]]:
    opened: list[SourceFile] = []
    yield "open", lambda: opened.append(SourceFile(text, Settings()))
    source, document = opened[0], opened[0].document
    lines = document.buffer.lines
    file = OpenFile("untitled:shape", 0, source, Positions(lines, "utf-16"), ClientText(text, document.buffer))
    line = max(range(len(lines) // 2, len(lines)), key=lambda at: len(lines[at]) // 1000) if len(lines) > 9 else 0
    line = max(line, *range(min(9, len(lines))), key=lambda at: len(lines[at]) // 1000)

    def type_a_blank() -> None:
        document.edit(Range(Position(line, 0), Position(line, 0)), " ")
        source.settle()
        file.diagnostics(source.diagnostics())

    yield "report", lambda: file.diagnostics(source.diagnostics())
    yield "edit", type_a_blank
    cursor = Position(line, max(lines[line].rfind("%") + 1, len(lines[line]) // 2))

    def references() -> None:
        if mention := names.mention_at(document, cursor):
            names.references_to(document, mention.entity, with_definition=True)

    yield "hover", partial(hover.hover, document, cursor)
    yield "complete", partial(completion.complete, document, cursor)
    yield "references", references
    yield "hints", partial(inlay_hints.hints_in, document, Range(Position(0, 0), Position(len(lines), 0)))
    yield "hazards", source.find_hazards
    yield "tokens", partial(semantic_tokens.semantic_tokens, document, file.positions.units)
    yield "outline", lambda: (outline.outline(document), folding.folds(document))
    yield "format", partial(formatting.format_lines, document)
    yield "lower", partial(lower, document, "llvm")


def measure(shape: str, count: int, patience: float) -> dict[str, float]:
    """A step that takes longer than `patience` seconds counts as endless."""
    text, costs = SHAPES[shape](count), dict[str, float]()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    signal.signal(signal.SIGVTALRM, _give_up)
    for name, step in _steps(text):
        start, costs[name] = time.process_time(), float("inf")
        with suppress(_TooSlow):
            signal.setitimer(signal.ITIMER_VIRTUAL, patience)
            step()
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            costs[name] = (time.process_time() - start) * 1000
        if costs[name] == float("inf") and name in ("open", "edit"):  # which leaves no document to go on with
            break
    return costs | {_MEMORY: (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="picks shapes by name")
    parser.add_argument("--count", type=int, default=50_000)
    parser.add_argument("--patience", type=float, default=60, help="seconds for each step")
    args = parser.parse_args()
    sys.setrecursionlimit(10_000)
    gc.disable()  # as in the server, which collects between messages
    for shape in ("blocks/switch", "many/kernels", "many/regions", "errors/versions", "constant/list"):
        steps = measure(shape, 5, args.patience)  # loads what is loaded on first use
    print(" " * 20, *(f"{name:>10}" for name in steps))
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for shape in filter(re.compile(args.pattern).search, SHAPES):
            small, large = (pool.apply(measure, (shape, n, args.patience)) for n in (args.count // 4, args.count))
            growth = {name: max(cost, 1) / max(small.get(name, cost), 1) for name, cost in large.items()}
            cells = (f"{large[name]:6.0f} x{growth[name]:<2.0f}" if name in large else " " * 10 for name in steps)
            print(f"{shape:20}", *cells, flush=True)


if __name__ == "__main__":
    main()
