"""The checks on open and save, as an editor meets them. A script stands in for ptxas."""

import os
import select
import sys

import pytest

from lsp_session import URI, Session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes through pidfd")

KERNEL = "llvm.func @k() attributes {nvvm.kernel} {\n  llvm.return\n}\n"
CAN = {"workspace": {"codeLens": {"refreshSupport": True}}, "window": {"workDoneProgress": True}}
ANSWERS = """
echo "ptxas warning : Something is odd in entry k"
echo "ptxas info    : Compiling entry function 'k' for 'sm_90'"
echo "    8 bytes stack frame, 4 bytes spill stores, 12 bytes spill loads"
echo "ptxas info    : Used 7 registers, used 0 barriers, 64 bytes smem"
"""


class Ptxas:
    def __init__(self, folder):
        self.script, self.started, self.temporary = folder / "ptxas", folder / "started", folder / "temporary"
        os.mkfifo(self.started)
        self.temporary.mkdir()

    def does(self, commands):
        self.script.unlink(missing_ok=True)
        self.script.write_text(f"#!/bin/sh\n{commands}")
        self.script.chmod(0o755)

    def hangs(self):
        self.does(f"echo $$ $PPID > {self.started}; exec sleep 60")

    def running(self):
        """Waits for it, and gives its process and the worker's."""
        return [int(each) for each in self.started.read_text().split()]


@pytest.fixture
def ptxas(tmp_path, monkeypatch):
    fake = Ptxas(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(fake.temporary))
    return fake


def next_message(session, method):
    while (message := session._receive()).get("method") != method:
        pass
    return message


def save(session):
    session.notify("textDocument/didSave", textDocument={"uri": URI})


def test_findings_and_lenses_follow_edits_until_the_next_save(ptxas):
    ptxas.does(ANSWERS)
    with Session(can=CAN, target="sm_90") as session:
        assert session.open(KERNEL) == []
        assert [each["code"] for each in session.diagnostics()] == ["ptxas-advisory"]
        next_message(session, "workspace/codeLens/refresh")
        ptxas.does("")
        assert [each["range"]["start"]["line"] for each in session.edit((0, 0), (0, 0), "\n\n")] == [2]
        (lens,) = session.ask("codeLens")
        assert lens["range"]["start"]["line"] == 2
        assert (
            lens["command"]["title"] == "sm_90: 7 registers · spills 4 B stored, 12 B loaded · 8 B stack · 64 B shared"
        )
        save(session)
        assert len(session.diagnostics()) == 1 and session.diagnostics() == []
        assert list(ptxas.temporary.iterdir()) == []


@pytest.mark.parametrize("event", ["edit", "save", "close", "exit", "server killed", "worker killed"])
@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="this Python cannot watch another process")
def test_ptxas_is_stopped(ptxas, event):
    ptxas.hangs()
    with Session(target="sm_90") as session:
        session.open(KERNEL)
        pids = ptxas.running()
        watched = [os.pidfd_open(pid) for pid in pids]
        ptxas.does(ANSWERS)
        {
            "edit": lambda: session.edit((0, 0), (0, 0), "\n"),
            "save": lambda: save(session),
            "close": lambda: session.notify("textDocument/didClose", textDocument={"uri": URI}),
            "exit": lambda: (session.request("shutdown"), session.notify("exit"), session.process.wait(20)),
            "server killed": session.process.kill,
            "worker killed": lambda: os.kill(pids[1], 9),
        }[event]()
        for process in watched:
            assert select.select([process], [], [], 20)[0]
            os.close(process)
        if event in ("edit", "worker killed"):
            save(session)
        while event in ("edit", "save", "worker killed") and not session.diagnostics():
            pass
        assert event == "close" or list(ptxas.temporary.iterdir()) == []


def test_a_slow_check_shows_progress_and_holds_up_no_preview(ptxas):
    ptxas.hangs()
    with Session(can=CAN, target="sm_90") as session:
        session.open(KERNEL)
        ptxas.running()
        session._send(id=next_message(session, "window/workDoneProgress/create")["id"], result=None)
        assert next_message(session, "$/progress")["params"]["value"]["kind"] == "begin"
        assert ".entry k" in session.lower(emit="ptx")["result"]["modules"][0]["text"]
        save(session)
        assert next_message(session, "$/progress")["params"]["value"]["kind"] == "end"
