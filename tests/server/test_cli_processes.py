import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and pseudo-terminals")

COMMAND = [sys.executable, "-m", "mlir_gpu_server"]
BAD = "llvm.func @f() -> i32 {\nllvm.return %x : i32\n}\n"


def run(folder, *arguments):
    done = subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout, done.stderr


def test_processes_do_not_change_the_output(tmp_path):
    (tmp_path / "a.mlir").write_text("// -----\n".join([BAD] * 100))  # the first is the slowest
    for name in "bcde":
        (tmp_path / f"{name}.mlir").write_text(BAD)
    serial = run(tmp_path, "check", "-j1", ".", "gone.mlir")
    assert serial[0] == 2 and serial[1].count("[undefined-value]") == 104
    assert run(tmp_path, "check", "-j3", ".", "gone.mlir") == serial
    assert run(tmp_path, "format", "-j3", ".") == (0, "", "")
    assert {path.read_text().splitlines()[1] for path in tmp_path.iterdir()} == {"  llvm.return %x : i32"}


def test_a_few_small_files_load_no_more_than_they_need(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.mlir").write_text(BAD)
    script = "import sys; from mlir_gpu_server.cli.main import main; main(['check', '.']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not {"multiprocessing", "pygls", "llvmlite", "mlir_gpu_server.explanations"} & set(output.stdout.split())


@pytest.fixture
def stuck(tmp_path):
    """A check on a terminal, whose two workers wait for pipes that nobody writes, and its progress so far."""
    for name in ("a.mlir", "b.mlir"):
        os.mkfifo(tmp_path / name)
    screen, terminal = os.openpty()
    command, environment = [*COMMAND, "check", "-j2", "."], os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=tmp_path, stderr=terminal, env=environment, process_group=0) as process:
        os.close(terminal)
        try:
            assert b"Checking 0/2" in os.read(screen, 1000)
            yield process, Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split(), screen
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    os.close(screen)


def rest_of(screen):
    """Ends once no process has the terminal open."""
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 1000):
            shown += chunk
    return shown.decode().rpartition("\x1b[K")[2] if b"Traceback" not in shown else shown.decode()


def test_ctrl_c_is_quiet_and_leaves_no_process(stuck):
    process, workers, screen = stuck
    os.killpg(process.pid, signal.SIGINT)
    assert (rest_of(screen), process.wait(), len(workers)) == ("", 130, 2)
    assert not any(Path("/proc", each).exists() for each in workers)


def test_workers_end_when_the_command_is_killed(stuck):
    process, _, screen = stuck
    process.kill()
    assert "Traceback" not in rest_of(screen)  # which would wait for a worker that stayed


def test_a_killed_worker_is_an_error(stuck):
    process, workers, screen = stuck
    os.kill(int(workers[0]), signal.SIGKILL)
    assert "died; if memory is short" in rest_of(screen) and process.wait() == 2


def test_a_terminal_gets_a_summary_in_place_of_the_progress(stuck, tmp_path):
    process, _, screen = stuck
    (tmp_path / "a.mlir").write_text(BAD)
    (tmp_path / "b.mlir").write_text("")
    assert (rest_of(screen), process.wait()) == ("Checked 2 files: 1 error.\r\n", 1)
