"""The server's resident memory over a long session: `python benchmarks/endurance.py FILE`, in megabytes, on Linux.

Every edit and every file has a text of its own, so that a cache without a bound would show.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from pathlib import Path

from lsp_session import URI, Session

_READINGS = 10


def function(number: int) -> str:
    """One line, with a name, a type and a constant that no other number gives."""
    type_ = f"!llvm.array<{number + 1} x i32>"
    body = f"%c = llvm.mlir.constant({number} : i32) : i32 %r = llvm.insertvalue %c, %a[0] : {type_}"
    return f"llvm.func @f{number}(%a: {type_}) -> {type_} {{ {body} llvm.return %r : {type_} }}\n"


def edit(session: Session, number: int) -> None:
    """Of the first line, with what an editor asks in between."""
    text = function(number)
    session.edit((0, 0), (1, 0), text)
    session.at("hover", 0, text.index("%r"))
    if number % 10 == 0:
        first_line = {"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 0}}
        session.ask("inlayHint", range=first_line)
        session.ask("semanticTokens/range", range=first_line)
        session.at("completion", 0, text.index("%c,") + 1)
    if number % 100 == 0:
        session.lower(emit="llvm")


def open_and_close(session: Session, number: int, text: str) -> None:
    document = {"uri": f"{URI}{number}"}
    item = document | {"languageId": "mlir", "version": session.version, "text": function(-number % 10**6) + text}
    session.notify("textDocument/didOpen", textDocument=item)
    session.diagnostics()
    session.request("textDocument/hover", textDocument=document, position={"line": 0, "character": 3})
    if number % 10 == 0:
        session.lower(**document)
    session.notify("textDocument/didClose", textDocument=document)


def _resident(session: Session) -> int:
    status = Path(f"/proc/{session.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) // 1024


def _measure(name: str, text: str, rounds: int, step: Callable[[Session, int], None]) -> None:
    with Session(backendChecks="off") as session:
        session.open(function(0) + text)
        readings = []
        for number in range(1, rounds + 1):
            step(session, number)
            if number % (rounds // _READINGS) == 0:
                readings.append(_resident(session))
    print(f"{rounds:,} {name}:", *readings, flush=True)


if __name__ == "__main__":
    source = Path(sys.argv[1]).read_text()
    _measure("edits", source, 10_000, edit)
    _measure("files", "", 1_000, lambda session, number: open_and_close(session, number, source))
