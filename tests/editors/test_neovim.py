"""One real Neovim, set up as the manual says, runs every scenario of neovim_scenarios.lua."""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def test_every_scenario(program, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "init.lua").write_text('vim.opt.runtimepath:append(vim.env.PLUGIN)\nvim.lsp.enable("mlir_gpu")\n')
    environment = os.environ | {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "STATE", "CACHE", "DATA")}
    environment |= {"PLUGIN": str(ROOT / "neovim"), "EXAMPLES": str(ROOT / "examples")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    command = [program("nvim"), "--headless", "-n", "-u", "init.lua", "-S", HERE / "neovim_session.lua"]
    subprocess.run(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, timeout=600, check=True)
    results = json.loads((tmp_path / "results.json").read_text("utf-8"))
    failures = "\n\n".join(f"{name}: {result}" for name, result in results.items() if result != "passed")
    assert results
    assert not failures, failures
