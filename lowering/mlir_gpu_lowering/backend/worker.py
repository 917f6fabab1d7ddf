"""The only code that imports llvmlite. It runs as a script in its own process, since LLVM aborts on bad input.

Each line of standard input is a request, `{"text", "emit", "triple", "chip", "features", "level"}`, and is answered by
a line with `{"text"}` or `{"error"}`. `{"emit": "assembled", "text", "command"}` runs ptxas and gives what it says:
as a child of this process, it cannot outlive the server. The one argument names a folder to make for its files.
"""

from __future__ import annotations

import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from llvmlite import binding as llvm

_making_files = threading.Lock()


def _parse(text: str) -> Any:
    module = llvm.parse_assembly(text, llvm.create_context())  # a shared context would rename structs
    module.name = "LLVMDialectModule"
    module.verify()
    return module


def _answer(text: str, emit: str, triple: str = "", chip: str = "", features: str = "", level: int = 0) -> str:
    """`emit` is `parsed`, `optimised` or `assembly`."""
    if emit == "parsed":
        return str(_parse(text))
    machine = llvm.Target.from_triple(triple).create_target_machine(chip, features, level, codemodel="default")
    machine.set_asm_verbosity(True)
    # The parser needs the layout. It goes on the first line, so that an error still has the right line number.
    header = f'target triple = "{triple}" target datalayout = "{machine.target_data}" '
    module = _parse(header + re.sub(r"(?m)^target (?:triple|datalayout) = .*", "", text))
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(level))
    builder.getModulePassManager().run(module, builder)
    return str(module if emit == "optimised" else machine.emit_assembly(module))


def _assemble(text: str, command: list[str], emit: str) -> str:
    folder = Path(sys.argv[1])
    try:
        with _making_files:
            folder.mkdir(0o700)
            (folder / "module.ptx").write_text(text, "utf-8")
        command = [*command, "--output-file=module.cubin", "module.ptx"]
        run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        return (run.stdout + run.stderr).decode(errors="replace")
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _read(requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends. LLVM runs without the GIL, so this notices even while it hangs."""
    for line in sys.stdin.buffer:
        if line.endswith(b"\n"):
            requests.put(line)
    with _making_files:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(0)


def main() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # aborts are routine here
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever LLVM prints stays out of the answers
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read, args=[requests], daemon=True).start()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    answer = {"text": "ready"}
    while True:
        with suppress(OSError):  # the parent is gone, and `_read` is about to clean up
            print(json.dumps(answer), file=answers, flush=True)
        request = json.loads(requests.get())
        try:
            answer = {"text": _assemble(**request) if request["emit"] == "assembled" else _answer(**request)}
        except (RuntimeError, UnicodeError, OSError) as error:
            answer = {"error": str(error)}


if __name__ == "__main__":
    main()
