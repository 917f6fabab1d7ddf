"""The server stays responsive and alive whatever LLVM does, and its worker ends with it."""

import os
import select
import signal
import sys
import time
from pathlib import Path

import pytest

from lsp_session import URI, Session

KERNEL = "llvm.func @f() {\n  nvvm.cp.async.commit.group\n  llvm.return\n}\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="finds the worker through /proc")


def worker_of(session):
    tasks = Path(f"/proc/{session.process.pid}/task").glob("*/children")
    (worker,) = (int(child) for task in tasks for child in task.read_text().split())
    return worker


def ask_for_ptx(session, id_):
    arguments = [{"uri": URI, "emit": "ptx", "target": "sm_75"}]
    session._send(
        id=id_, method="workspace/executeCommand", params={"command": "mlir-gpu.lower", "arguments": arguments}
    )


def test_arguments_and_an_abort():
    with Session(target="sm_75") as session:
        session.open(KERNEL)
        (problem,) = session.lower(emit="ptx")["result"]["problems"]
        assert "'nvvm.cp.async.commit.group' for sm_75" in problem["message"]
        (module,) = session.lower(emit="ptx", target="sm_80", optLevel=0)["result"]["modules"]
        assert (
            dict(zip(module["text"].splitlines(), module["sourceLines"], strict=True))["\tcp.async.commit_group;"] == 1
        )
        assert "tail call" in session.lower(optLevel=2)["result"]["modules"][0]["text"]
        assert "'optLevel' must be" in session.lower(optLevel=4)["error"]["message"]
        assert "'target' must be a chip" in session.lower(emit="ptx", target="hopper")["error"]["message"]


@linux_only
def test_edits_go_on_while_llvm_hangs():
    with Session() as session:
        session.open(KERNEL)
        session.lower(emit="ptx")
        worker = worker_of(session)
        os.kill(worker, signal.SIGSTOP)
        try:
            ask_for_ptx(session, "running")
            ask_for_ptx(session, "waiting")
            assert len(session.edit((0, 0), (4, 0), "nvvm.nonsense")) == 1
            session.notify("$/cancelRequest", id="waiting")
            assert session._receive()["error"]["code"] == -32800
        finally:
            os.kill(worker, signal.SIGCONT)
        (problem,) = session._receive()["result"]["problems"]
        assert problem["range"]["start"] == {"line": 1, "character": 2}  # in the text that was asked about


@linux_only
def test_a_cancelled_preview_stops_its_compilation():
    with Session() as session:
        session.open(KERNEL)
        session.lower(emit="ptx")
        os.kill(worker := worker_of(session), signal.SIGSTOP)
        ask_for_ptx(session, "running")
        time.sleep(0.3)  # nothing outside the server shows that the request has reached the worker
        session.notify("$/cancelRequest", id="running")
        assert session._receive()["error"]["code"] == -32800
        assert "commit_group" in session.lower(emit="ptx")["result"]["modules"][0]["text"]
        assert worker_of(session) != worker


@linux_only
@pytest.mark.parametrize("ending", ["killed", "exits while busy"])
@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="this Python cannot watch another process")
def test_the_worker_ends_with_the_server(ending):
    with Session() as session:
        session.open(KERNEL)
        session.lower(emit="ptx")
        worker = worker_of(session)
        with open(os.pidfd_open(worker), "rb") as watched:
            if ending == "killed":
                session.process.kill()
            else:
                os.kill(worker, signal.SIGSTOP)
                ask_for_ptx(session, "running")
                session.request("shutdown")
                session.notify("exit")
                assert session.process.wait(20) == 0
            assert select.select([watched], [], [], 20)[0]
