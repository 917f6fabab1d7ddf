import ast
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_lowers_a_kernel_away_from_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    venv.create(tmp_path / "env")
    programs = Path(sysconfig.get_path("scripts", "venv", {"base": tmp_path / "env"}))
    install = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "--quiet", "--no-deps"]
    subprocess.run([*install, next(tmp_path.glob("*.whl")), "lark"], check=True)
    kernel = (ROOT / "examples/publish_flag.mlir").read_text()
    output = subprocess.check_output([programs / "mlir-gpu", "lower", "-"], input=kernel, text=True, cwd=tmp_path)
    assert "define ptx_kernel void @publish(" in output


def test_imports_run_one_way():
    forbidden = {
        "grammar": {"mlir_gpu_lowering", "mlir_gpu_server", "pygls", "lsprotocol", "llvmlite"},
        "lowering": {"mlir_gpu_server", "pygls", "lsprotocol"},
        "server": {"pygls", "lsprotocol", "llvmlite"},
    }
    for layer, names in forbidden.items():
        for path in (path for path in (ROOT / layer).rglob("*.py") if "lsp" not in path.relative_to(ROOT).parts):
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            imported = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
            imported += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
            assert not names & {name.partition(".")[0] for name in imported}, path


def test_no_pattern_repeats_a_plain_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches `(?:X)*+` wrongly. `(?>X)*+` is safe."""
    for path in (path for layer in ("grammar", "lowering", "server") for path in (ROOT / layer).rglob("*.py")):
        for line in path.read_text(encoding="utf-8").split("\n"):
            groups = []
            for token in re.findall(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\(\?>|\)[*+?]\+|[()]", line):
                if token[0] == "(":
                    groups.append(token)
                elif token[0] == ")":
                    assert (groups and groups.pop()) == "(?>" or token == ")", (path, line)
