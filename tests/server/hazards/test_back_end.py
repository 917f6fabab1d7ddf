"""What LLVM and ptxas find, on which op it goes, and what is kept back."""

import json
import subprocess
import sys
from textwrap import dedent

import pytest

from mlir_gpu_grammar.document.buffer import Position, Range
from mlir_gpu_grammar.document.document import Diagnostic
from mlir_gpu_grammar.problems import Code, Severity
from mlir_gpu_lowering.backend import compiler
from mlir_gpu_lowering.backend.ptxas import find_ptxas
from mlir_gpu_server.hazards.back_end import draft as drafts
from mlir_gpu_server.lingering import Lingering
from mlir_gpu_server.settings import Settings
from mlir_gpu_server.source_file import SourceFile

SHARED = "llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<%d x i8>\n"
USES_SHARED = "%t = llvm.mlir.addressof @tile : !llvm.ptr<3>\nllvm.store volatile %i, %t : i32, !llvm.ptr<3>"
NEEDS_SM_90 = "%c = nvvm.read.ptx.sreg.clusterid.x : i32\nllvm.store %c, %p : i32, !llvm.ptr<1>"


@pytest.fixture
def ptxas(program):
    program("ptxas")


def kernel(body, name="k", attributes="nvvm.kernel"):
    return f"llvm.func @{name}(%p: !llvm.ptr<1>, %i: i32) attributes {{{attributes}}} {{\n{body}\nllvm.return\n}}\n"


def asm(text):
    return f'llvm.inline_asm has_side_effects "{text}", "" : () -> ()'


def reviewed(text, target="sm_90a", fallback=None, warned=None):
    """Without the checks that run as the user types, but for the messages that `warned` has for some lines."""
    source = SourceFile(dedent(text), Settings(target=fallback), Settings(target=target))
    places = {line: Range(Position(line, 0), Position(line, 1)) for line in warned or ()}
    said = [Diagnostic(at, Severity.WARNING, Code.OPERAND, warned[line]) for line, at in places.items()]
    source.hazards = Lingering(source.document.buffer, said)
    draft = drafts.Draft(source)
    draft.apply(draft.review())
    warnings = sorted((each.range.start.line, each.code) for each in source.back_end_warnings)
    return warnings, {each.range.start.line: each.message for each in source.kernel_usage}


def test_each_function_that_llvm_refuses_gets_a_warning_and_the_rest_a_lens():
    text = kernel(NEEDS_SM_90, "a") + kernel('llvm.fence syncscope("agent") acquire', "b") + kernel("", "c")
    warnings, lenses = reviewed(text, "sm_80")
    assert warnings == [(1, "backend-failure"), (6, "backend-failure")] and list(lenses) == [9]


def test_ptxas_goes_on_after_a_syntax_error_and_after_each_stage(ptxas):
    bodies = asm("membar.gl"), asm("{ membar.gl;"), asm("no.such.thing;"), USES_SHARED, ""
    text = "".join(kernel(body, f"k{at}") for at, body in enumerate(bodies)) + SHARED % 300_000
    warnings, lenses = reviewed(text)
    assert warnings == [(line, "ptxas-error") for line in (1, 5, 9, 12)]
    assert "registers · no spills · 0 B shared" in lenses[17]


def test_an_advisory_without_a_line_goes_to_the_kernel_that_earns_it(ptxas):
    body = "nvvm.setmaxregister decrease 40"
    text = kernel(body, "a", "nvvm.kernel, nvvm.maxnreg = 64 : i32") + kernel(body, "b")
    assert reviewed(text)[0] == [(5, "ptxas-advisory")]


def test_what_is_already_said_is_not_said_again(ptxas):
    assert reviewed(kernel(NEEDS_SM_90), "sm_80", warned={1: "it needs sm_90"})[0] == []
    text = SHARED % 300_000 + kernel(USES_SHARED)
    assert reviewed(text, warned={0: "too much shared memory"})[0] == []
    assert reviewed(text, warned={3: "another mistake"})[0] == [(1, "ptxas-error")]


@pytest.mark.parametrize(
    "body",
    [
        '"some.op"() : () -> ()',
        "llvm.store %missing, %p : i32, !llvm.ptr<1>",
        'llvm.call_intrinsic "llvm.nvvm.of.the.future"() : () -> ()',
        "%r = llvm.call @__nv_abs(%i) : (i32) -> i32\nllvm.store %r, %p : i32, !llvm.ptr<1>",
        asm("multimem.st.async.release.gpu.global.u32 [0], 1;"),
    ],
)
def test_our_own_limits_are_no_warnings_and_hide_none(ptxas, body):
    helper = kernel(body, "helper", "no_inline")
    caller = kernel("llvm.call @helper(%p, %i) : (!llvm.ptr<1>, i32) -> ()", "caller")
    text = kernel(asm("no.such.thing;")) + caller + helper + "llvm.func @__nv_abs(i32) -> i32"
    warnings, lenses = reviewed(text, "sm_100a")
    assert warnings == [(1, "ptxas-error")] and "registers" in lenses[4]


@pytest.mark.parametrize("chip", ["sm_20", "sm_999"])
def test_a_chip_that_a_tool_does_not_know_is_no_warning(chip):
    assert reviewed(kernel(""), chip)[0] == []


def test_a_timeout_is_no_warning(monkeypatch):
    monkeypatch.setattr(compiler, "TIME_LIMIT", 0)
    assert reviewed(kernel(NEEDS_SM_90), "sm_80") == ([], {})


def test_a_projects_target_is_not_for_host_code_or_the_other_vendor():
    host = kernel(asm("mfence"), attributes="")
    assert reviewed(host, None, "sm_90") == reviewed(kernel("rocdl.barrier", attributes=""), None, "sm_90") == ([], {})


def test_each_target_of_a_module_is_checked():
    body = asm("fence.proxy.async;")
    text = f'gpu.module @m [#nvvm.target<chip = "sm_90">, #nvvm.target<chip = "sm_80">] {{\n{kernel(body)}}}'
    warnings, lenses = reviewed(text, None)
    assert warnings == [(2, "backend-failure")] and lenses[1].startswith("sm_90: ")


def test_lenses_without_ptxas_and_for_amd(monkeypatch):
    monkeypatch.setattr(drafts, "find_ptxas", lambda _: None)
    assert reviewed(SHARED % 512 + kernel(USES_SHARED))[1] == {
        1: "sm_90a: 512 B shared · 0 B local · registers and spills need ptxas"
    }
    lens = reviewed(SHARED % 512 + kernel(USES_SHARED, attributes="rocdl.kernel"), "gfx942")[1][1]
    assert all(part in lens for part in ("VGPRs", "AGPRs", "SGPRs", "0 B scratch", "512 B LDS", "occupancy"))


def test_no_ptxas_of_the_project_is_run(tmp_path, monkeypatch):
    for folder in ("here/bin", "workspace/bin", "tools", "site/nvidia/cu13/bin", "here/nvidia/cu13/bin"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "ptxas").touch(0o755)
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setattr("sysconfig.get_path", lambda _: tmp_path / "empty")
    monkeypatch.setattr(sys, "path", [str(tmp_path / "here"), str(tmp_path / "site")])
    own = f"bin::{tmp_path}/here/bin:{tmp_path}/workspace/bin"
    for path, expected in ((f"{own}:{tmp_path}/tools", "tools"), (own, "site/nvidia/cu13/bin")):
        monkeypatch.setenv("PATH", path)
        assert find_ptxas([tmp_path / "workspace"]) == tmp_path / expected / "ptxas"


def test_the_command_line(ptxas, tmp_path):
    def codes(*flags):
        command = [
            sys.executable,
            "-m",
            "mlir_gpu_server",
            "check",
            "--format=json",
            "--target=sm_90",
            *flags,
            "k.mlir",
        ]
        return [each["code"] for each in json.loads(subprocess.check_output(command, cwd=tmp_path))]

    (tmp_path / "k.mlir").write_text(kernel(asm("no.such.thing;")))
    assert codes() == ["ptxas-error"] and codes("--verify-diagnostics") == []
    (tmp_path / "mlir-gpu.toml").write_text('backend-checks = "off"')
    assert codes() == []
