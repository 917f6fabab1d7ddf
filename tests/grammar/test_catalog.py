import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_derived_files_are_what_the_script_makes(program, tmp_path):
    program("llvm-tblgen-22")
    program("mlir-opt-22")
    subprocess.run([sys.executable, "-m", "scripts.catalog", "22", "--checkout", tmp_path], cwd=ROOT, check=True)
    made = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.json")]
    assert len(made) > 18
    assert [path for path in made if (tmp_path / path).read_bytes() != (ROOT / path).read_bytes()] == []
