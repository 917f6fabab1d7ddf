import json
import subprocess
import sys

import pytest

GOOD = "llvm.func @f() {\n  llvm.return\n}\n"
BAD = "llvm.func @f() {\n\tllvm.return %x : i32\n}\n".replace("()", "() -> i32")
OLD = "llvm.func @f() {\n  nvvm.barrier0\n  llvm.return\n}\n"


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, stdin="", **files):
        for name, content in files.items():
            (tmp_path / f"{name}.mlir").write_bytes(content if isinstance(content, bytes) else content.encode())
        command = [sys.executable, "-m", "mlir_gpu_server", *arguments]
        done = subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout, done.stderr

    return run


def test_an_error_names_its_place_and_shows_its_line(cli):
    heading = "a.mlir:2:14: error: use of undeclared SSA value name '%x' [undefined-value]"
    assert cli("check", "a.mlir", a=BAD) == (1, f"{heading}\n\tllvm.return %x : i32\n\t            ^~\n", "")


def test_json_for_a_folder_and_standard_input(cli):
    status, output, _ = cli("check", "--format", "json", ".", "-", stdin=BAD, a=GOOD, b=BAD)
    assert status == 1
    assert [(e["file"], e["line"], e["column"], e["severity"]) for e in json.loads(output)] == [
        ("b.mlir", 2, 14, "error"),
        ("<stdin>", 2, 14, "error"),
    ]


def test_unreadable_files_exit_2_and_the_rest_is_still_checked(cli):
    status, output, errors = cli("check", "none.mlir", "code.mlir", "a.mlir", a=BAD, code=b"ML\xefR\x0d")
    assert status == 2 and "a.mlir:2" in output
    assert "cannot read none.mlir" in errors and "MLIR bytecode" in errors


def test_bom_crlf_and_stray_bytes_in_a_comment(cli):
    saved = b"\xef\xbb\xbf// caf\xe9\r\n" + GOOD.replace("\n", "\r\n").encode()
    assert cli("lower", "a.mlir", a=saved) == cli("lower", "-", stdin=GOOD)


@pytest.mark.parametrize(
    ("comment", "status"),
    [
        ("expected-error @+2 {{undeclared SSA}}", 0),
        ("expected-error-re @+2 {{use of {{.*}} name}}", 0),
        ("expected-error @below {{undeclared SSA}}", 1),
        ("expected-error @+2 {{something else}}", 1),
        ("nothing is expected", 1),
    ],
)
def test_verify_diagnostics(cli, comment, status):
    assert cli("check", "--verify-diagnostics", "-", stdin=f"// {comment}\n{BAD}")[0] == status


def test_a_flag_beats_the_comment_which_beats_the_project_file(cli, tmp_path):
    (tmp_path / "mlir-gpu.toml").write_text('mlir-version = "2026-08"')
    assert cli("check", "a.mlir", a=OLD)[0] == 1
    assert cli("check", "a.mlir", a="// mlir-gpu: version=22\n" + OLD)[0] == 0
    assert cli("check", "--mlir-version", "2026-08", "a.mlir")[0] == 1


def test_a_wrong_setting_is_named(cli, tmp_path):
    assert "unknown setting 'verison'" in cli("check", "-", stdin="// mlir-gpu: verison=22")[1]
    (tmp_path / "mlir-gpu.toml").write_text('target = "hopper"')
    status, _, errors = cli("check", "a.mlir", a=GOOD)
    assert status == 2 and "'target' must be a chip" in errors


def test_lower_never_overwrites_with_a_partial_result_or_its_input(cli, tmp_path):
    assert cli("lower", "a.mlir", "-o", "out.ll", a=GOOD) == (0, "", "")
    status, _, errors = cli("lower", "b.mlir", "-o", "out.ll", b=BAD)
    assert status == 1 and "b.mlir:2:14: error:" in errors
    assert "define void @f()" in (tmp_path / "out.ll").read_text()
    assert cli("lower", "a.mlir", "-o", "./a.mlir")[0] == 2 and (tmp_path / "a.mlir").read_text() == GOOD


def test_deep_nesting_is_a_message(cli):
    status, output, _ = cli("check", "-", stdin="!t = " + "!llvm.array<1 x " * 3000 + "i8" + ">" * 3000)
    assert status == 1 and "nested too deeply" in output


def test_an_expectation_may_be_where_an_error_ends(cli):
    text = "llvm.func @f(%a: i32) {\n%b = llvm.add %a,\n// expected-error @below {{SSA operand}}\nllvm.return\n}"
    assert cli("check", "--verify-diagnostics", "-", stdin=text)[:2] == (0, "")


def test_the_target_comes_from_flag_comment_ir_or_project(cli, tmp_path):
    (tmp_path / "mlir-gpu.toml").write_text('target = "sm_70"')
    in_ir = f'module attributes {{ttg.target = "cuda:80"}} {{\n{GOOD}}}'
    commented = f"// mlir-gpu: target=sm_86\n{in_ir}"
    for text, flags, chip in [
        (GOOD, [], 70),
        (in_ir, [], 80),
        (commented, [], 86),
        (commented, ["--target=sm_89"], 89),
    ]:
        assert f".target sm_{chip}\n" in cli("lower", "-", "--emit", "ptx", *flags, stdin=text)[1]


def test_a_note_is_not_an_error(cli, tmp_path):
    (tmp_path / "llvmlite.py").write_text("raise SystemExit('the working folder must not be imported from')")
    status, _, errors = cli("lower", "a.mlir", "--emit", "amdgcn", "-O1", "-o", "a.s", a=GOOD)
    assert status == 0 and "a.mlir:1:1: info: no target is set, so this is for gfx900" in errors
    assert "s_setpc_b64" in (tmp_path / "a.s").read_text()
    assert cli("lower", "a.mlir", "--emit", "mlir", "-O2")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "unloaded"),
    [(["check"], "backend.process"), (["lower"], "backend.process"), (["lower", "--emit=ptx"], "llvmlite")],
)
def test_the_back_end_is_loaded_only_where_it_is_needed(arguments, unloaded):
    script = f"import sys; from mlir_gpu_server.cli.main import main; main({[*arguments, '-']}); print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", script], input=GOOD, capture_output=True, text=True, check=True
    ).stdout
    assert "mlir_gpu_grammar" in output and unloaded not in output
