"""Host code is left out, the kernels that it launches are shown, and each module gets a vendor."""

from textwrap import dedent

import pytest

from lowered import preview
from mlir_gpu_grammar.document.buffer import Position
from mlir_gpu_grammar.document.document import Document
from mlir_gpu_grammar.problems import Severity
from mlir_gpu_lowering.backend.options import Options
from mlir_gpu_lowering.preview import lower
from oracle import run

SIZES = "blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n) threads(%t, %u, %v) in (%bx = %c, %by = %c, %bz = %c)"
LAUNCHES = dedent(f"""\
    func.func @twice(%a: f32) -> f32 {{
      %b = arith.addf %a, %a : f32
      return %b : f32
    }}
    func.func @run(%m: memref<?xf32>, %n: index, %a: f32, %flag: i1) {{
      %c = arith.constant 4 : index
      gpu.launch {SIZES} {{
        scf.if %flag {{
          %b = func.call @twice(%a) : (f32) -> f32
          memref.store %b, %m[%t] : memref<?xf32>
        }}
        gpu.terminator
      }}
      gpu.launch {SIZES} workgroup(%w: memref<4xf32, 3>) {{
        memref.store %a, %w[%bx] : memref<4xf32, 3>
        gpu.terminator
      }}
      return
    }}
    func.func @main(%m: memref<?xf32>, %n: index, %a: f32, %flag: i1) {{
      call @run(%m, %n, %a, %flag) : (memref<?xf32>, index, f32, i1) -> ()
      return
    }}
""")


def test_launches_become_kernels():
    (host, first, second), _ = preview(LAUNCHES)
    assert "@run" not in host.text
    assert (first.name, second.name) == ("@run_kernel", "@run_kernel_0")
    assert "ptx_kernel void @run_kernel(float %0, ptr %1, ptr %2, i64 %3, i64 %4, i64 %5, i1 %6)" in first.text
    assert '"nvvm.maxntid"="4,4,4"' in first.text
    assert "define float @twice" in first.text
    assert "@twice" not in second.text
    assert "addrspace(3) global [4 x float]" in second.text
    assert [at for at, line in zip(first.source_lines, first.text.split("\n"), strict=False) if "store" in line] == [9]


def test_host_code_gets_a_note_that_is_no_error():
    assert [(each.range.start.line, each.severity, each.message) for each in preview(LAUNCHES).problems] == [
        (4, Severity.INFO, "@run is left out of the preview: it calls the GPU runtime ('gpu.launch')"),
        (19, Severity.INFO, "@main is left out of the preview: it needs @run, which is host code"),
    ]


@pytest.mark.parametrize(("line", "name"), [(1, "module at line 1"), (5, "@run_kernel"), (14, "@run_kernel_0")])
def test_the_cursor_picks_the_kernel(line, name):
    assert [module.name for module in lower(Document(LAUNCHES), "llvm", Position(line, 4)).modules] == [name]


def test_a_kernel_shows_whatever_else_its_host_function_holds():
    text = LAUNCHES.replace("%c = arith.constant 4 : index", '%c = "other.size"() : () -> index')
    modules, problems = preview(text)
    assert all(problem.severity == Severity.INFO for problem in problems)
    assert "define ptx_kernel void @run_kernel" in modules[1].text
    assert "maxntid" not in modules[1].text


def test_a_module_of_nothing_but_host_code_is_not_shown():
    (module,), (note,) = preview("""
        gpu.module @kernels { gpu.func @k() kernel { gpu.return } }
        func.func private @print(f32)
        func.func @main() {
          gpu.wait
          return
        }""")
    assert module.name == "@kernels"
    assert note.severity == Severity.INFO


def test_a_binary_is_left_out():
    _, (note,) = preview('gpu.binary @b [#gpu.object<#nvvm.target, "">]')
    assert (note.severity, note.message) == (Severity.INFO, "@b is left out of the preview: it is already compiled")


def test_the_runtime_cannot_be_called_from_a_kernel():
    _, (problem,) = preview("gpu.module @m { gpu.func @k() kernel {\ngpu.wait\ngpu.return } }")
    assert (problem.severity, problem.range.start.line) == (Severity.ERROR, 1)


def test_mlir_accepts_outlined_kernels(program):
    for module in preview(LAUNCHES, "mlir", "22").modules[1:]:
        assert f"gpu.module {module.name}" in run(program, "mlir-opt-22", text=module.text)


@pytest.mark.parametrize(("emit", "mark"), [("ptx", ".entry run_kernel"), ("amdgcn", ".amdhsa_kernel run_kernel")])
def test_kernels_compile(emit, mark):
    modules, problems = preview(LAUNCHES, emit)
    assert not [problem for problem in problems if problem.severity == Severity.ERROR]
    assert [mark in module.text for module in modules] == [True, True]


@pytest.mark.parametrize(
    ("targets", "op", "options", "convention"),
    [
        ("", "", Options(), "ptx_kernel"),
        ("", "rocdl.s.barrier", Options(), "amdgpu_kernel"),
        ("", "", Options(fallback_target="gfx942"), "amdgpu_kernel"),
        ("", "nvvm.barrier0", Options(fallback_target="gfx942"), "ptx_kernel"),
        ("[#rocdl.target]", "", Options(fallback_target="sm_80"), "amdgpu_kernel"),
        ("[#rocdl.target]", "", Options(target="sm_80"), "ptx_kernel"),
    ],
)
def test_the_vendor(targets, op, options, convention):
    text = f"gpu.module @m {targets} {{ gpu.func @k() kernel {{\n{op}\ngpu.return }} }}"
    assert f"define {convention} void @k" in lower(Document(text, "22"), "llvm", options=options).modules[0].text


@pytest.mark.parametrize("version", ["22", "2026-08", "2026-11"])
def test_every_version_outlines(version):
    assert "sreg.tid.x" in preview(LAUNCHES, version=version).modules[1].text
