"""Files as editors, terminals and other systems save them, on the command line."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from mlir_gpu_server.cli.main import main

OLD = """// mlir-gpu: version=22
llvm.func @f(%a: i32) {
  // a note
  %b = llvm.add  %a,%a {note = "a word"} : i32
  nvvm.barrier0
  llvm.return
}
"""
TIDY = OLD.replace("add  %a,%a", "add %a, %a")
NEW = OLD.replace("=22", "=2026-08").replace("barrier0", "barrier")
SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "mixed": lambda data: data.replace(b"{\n", b"{\r\n").replace(b"note\n", b"note\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "no final newline": bytes.rstrip,
    "latin-1": lambda data: data.replace(b"a note", b"caf\xe9").replace(b"a word", b"\xff\xfe"),
    "separators": lambda data: data.replace(b"a note", "\f\0\u2028\x85\xa0 x".encode()),
    "wide string": lambda data: data.replace(b"a word", "\0\u2028\x85\xa0😀\ufeff".encode()),
    "rulers": lambda data: data.replace(b"a note", b"----------"),
}
NOT_TEXT = [
    (b"ML\xefR\rMLIR22.1.0\0\x01 ,a  =\n  (", "MLIR bytecode"),
    *((OLD.encode(name), "UTF-16") for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
    (OLD.replace("llvm.add", "\x1b[1mllvm.add\x1b[0m").encode(), "ANSI colour codes"),
    (gzip.compress(OLD.encode()), "gzip"),
]


@pytest.fixture
def cli(tmp_path, capsys):
    """Gives the exit status, all output, and the file afterwards."""

    def run(data, *arguments):
        (path := tmp_path / "a.mlir").write_bytes(data)
        status = main([*arguments, str(path)])
        return status, "".join(capsys.readouterr()), path.read_bytes()

    return run


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_every_command_reads_it_alike_and_keeps_the_other_bytes(cli, saved):
    plain, data = OLD.encode(), saved(OLD.encode())
    assert cli(data, "check") == (0, "", data)
    assert cli(data, "lower")[:2] == (0, cli(plain, "lower")[1])
    assert cli(data, "format") == (0, "", saved(TIDY.encode()))
    assert cli(data, "migrate", "--to", "2026-08") == (0, "", saved(NEW.encode()))
    (error,) = json.loads(cli(data.replace(b",%a", b",%z"), "check", "--format", "json")[1])
    assert (error["line"], error["column"]) == (4, 21)


def test_tabs_are_blanks(cli):
    data = TIDY.replace("  ", "\t").replace(", ", ",\t").encode()
    assert cli(data, "lower")[:2] == cli(TIDY.encode(), "lower")[:2]
    assert cli(data, "format")[2] == TIDY.encode()


@pytest.mark.parametrize("command", [["check"], ["lower"], ["format"], ["migrate", "--to", "2026-08"]])
def test_an_empty_file_is_fine_and_one_that_is_not_text_is_named_and_left_alone(cli, command):
    for data in (b"", b"\xef\xbb\xbf"):
        assert cli(data, *command)[::2] == (0, data)
    for data, kind in NOT_TEXT:
        status, said, after = cli(data, *command)
        assert (status, said.count("\n"), after) == (2, 1, data)
        assert kind in said


def test_bytes_in_a_string_reach_the_output(cli):
    status, output, _ = cli(b'llvm.mlir.global constant @s("caf\xe9\0\xc2\xa0")', "lower")
    assert status == 0 and r'c"caf\E9\00\C2\A0"' in output


def test_a_stray_character_is_not_lowered_or_formatted_away(cli):
    data = TIDY.replace("  %b", "\xa0\xa0%b").replace("llvm.return", "llvm.return\0").encode()
    status, said, _ = cli(data, "lower")
    assert status == 1 and "a.mlir:4:1: error: unexpected character U+00A0" in said and "define" not in said
    assert cli(data, "format")[2] == data


def in_c_locale(*arguments, utf8_mode="", **options):
    command = [sys.executable, "-m", "mlir_gpu_server", *arguments]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": utf8_mode}
    return subprocess.run(command, env=environment, capture_output=True, check=False, **options)


def test_lowered_text_does_not_depend_on_the_locale():
    attribute = "#other.name<é".encode() + b"\xff>"
    done = in_c_locale(
        "lower", "--emit", "mlir", "-", utf8_mode="0", input=b"llvm.func @f() attributes {a.b = %b}" % attribute
    )
    assert done.returncode == 0 and attribute in done.stdout


def test_an_odd_path_in_a_c_locale(tmp_path):
    (folder := tmp_path / "mes données 100% #1").mkdir()
    (folder / "mlir-gpu.toml").write_text('mlir-version = "2026-08" # é', "utf-8")
    (folder / "é %20.mlir").write_text("nvvm.barrier0 // 😀", "utf-8")
    done = in_c_locale("check", ".", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, b"")
    assert done.stdout.startswith("mes données 100% #1/é %20.mlir:1:1: error: custom op 'nvvm.barrier0'".encode())
