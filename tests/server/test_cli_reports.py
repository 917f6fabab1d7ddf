import json
import re

import pytest

from mlir_gpu_grammar.problems import Code
from mlir_gpu_server.cli.excerpts import excerpt
from mlir_gpu_server.cli.main import main

BAD = "llvm.func @f() -> i32 {\n  llvm.return %x : i32\n}\n"
WARNED = "// mlir-gpu: verison=22\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return main(arguments), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("line", "part", "carets"),
    [
        ('"漢字" %x', "%x", "       ^~"),
        ('a "漢字" b', '"漢字"', "  ^~~~~~"),
        ('"e\u0301" %x', "%x", "    ^~"),
        ("\ta\tb c", "a\tb", "\t^~~~~~~~~"),
    ],
)
def test_carets_count_a_terminals_cells(line, part, carets):
    assert excerpt(line, line.index(part), line.index(part) + len(part), 80, "utf-8") == (line, carets)


def test_a_caret_may_follow_the_line():
    assert excerpt("abc", 3, 3, 80, "utf-8") == ("abc", "   ^")


@pytest.mark.parametrize(("before", "after"), [(0, 5000), (5000, 0), (5000, 5000), (39, 40), (30, 60)])
def test_a_long_line_is_cut_around_the_caret(before, after):
    text, carets = excerpt("a" * before + "%x" + "b" * after, before, before + 2, 80, "utf-8")
    assert 70 < len(text) <= 80 and "..." in text
    assert carets == " " * text.index("%x") + "^~"


def test_what_cannot_be_printed_takes_one_cell():
    assert excerpt("\x1b\udce9漢 %x", 4, 6, 80, "ascii") == ("??? %x", "    ^~")


def test_colour_adds_nothing_but_colour(run):
    _, plain, _ = run("check", "a.mlir", files={"a.mlir": BAD})
    _, coloured, _ = run("check", "--color=always", "a.mlir")
    assert "\x1b[1;31merror:" in coloured and re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain


def test_warnings_fail_only_on_request(run):
    assert run("check", "a.mlir", files={"a.mlir": WARNED})[0] == 0
    assert run("check", "--fail-on=warning", "a.mlir")[0] == 1
    assert run("check", "--fail-on=warning", "a.mlir", files={"a.mlir": "my.op"})[0] == 0


def test_hidden_folders_are_passed_over_unless_named(run):
    status, output, errors = run("check", ".", "--format=json", files={".venv/a.mlir": BAD})
    assert (status, output) == (0, "[]\n") and "no .mlir, .ttir or .ttgir file under ." in errors
    assert run("check", ".venv")[0] == 1


def test_a_bad_project_file_is_named_once(run):
    status, _, errors = run("check", ".", files={"a.mlir": "", "b.mlir": "", "mlir-gpu.toml": "taget = 1"})
    assert status == 2 and errors.count("taget") == 1


def test_sarif(run, tmp_path):
    files = {"my kernels/é#1.mlir": BAD, "b.mlir": WARNED}
    status, output, _ = run("check", "--format=sarif", str(tmp_path), "gone.mlir", files=files)
    (log,) = json.loads(output)["runs"]
    assert (status, log["columnKind"]) == (2, "unicodeCodePoints")
    assert [each["level"] for each in log["results"]] == ["warning", "error"]
    assert log["results"][1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20kernels/%C3%A9%231.mlir", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 2, "startColumn": 15, "endLine": 2, "endColumn": 17},
    }
    rule = log["tool"]["driver"]["rules"][log["results"][1]["ruleIndex"]]
    assert rule["id"] == "undefined-value" and "nothing in sight defines" in rule["help"]["text"]
    (invocation,) = log["invocations"]
    assert not invocation["executionSuccessful"]
    assert "cannot read gone.mlir" in invocation["toolExecutionNotifications"][0]["message"]["text"]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("nvvm.shfl.sync", "\n    %res = nvvm.shfl.sync "),
        ("nvvm.shfl.sync", "https://docs.nvidia.com/"),
        ("nvvm.barrier0", "(MLIR 22)"),
        ("[not-on-chip]", "The target chip lacks"),
        ("!llvm.ptr", "address space"),
        ("nvvm.mem_scope", "  - `cta`: "),
        ("nvvm.MemScopeKind", "  - `cta`: "),
        ("nvvm.kernel", "entry point"),
        ("nvvm.wgmma", "  - nvvm.wgmma.mma_async: Starts"),
        ("cf", "  - cf.br: "),
    ],
)
def test_explain(run, name, said):
    status, output, _ = run("explain", name)
    assert status == 0 and said in output and not re.search(r"\*\*|```|\]\(", output)


def test_explain_has_every_code(run):
    assert [code for code in Code if "(a diagnostic's code)" not in run("explain", code)[1]] == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nvvm.shlf.sync"], "did you mean 'nvvm.shfl.sync'?"),
        (["not-on-ship"], "did you mean 'not-on-chip'?"),
        (["addi"], "'arith.addi'"),
        (["tt.dot"], "does not know the 'tt' dialect"),
        (["nvvm.barrier0", "--mlir-version=2026-11"], "it is in 22"),
    ],
)
def test_explain_says_why_it_cannot(run, arguments, said):
    status, output, errors = run("explain", *arguments)
    assert (status, output) == (2, "") and said in errors
