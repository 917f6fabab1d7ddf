import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_a_diagnostic_a_hover_and_the_unsaved_preview(program, tmp_path):
    kernel = tmp_path / "é kernel.mlir"
    kernel.write_text((HERE.parents[1] / "examples/publish_flag.mlir").read_text().replace("<sys>", "<cta>"))
    environment = os.environ | {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("STATE", "CACHE", "DATA")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    command = [program("nvim"), "--clean", "-l", HERE / "neovim_session.lua", HERE.parents[1] / "neovim", kernel]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert "scope must be either SYS or GPU" in seen["diagnostic"]
    assert "[PTX ISA](https://docs.nvidia.com/" in seen["hover"]
    assert "call void @llvm.nvvm.st.async.gpu.i32(" in seen["preview"]
